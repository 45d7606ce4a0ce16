"""The command that sends notices and results, and the option that reports to CI systems."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import click

import dqrun
from dqrun._cli.common import Reply, command
from dqrun._errors import DqrunError
from dqrun._options import Options
from dqrun._outcome import Outcome

junit_option = click.option("--junit", metavar="FILE", help="Also write the rules' verdicts as JUnit XML, for CI.")


def with_junit(file: str | None, work: Callable[[], Outcome]) -> Outcome:
    """A report is written when the command fails too, so that CI never shows an earlier run's."""
    if file is None:
        return work()
    # First, so that a wrong path is found before anything is published, and a killed run does not look green.
    _write_junit(file, Outcome(errors=["dqrun did not finish."], exit_status=2))
    try:
        outcome = work()
    except DqrunError as error:
        _write_junit(file, Outcome(errors=[str(error)], exit_status=2))
        raise
    _write_junit(file, outcome)
    return outcome


def _write_junit(file: str, outcome: Outcome) -> None:
    from dqrun._notices.junit import junit_xml

    try:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_bytes(junit_xml(outcome))
    except OSError as error:
        raise DqrunError(f"Cannot write {file}: {error.strerror}. Give --junit another path.") from error


@command
@click.option(
    "--since",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="Reach back to this day (UTC), such as to fill a new sink with the history.",
)
def notify(since: datetime | None, options: Options) -> Reply:
    """Send the notices and results that are pending, such as those of `dbt build`.

    Each is sent once. Exits with 2 if something could not be sent; it is tried again next time.

    \b
    dbt build; dqrun notify
    """
    notified = dqrun.notify(since=since, **options)

    def show() -> None:
        from dqrun._cli.terminal import print_error, say

        for each in notified.destinations:
            fared = "off, as its url is empty" if each.is_off else f"{each.sent:,} sent, {each.pending:,} pending"
            say(f"{each.destination}: {fared}.")
        if not notified.destinations:
            say("dqrun.yml has no `notify:` or `sinks:`, so there is nowhere to send to.")
        for error in notified.errors:
            print_error(error)

    return Reply(asdict(notified), show, notified.exit_status)


COMMANDS = [notify]
