"""The command that writes the HTML report."""

from dataclasses import asdict
from pathlib import Path

import click

from dqrun._cli.common import Reply, command, lines_reply
from dqrun._options import Options


def _html_file(context: click.Context, option: click.Parameter, name: str) -> str:
    # A slip of the tab key must not overwrite a seed or the warehouse.
    if Path(name).suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("give a name that ends in .html, such as report.html")
    return name


@command
@click.argument("source", required=False)
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    default="dqrun_report.html",
    show_default=True,
    callback=_html_file,
    help="The file to write.",
)
@click.option(
    "--days",
    type=click.IntRange(1, 36600),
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
    from dqrun._report.reporting import write_report
    from dqrun._workspace import open_workspace

    path = Path(output).absolute()
    with open_workspace("report", options) as workspace:
        written = write_report(workspace, path, source, days, with_values=not no_values)
    text = (
        f"Wrote {output} ({written.bytes / 1000:,.0f} kB): "
        f"{written.batches:,} batch{'' if written.batches == 1 else 'es'} "
        f"of {written.data_sources:,} data source{'' if written.data_sources == 1 else 's'}, {written.held:,} held."
    )
    return lines_reply(asdict(written), text)


COMMANDS = [report]
