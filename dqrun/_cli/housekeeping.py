"""The commands that set a project up, take rows out of it, and keep it small."""

import re
from dataclasses import asdict
from datetime import timedelta
from typing import Any

import click

import dqrun
from dqrun._cli.batch_views import print_rule_changes
from dqrun._cli.common import Reply, command, lines_reply
from dqrun._cli.options import date_option, no_sync_option
from dqrun._cli.terminal import say_lines


@command
@click.argument("directory", metavar="[DIR]", required=False)
def init(**options: Any) -> Reply:
    """Make a project with the invoice example, or add what an existing dbt project lacks.

    Run it again after upgrading dqrun: it renews vendor/dqrun, and overwrites nothing else.

    \b
    dqrun init invoices
    """
    made = dqrun.init(**options)
    lines = [f"Wrote {name}" for name in made.written] or ["Nothing was missing."]
    return lines_reply(made, *lines, "", "Next:", *(f"  {step}" for step in made.next_commands))


@command
def selftest(**options: Any) -> Reply:
    """Try every check, the ledger and publishing on known inputs, in a scratch schema. Exits with 2 if one is wrong.

    On Snowflake, BigQuery and other warehouses that dqrun has not been run on, nothing is judged until this has run.

    \b
    dqrun selftest --target prod
    """
    tested = dqrun.selftest(**options)
    lines = []
    for item in tested.items:
        lines.append(f"{item.outcome:15}{item.name}")
        for problem in item.problems:
            lines += [f"    {problem.message}", *(problem.sql or "").splitlines()]
    verdict = "What is wrong is refused" if tested.exit_status else "The self-test has passed"
    lines += ["", f"{verdict} in target {tested.target}."]
    return Reply(asdict(tested), lambda: say_lines(lines), tested.exit_status)


@command
@click.argument("source")
@click.argument("relation")
@click.option("--date-column", metavar="COLUMN", required=True, help="Says which day a row is of.")
@click.option("--days", type=int, default=91, help="How many days before the processing date.")
@click.option("--lag-days", type=int, default=0, help="1 if each batch has the rows dated the day before.")
@click.option("--cumulative", is_flag=True, help="A batch is the whole table, not one day's rows.")
@date_option
@no_sync_option
def learn(source: str, no_sync: bool, **options: Any) -> Reply:
    """Fill the history of a table's anomaly rules from the rows that it has, so that they judge from the first day.

    \b
    dqrun learn Orders orders --date-column ordered_at
    """
    learnt = dqrun.learn(source, sync=not no_sync, **options)

    def show() -> None:
        print_rule_changes(learnt.rule_changes)
        say_lines(learnt.notes)

    return Reply(asdict(learnt), show)


@command
@click.argument("batch")
@click.option(
    "--as",
    "style",
    type=click.Choice(["annotated", "masked", "flags", "repair"], case_sensitive=False),
    default="annotated",
    help="Name the failed rules in each field, hide failing fields, add a 0 or 1 for each rule, "
    "or give the rows that were left out, for `dqrun repair`.",
)
@click.option("--rows", type=click.Choice(["invalid", "all"]), default="invalid", help="Which rows.")
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    help="A .csv, .csv.gz or .parquet file, or for a repair .csv or .xlsx. Default: BATCH_<as>.csv.",
)
@click.option("--separator", default="#", help="What goes before a rule's name.")
@click.option("--mask", default="****", help="What replaces a failing field.")
@click.option("--delimiter", type=click.Choice([",", ";", "|", "tab"]), default=",", help="Between the fields.")
def export(batch: str, style: str, output: str | None, delimiter: str, **options: Any) -> Reply:
    """Write a batch's rows with their failures marked, to open in a spreadsheet.

    \b
    dqrun export k7m2x9q4tb --as annotated --output for_the_supplier.csv
    """
    name = output or f"{batch}_{style}.csv"
    exported = dqrun.export(batch, name, style=style, delimiter=delimiter.replace("tab", "\t"), **options)
    steps = [f"  {step}" for step in exported.next_commands]
    return lines_reply(exported, f"Wrote {exported.rows:,} rows to {name}", *exported.notes, *steps)


def _age(context: click.Context, option: click.Parameter, text: str) -> timedelta:
    if not (age := re.fullmatch(r"([0-9]{1,4}) ?([hdw]?)", text.lower())):
        raise click.BadParameter("write a number and h, d or w, such as 90d")
    return int(age[1]) * timedelta(hours={"h": 1, "d": 24, "": 24, "w": 168}[age[2]])


@command
@click.option("--older-than", metavar="AGE", required=True, callback=_age, help="Such as 90d, 12w or 36h.")
@click.option("--dry-run", is_flag=True, help="Say what would be removed, and remove nothing.")
def prune(**options: Any) -> Reply:
    """Remove the result rows, rejected records and archived files of old, finished batches.

    Batches, summaries, overrides, quarantine and what new_file needs are kept.

    \b
    dqrun prune --older-than 90d --dry-run
    """
    pruned = dqrun.prune(**options)
    text = (
        f"{'Would remove' if pruned.dry_run else 'Removed'}, of finished batches from before {pruned.before}: "
        f"{pruned.results:,} result rows, {pruned.rejected_records:,} rejected records, "
        f"{pruned.group_statistics:,} group statistics and {len(pruned.archive_folders):,} archive folders."
    )
    warning = ["A rejected record that is removed can no longer be repaired."] if pruned.rejected_records else []
    return lines_reply(pruned, text, *warning)
