"""The options that every command takes, and the two ways of answering."""

import functools
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import click

from dqrun._options import Options, Progress

_SHARED_OPTIONS = [
    click.option("--project-dir", metavar="DIR", help="The dbt project. Default: this folder, or one above it."),
    click.option("--profiles-dir", metavar="DIR", help="Where profiles.yml is. Default: the project, then ~/.dbt."),
    click.option("--target", "-t", metavar="NAME", help="The target in profiles.yml."),
    click.option("--vars", "variables", metavar="YAML", help="dbt variables, such as '{dq_date: 2024-05-31}'."),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON document and nothing else."),
    click.option("--verbose", is_flag=True, help="Show dbt's log, with every statement, on standard error."),
]

no_sync_option = click.option(
    "--no-sync", is_flag=True, help="Use the rules in the warehouse; do not reload the seeds."
)


def as_typed(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    """Under an ASCII locale Python leaves other letters in an argument undecoded, and no warehouse takes them so."""
    return text and text.encode(errors="surrogateescape").decode(errors="replace")


by_option = click.option("--by", metavar="NAME", callback=as_typed, help="Who decides. Default: your login name.")


@dataclass(frozen=True)
class Reply:
    """What a command has to say: `document` with --json, and otherwise whatever `show` prints."""

    document: dict[str, Any]
    show: Callable[[], None]
    exit_status: int = 0


def lines_reply(document: dict[str, Any], *lines: str) -> Reply:
    def show() -> None:
        from dqrun._cli.terminal import say_lines

        say_lines(lines)

    return Reply(document, show)


def command(function: Callable[..., Reply]) -> click.Command:
    """Makes a command of a function that takes `options` and returns a Reply."""

    @functools.wraps(function)
    def run(as_json: bool, variables: str | None, verbose: bool, **arguments: Any) -> int:
        shared = {name: arguments.pop(name) for name in ("project_dir", "profiles_dir", "target")}
        with _progress(is_wanted=not verbose) as on_progress:
            options = Options(**shared, vars=variables, verbose=verbose, on_progress=on_progress)  # type: ignore[typeddict-item]
            reply = function(options=options, **arguments)
        if as_json:
            click.echo(json.dumps(reply.document, indent=2))
        else:
            reply.show()
        return reply.exit_status

    made = click.command(function.__name__.removesuffix("_command"))(run)
    for option in _SHARED_OPTIONS:
        option(made)
    return made


@contextmanager
def _progress(is_wanted: bool) -> Iterator[Progress | None]:
    if not is_wanted or not sys.stderr.isatty():
        yield None
        return
    from dqrun._cli.terminal import progress_line

    with progress_line() as on_progress:
        yield on_progress
