"""`export`: a batch's rows with their failures marked, for a person to read."""

from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import pyarrow as pa

from dqrun._checking.checking import answer_script_rules, discard_work_tables
from dqrun._errors import DqrunError
from dqrun._feeds.feed_batch import FeedBatch
from dqrun._files.formulas import kept_as_text, rows_kept_as_text
from dqrun._files.writing import write_rows
from dqrun._ledger.records import BatchRecord, Marking
from dqrun._outcome import Exported
from dqrun._wording import counted
from dqrun._workspace import Workspace


def export_batch(workspace: Workspace, batch_id: str, marking: Marking, path: Path, delimiter: str) -> Exported:
    ledger = workspace.ledger
    batch = workspace.macros.batch(batch_id)
    if batch.parent_batch_id:
        export = workspace.command("dqrun", "export", batch.parent_batch_id, "--as", "repair")
        raise DqrunError(f"Batch {batch.batch_id} is a repair. For the rows that are still open: {export}")
    ledger.open_to_write()
    if not any(summary["step"] == "POST_STAGE" for summary in ledger.summaries([batch])):
        raise DqrunError(
            f"The rows of batch {batch.batch_id} ({batch.state}) were never checked, so none can be marked. "
            f"See its rejected records with: {workspace.command('dqrun', 'show', batch.batch_id)}"
        )
    # It is never recorded, and only names the work tables.
    copy = replace(batch, batch_id=f"x{uuid4().hex[:9]}")
    plan = ledger.plan_of(batch) if batch.kind == "FEED" else None
    feed = plan.feed if plan else None
    try:
        if plan and (not batch.is_open or batch.has_failed):
            FeedBatch(workspace, batch, plan).load_stage(copy)
        job = workspace.macros.rows_of(batch, plan, copy)
        answer_script_rules(workspace, job)
        select, names = workspace.macros.export(batch, job, marking)
        declared_names = list(feed.columns) if feed else []
        names = declared_names + names[len(declared_names) :]
        is_for_spreadsheet = path.suffix.lower() != ".parquet"
        if is_for_spreadsheet:
            names = kept_as_text(pa.array(names)).to_pylist()
        schema = pa.schema([(name, pa.string()) for name in names])
        with workspace.warehouse.stream(select, schema) as rows:
            if is_for_spreadsheet:
                rows = rows_kept_as_text(rows, schema)
            # The file goes back to its supplier in the shape in which it came. Flags mean nothing without their names.
            header = feed is None or feed.format.header is not False or marking.style == "flags"
            return _exported(workspace, batch, path, write_rows(rows, path, delimiter, header))
    finally:
        discard_work_tables(workspace, copy)


def _exported(workspace: Workspace, batch: BatchRecord, path: Path, rows: int) -> Exported:
    if not batch.rows_rejected:
        return Exported(str(path), rows)
    words = ["export", batch.batch_id, "--as", "repair"] if batch.state == "PUBLISHED" else ["show", batch.batch_id]
    note = f"Not in it: {counted(batch.rows_rejected, 'rejected record')}. To see what was rejected:"
    return Exported(str(path), rows, batch.rows_rejected, [workspace.command("dqrun", *words)], [note])
