"""Printing to a terminal. Users' text is never markup, and never moves the cursor or starts a line."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dqrun._options import Progress
from dqrun._wording import escaped


def console(stderr: bool = False) -> Console:
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, highlight=False, markup=False, emoji=False, width=None if is_terminal else 120)


def printable(text: str) -> str:
    """Letters that the output cannot encode are escaped here, and not by the stream, so that columns line up."""
    encoding = sys.stdout.encoding or "utf-8"
    return escaped(text).encode(encoding, "backslashreplace").decode(encoding)


def plain(value: object, style: str = "", limit: int | None = None) -> Text:
    text = printable("" if value is None else str(value))
    if limit and len(text) > limit:
        text = text[: limit - 1] + ("…" if printable("…") == "…" else "...")
    return Text(text, style)


def say(value: object = "", style: str = "") -> None:
    """One line that is never broken, so that a command in it can be copied."""
    console().print(value if isinstance(value, Text) else plain(value, style), soft_wrap=True)


def say_lines(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)


def message(text: str) -> Text:
    """Its line breaks may be dqrun's or a name's, so each further line is marked as part of it."""
    return Text("\n  | ").join(map(plain, text.split("\n")))


def table(*headers: str, right: tuple[str, ...] = (), whole: tuple[str, ...] = ()) -> Table:
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header in headers:
        made.add_column(
            header, justify="right" if header in right else "left", overflow="fold", no_wrap=header in whole
        )
    return made


def print_error(text: str) -> None:
    console(stderr=True).print(Text("Error: ", "bold red") + message(text), soft_wrap=True)


@contextmanager
def progress_line() -> Iterator[Progress]:
    with console(stderr=True).status("") as status:
        yield lambda doing, done: status.update(plain(doing if done is None else f"{doing} {done:.0%}"))
