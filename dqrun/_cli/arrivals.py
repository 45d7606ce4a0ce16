"""The command for files that never came."""

from typing import Any

import click

import dqrun
from dqrun._cli.common import Reply, command
from dqrun._cli.options import by_option, reason_option
from dqrun._cli.terminal import say_lines
from dqrun._wording import counted


@command
@click.argument("feed")
@click.option("--due", "--date", metavar="DAY[THH:MM]", multiple=True, help="In the feed's zone. Repeat for several.")
@click.option("--all", "all_missed", is_flag=True, help="Every file that is missed now.")
@reason_option("Why no file is owed.")
@by_option
def excuse(feed: str, **options: Any) -> Reply:
    """Say that a file which did not come is not owed, on the record. A day may lie ahead.

    Without --due or --all, it is the one file that is missed.

    \b
    dqrun excuse invoice --due 2024-06-04 --reason "The supplier was closed"
    """
    outcome = dqrun.excuse(feed, **options)
    lines = [
        f"The file of {each.feed_name} for {each.due} is excused by {each.by}: {each.reason}"
        for each in outcome.excused
    ]
    still = [f"Still missing: {counted(len(outcome.waiting), 'file')}."] if outcome.waiting else []
    return Reply(outcome.to_dict(), lambda: say_lines([*(lines or ["No file is missed."]), *still]))
