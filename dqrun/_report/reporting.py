"""Reading the ledger for the HTML report, and writing it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import pyarrow as pa

from dqrun._clock import utc_now
from dqrun._errors import DqrunError
from dqrun._files.writing import atomic_file
from dqrun._report import limits
from dqrun._report.history import History, Row
from dqrun._report.page import Heading, render
from dqrun._stewarding.status import read_status
from dqrun._workspace import Workspace


def _schema(text: str) -> pa.Schema:
    """Columns are text unless written as name:type."""
    columns = (column.partition(":") for column in text.split())
    return pa.schema([(name, pa.type_for_alias(type_name or "string")) for name, _, type_name in columns])


# The columns of the selects in macros/mart/report.sql.
_SCHEMAS = {
    "batches": _schema(
        "batch_id data_source table_name file_name state reason left_out_reason user_name started_at:timestamp[us] "
        "processing_date:date32 received:int64 published:int64 quarantined:int64 rejected:int64 is_open:bool "
        "recency:int64 batches_of_source:int64"
    ),
    "results": _schema(
        "batch_id outcome passed:int64 failed:int64 rule_id:int64 step name description type check column "
        "threshold:double"
    ),
    "overrides": _schema(
        "override_id batch_id data_source rule_id:int64 step reason by at:timestamp[us] expires_at:timestamp[us]"
    ),
    "measures": _schema("batch_id step rule_id:int64 expected actual override_id"),
    "failing": _schema("batch_id step rule_id:int64 row value"),
    "rejected": _schema("batch_id line:int64 column reason text"),
    "columns": _schema("batch_id name type rows:int64 present:int64 of:int64 min max mean:double stddev:double"),
    "groups": _schema("batch_id by value rows:int64 of:int64"),
}


@dataclass(frozen=True)
class WrittenReport:
    file: str
    bytes: int
    data_sources: int
    batches: int
    held: int
    left_out: list[str]


def write_report(
    workspace: Workspace, path: Path, data_source: str | None, days: int, with_values: bool
) -> WrittenReport:
    now = utc_now()
    workspace.progress("Reading the history")
    status = read_status(workspace, data_source, limit=0)
    history = _read_history(workspace, now - timedelta(days=days), data_source, with_values)
    if data_source and not history.batches and not _is_source_of_a_feed(workspace, data_source):
        raise DqrunError(f'The data source "{data_source}" has no batches. `dqrun status` lists those that do.')
    history.add_commands({batch.batch_id: batch.next_commands for batch in status.batches})

    workspace.progress("Writing the report")
    heading = Heading(workspace.root.name, workspace.warehouse.session.target_name, now, days, with_values)
    page = render(history, status.waiting, heading)
    with atomic_file(path) as file:
        file.write(page.html)
    return WrittenReport(str(path), len(page.html), page.data_sources, page.batches, history.held, page.left_out)


def _is_source_of_a_feed(workspace: Workspace, data_source: str) -> bool:
    return any(feed.data_source.lower() == data_source.lower() for feed in workspace.settings.feeds.values())


def _read_history(workspace: Workspace, since: datetime, data_source: str | None, with_values: bool) -> History:
    call = workspace.warehouse.call
    history = History()
    selects = call(
        "_report_history", since=since, most=limits.BATCHES, data_source=data_source, with_values=with_values
    )
    if not selects:
        return history
    history.add_batches(_rows(workspace, selects, "batches"))
    history.add_results(_rows(workspace, selects, "results"))
    history.add_overrides(_rows(workspace, selects, "overrides"))

    most = {"rows": limits.ROWS, "columns": limits.COLUMNS}
    selects = call("_report_details", batch_ids=history.choose_detailed(), most=most, with_values=with_values)
    for name in selects:
        history.add_details(name, _rows(workspace, selects, name))
    return history


def _rows(workspace: Workspace, selects: dict[str, str], name: str) -> Iterator[Row]:
    with workspace.warehouse.stream(selects[name], _SCHEMAS[name]) as reader:
        for chunk in reader:
            yield from chunk.to_pylist()
