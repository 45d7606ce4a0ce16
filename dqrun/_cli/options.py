"""The options that several commands take. Those that all take are in common.py."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _as_typed(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    """Under an ASCII locale Python leaves other letters in an argument undecoded, and no warehouse takes them so."""
    return text and text.encode(errors="surrogateescape").decode(errors="replace")


def as_rules(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[int | str]:
    words = [word for each in given for word in (each.split(",") if re.fullmatch(r"[\d, ]+", each) else [each])]
    return [int(word) if word.strip().isdecimal() else word for word in words]


def reason_option(why: str, required: bool = True) -> Callable[[_Command], _Command]:
    return click.option("--reason", required=required, callback=_as_typed, help=why)


by_option = click.option("--by", metavar="NAME", callback=_as_typed, help="Who decides. Default: your login name.")
rules_option = click.option(
    "--rule",
    "rule_ids",
    metavar="ID",
    multiple=True,
    required=True,
    callback=as_rules,
    help="Or its name. Repeat for several.",
)
date_option = click.option("--date", metavar="YYYY-MM-DD", help="The processing date. Default: today in UTC.")
no_sync_option = click.option(
    "--no-sync", is_flag=True, help="Use the rules in the warehouse; do not reload the seeds."
)
junit_option = click.option("--junit", metavar="FILE", help="Also write the rules' verdicts as JUnit XML, for CI.")
