"""The commands that make, show and decide on batches."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import dqrun
from dqrun._cli.common import Reply, command
from dqrun._cli.options import (
    as_rules,
    by_option,
    date_option,
    junit_option,
    no_sync_option,
    reason_option,
    rules_option,
)
from dqrun._errors import DqrunError
from dqrun._outcome import Outcome


def _with_junit(file: str | None, work: Callable[[], Outcome]) -> Outcome:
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


def _reply(outcome: Outcome, view: str = "print_batches") -> Reply:
    def show() -> None:
        from dqrun._cli import batch_views

        getattr(batch_views, view)(outcome)

    return Reply(outcome.to_dict(), show, outcome.exit_status)


@command
@click.argument("feed", required=False)
@click.argument("file", required=False)
@no_sync_option
@junit_option
def run(no_sync: bool, junit: str | None, **options: Any) -> Reply:
    """Take files through their gates, from landing to publication.

    Without FILE, each waiting file is claimed and moved to the archive. A FILE is taken at once and left in place.

    \b
    dqrun run
    dqrun run invoice ~/Downloads/Invoice_202002.dat
    """
    return _reply(_with_junit(junit, lambda: dqrun.run(sync=not no_sync, **options)))


@command
@click.argument("source")
@click.argument("relation")
@click.option("--key", metavar="COLUMN", multiple=True, help="Names a row in the results. Repeat it for several.")
@date_option
@click.option("--control", metavar="RELATION", help="A one-row relation of control values.")
@click.option("--statistics", is_flag=True, help="Also keep statistics of each column.")
@click.option("--statistics-by", metavar="COLUMN", multiple=True, help="Also count the rows of each group.")
@no_sync_option
@junit_option
def check(
    source: str, statistics: bool, statistics_by: tuple[str, ...], no_sync: bool, junit: str | None, **options: Any
) -> Reply:
    """Run a data source's rules on a table where it stands.

    RELATION is a model, seed or feed, source_name.table or schema.table.

    \b
    dqrun check Clients crm.client --key client_id --date 2024-05-31
    """
    options |= {"key": "|".join(options["key"]) or None, "statistics": list(statistics_by) or statistics}
    return _reply(_with_junit(junit, lambda: dqrun.check(source, sync=not no_sync, **options)))


@command
@click.argument("source", required=False)
@click.option("--limit", type=click.IntRange(0), default=20, help="How many recent batches.")
def status(source: str | None, **options: Any) -> Reply:
    """List open and recent batches, and waiting files. Exits with 1 while a batch is held.

    \b
    dqrun status
    """
    return _reply(dqrun.status(source, **options), "print_status")


@command
@click.argument("batch")
@click.option("--limit", type=click.IntRange(0), default=10, help="Failing rows for each rule.")
@junit_option
def show(batch: str, junit: str | None, **options: Any) -> Reply:
    """Show a batch's rules, failing rows and rejected records.

    \b
    dqrun show k7m2x9q4tb
    """
    return _reply(_with_junit(junit, lambda: dqrun.show(batch, **options)))


@command
@click.argument("batch")
@rules_option
@reason_option("Why the failure is acceptable.")
@by_option
@click.option("--days", type=float, default=1, help="How long it holds, for a dbt gate.")
@click.option("--quarantine", is_flag=True, help="Keep the failing rows out, and let the rest go on.")
def override(batch: str, **options: Any) -> Reply:
    """Accept a rule's failure in a held batch, on the record.

    \b
    dqrun override k7m2x9q4tb --rule 3 --reason "The supplier confirmed the dates"
    dqrun override k7m2x9q4tb --rule 3 --quarantine --reason "These rows will be repaired"
    """
    return _reply(dqrun.override(batch, **options), "print_decision")


@command
@click.argument("batch")
@rules_option
@reason_option("Why the change is right.")
@by_option
def accept(batch: str, **options: Any) -> Reply:
    """Take what an anomaly or schema_change rule found as the new normal, on the record.

    Later batches are judged by it. The batch may be held, published or a check.

    \b
    dqrun accept k7m2x9q4tb --rule 4 --reason "The northern stores have joined"
    """
    return _reply(dqrun.accept(batch, **options), "print_decision")


@command
@click.argument("batch")
@reason_option("Why it goes on now. With this, who asked for it is recorded.", required=False)
@by_option
@junit_option
def resume(batch: str, junit: str | None, **options: Any) -> Reply:
    """Go on with a batch, with exactly the data and rules that were reviewed.

    \b
    dqrun resume k7m2x9q4tb
    """
    return _reply(_with_junit(junit, lambda: dqrun.resume(batch, **options)))


@command
@click.argument("batch")
@reason_option("Why it is given up.")
@by_option
def abandon(batch: str, **options: Any) -> Reply:
    """Give a batch up. Its results and its archived file stay.

    \b
    dqrun abandon k7m2x9q4tb --reason "The supplier will send it again"
    """
    return _reply(dqrun.abandon(batch, **options), "print_decision")


@command
@click.argument("batch")
@click.argument("file")
@reason_option("Where the corrections come from.")
@click.option("--override", metavar="ID", multiple=True, callback=as_rules, help="A rule that these rows may fail.")
@by_option
@no_sync_option
def repair(batch: str, no_sync: bool, **options: Any) -> Reply:
    """Take corrected rows through the row rules, as a child of the batch that left them out.

    FILE comes from `dqrun export BATCH --as repair`. Rows that still fail stay in the quarantine.

    \b
    dqrun repair k7m2x9q4tb k7m2x9q4tb_repair.csv --reason "Amounts from the supplier's mail of 3 May"
    """
    outcome = dqrun.repair(batch, sync=not no_sync, **options)
    return _reply(outcome, "print_batches" if outcome.batches[0].parent_batch_id else "print_decision")


@command
@click.argument("batch")
@reason_option("Why it is taken back.")
@by_option
def withdraw(batch: str, **options: Any) -> Reply:
    """Take a published file and its repairs out of the table, and bring back what they overwrote.

    \b
    dqrun withdraw k7m2x9q4tb --reason "It was the file of another branch"
    """
    return _reply(dqrun.withdraw(batch, **options), "print_decision")
