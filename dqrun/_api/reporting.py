"""Letting people know: notices and the report."""

from datetime import date, datetime, time
from pathlib import Path
from typing import Unpack

from dqrun._errors import DqrunError
from dqrun._options import Options
from dqrun._outcome import Notified, Reported


def notify(*, since: date | str | None = None, **options: Unpack[Options]) -> Notified:
    """Send the notices and results that are pending. `since` reaches back to a day, in UTC."""
    from dqrun._notices.sending import send_now
    from dqrun._workspace import open_workspace

    try:
        start = datetime.combine(datetime.fromisoformat(str(since)), time()) if since else None
    except ValueError:
        raise DqrunError(f"since is {since!r}. Give a day, such as 2024-05-31.") from None
    with open_workspace("notify", options) as workspace:
        return send_now(workspace, start)


def report(
    data_source: str | None = None,
    *,
    output: str | Path = "dqrun_report.html",
    days: int = 366,
    values: bool = True,
    **options: Unpack[Options],
) -> Reported:
    """Write one HTML file that works offline. Without `values`, it has none from the data."""
    from dqrun._report.page import write_report
    from dqrun._workspace import open_workspace

    path = Path(output).absolute()
    # A slip of the tab key must not overwrite a seed or the warehouse.
    if path.suffix.lower() not in (".html", ".htm"):
        raise DqrunError(f"The report would replace {output}. Give a name that ends in .html, such as report.html.")
    if not 1 <= days <= 36600:
        raise DqrunError(f"days is {days}. Give a number from 1 to 36600.")
    with open_workspace("report", options) as workspace:
        return write_report(workspace, path, data_source, days, values)
