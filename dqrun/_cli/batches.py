"""The commands that make, show and decide on batches."""

from functools import partial

import click

import dqrun
from dqrun._cli.common import Reply, as_typed, by_option, command, no_sync_option
from dqrun._cli.notices import junit_option, with_junit
from dqrun._options import Options
from dqrun._outcome import Outcome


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
def run(feed: str | None, file: str | None, no_sync: bool, junit: str | None, options: Options) -> Reply:
    """Take files through their gates, from landing to publication.

    Without FILE, each waiting file is claimed and moved to the archive. A FILE is taken at once and left in place.

    \b
    dqrun run
    dqrun run invoice ~/Downloads/Invoice_202002.dat
    """
    return _reply(with_junit(junit, lambda: dqrun.run(feed, file, sync=not no_sync, **options)))


@command
@click.argument("source")
@click.argument("relation")
@click.option("--key", metavar="COLUMN", multiple=True, help="Names a row in the results. Repeat it for several.")
@click.option("--date", metavar="YYYY-MM-DD", help="The processing date. Default: today in UTC.")
@click.option("--control", metavar="RELATION", help="A one-row relation of control values.")
@click.option("--statistics", is_flag=True, help="Also keep statistics of each column.")
@click.option("--statistics-by", metavar="COLUMN", multiple=True, help="Also count the rows of each group.")
@no_sync_option
@junit_option
def check(
    source: str,
    relation: str,
    key: tuple[str, ...],
    date: str | None,
    control: str | None,
    statistics: bool,
    statistics_by: tuple[str, ...],
    no_sync: bool,
    junit: str | None,
    options: Options,
) -> Reply:
    """Run a data source's rules on a table where it stands.

    RELATION is a model, seed or feed, source_name.table or schema.table.

    \b
    dqrun check Clients crm.client --key client_id --date 2024-05-31
    """
    work = partial(
        dqrun.check,
        source,
        relation,
        key="|".join(key) or None,
        date=date,
        control=control,
        statistics=list(statistics_by) or statistics,
        sync=not no_sync,
        **options,
    )
    return _reply(with_junit(junit, work))


@command
@click.argument("source", required=False)
@click.option("--limit", type=click.IntRange(0), default=20, show_default=True, help="How many recent batches.")
def status(source: str | None, limit: int, options: Options) -> Reply:
    """List open and recent batches, and waiting files. Exits with 1 while a batch is held.

    \b
    dqrun status
    """
    return _reply(dqrun.status(source, limit=limit, **options), "print_status")


@command
@click.argument("batch")
@click.option("--limit", type=click.IntRange(0), default=10, show_default=True, help="Failing rows for each rule.")
@junit_option
def show(batch: str, limit: int, junit: str | None, options: Options) -> Reply:
    """Show a batch's rules, failing rows and rejected records.

    \b
    dqrun show k7m2x9q4tb
    """
    return _reply(with_junit(junit, lambda: dqrun.show(batch, limit=limit, **options)))


@command
@click.argument("batch")
@click.option("--rule", "rules", type=int, metavar="ID", multiple=True, required=True, help="Repeat it for several.")
@click.option("--reason", required=True, callback=as_typed, help="Why the failure is acceptable.")
@by_option
@click.option("--days", type=float, default=1, show_default=True, help="How long it holds, for a dbt gate.")
def override(batch: str, rules: tuple[int, ...], reason: str, by: str | None, days: float, options: Options) -> Reply:
    """Accept a rule's failure in a held batch, on the record.

    \b
    dqrun override k7m2x9q4tb --rule 3 --reason "The supplier confirmed the dates"
    """
    return _reply(dqrun.override(batch, rules, reason, by=by, days=days, **options), "print_decision")


@command
@click.argument("batch")
@junit_option
def resume(batch: str, junit: str | None, options: Options) -> Reply:
    """Go on with a batch, with exactly the data and rules that were reviewed.

    \b
    dqrun resume k7m2x9q4tb
    """
    return _reply(with_junit(junit, lambda: dqrun.resume(batch, **options)))


@command
@click.argument("batch")
@click.option("--reason", required=True, callback=as_typed, help="Why it is given up.")
@by_option
def abandon(batch: str, reason: str, by: str | None, options: Options) -> Reply:
    """Give a batch up. Its results and its archived file stay.

    \b
    dqrun abandon k7m2x9q4tb --reason "The supplier will send it again"
    """
    return _reply(dqrun.abandon(batch, reason, by=by, **options), "print_decision")


COMMANDS = [run, check, status, show, override, resume, abandon]
