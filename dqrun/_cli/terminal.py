"""Printing to a terminal. Users' text is never markup, and never moves the cursor."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dqrun._options import Progress

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def console(stderr: bool = False) -> Console:
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, highlight=False, markup=False, emoji=False, width=None if is_terminal else 120)


def plain(value: object, style: str = "", limit: int | None = None) -> Text:
    text = _CONTROL_CHARACTERS.sub(lambda found: repr(found[0])[1:-1], "" if value is None else str(value))
    if limit:
        text = text.replace("\n", "\\n")
        text = text if len(text) <= limit else text[: limit - 1] + "…"
    return Text(text, style)


def say(value: object = "", style: str = "") -> None:
    """One line that is never broken, so that a command in it can be copied."""
    console().print(value if isinstance(value, Text) else plain(value, style), soft_wrap=True)


def table(*headers: str, right: tuple[str, ...] = (), whole: tuple[str, ...] = ()) -> Table:
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header in headers:
        made.add_column(
            header, justify="right" if header in right else "left", overflow="fold", no_wrap=header in whole
        )
    return made


def print_error(message: str) -> None:
    console(stderr=True).print(Text("Error: ", "bold red") + plain(message), soft_wrap=True)


@contextmanager
def progress_line() -> Iterator[Progress]:
    with console(stderr=True).status("") as status:
        yield lambda doing, done: status.update(plain(doing if done is None else f"{doing} {done:.0%}"))
