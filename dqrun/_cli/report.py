"""The command that writes the HTML report."""

from dataclasses import asdict

import click

import dqrun
from dqrun._cli.common import Reply, command, lines_reply
from dqrun._options import Options
from dqrun._wording import counted


@command
@click.argument("source", required=False)
@click.option(
    "--output", "-o", metavar="FILE", default="dqrun_report.html", show_default=True, help="The file to write."
)
@click.option(
    "--days",
    metavar="N",
    default=366,
    show_default=True,
    help="How far back it goes. Held batches are always in it.",
)
@click.option("--no-values", is_flag=True, help="Leave out failing rows and other values, as they may be personal.")
def report(source: str | None, output: str, days: int, no_values: bool, options: Options) -> Reply:
    """Write one HTML file that works offline: what is held and why, and each data source's history.

    With SOURCE, it holds that data source only.

    \b
    dqrun report --output report.html
    dqrun report Invoice --no-values --days 30 --output for_the_supplier.html
    """
    written = dqrun.report(source, output=output, days=days, values=not no_values, **options)
    contents = f"{counted(written.batches, 'batch', 'es')} of {counted(written.data_sources, 'data source')}"
    text = f"Wrote {output} ({written.bytes / 1000:,.0f} kB): {contents}, {written.held:,} held."
    return lines_reply(asdict(written), text)


COMMANDS = [report]
