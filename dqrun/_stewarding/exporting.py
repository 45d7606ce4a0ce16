"""`export`: a batch's rows with their failures marked, for a person to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from dqrun._checking.checking import discard_work_tables
from dqrun._checking.judging import answer_script_rules
from dqrun._config.feed import Feed
from dqrun._errors import DqrunError
from dqrun._feeds.feed_batch import FeedBatch
from dqrun._files import write_rows
from dqrun._warehouse.warehouse import Record
from dqrun._workspace import Workspace

_STARTS_A_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_PLAIN_NUMBER = r"^[+-]?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?$"


@dataclass(frozen=True)
class Marking:
    style: str
    only_invalid: bool
    marker: str
    mask: str


def export_batch(workspace: Workspace, batch_id: str, marking: Marking, path: Path, delimiter: str) -> int:
    """Returns the number of rows written."""
    warehouse = workspace.warehouse
    batch = warehouse.call("_batch", batch_id=batch_id)
    warehouse.call("_ensure_ledger")
    if not any(
        summary["step"] == "POST_STAGE" for summary in warehouse.call("_summaries", batch_ids=[batch["batch_id"]])
    ):
        raise DqrunError(
            f"The rows of batch {batch['batch_id']} ({batch['state']}) were never checked, so none can be marked. "
            f"See its rejected records with: {workspace.command('dqrun', 'show', batch['batch_id'])}"
        )
    copy = batch | {"batch_id": warehouse.call("_new_id")}
    try:
        cells, scope, feed = _rows_of(workspace, batch, copy)
        answer_script_rules(workspace, cells, scope)
        export = warehouse.call("_export_select", batch=batch, cells=cells, scope=scope, **vars(marking))
        declared_names = list(feed.columns) if feed else []
        names = declared_names + export["names"][len(declared_names) :]
        is_for_spreadsheet = path.suffix.lower() != ".parquet"
        if is_for_spreadsheet:
            names = _kept_as_text(pa.array(names)).to_pylist()
        schema = pa.schema([(name, pa.string()) for name in names])
        with warehouse.stream(export["sql"], schema) as rows:
            safe = pa.RecordBatchReader.from_batches(schema, _without_formulas(rows)) if is_for_spreadsheet else rows
            # The file goes back to its supplier in the shape in which it came. Flags mean nothing without their names.
            header = feed is None or feed.format.header is not False or marking.style == "flags"
            return write_rows(safe, path, delimiter, header)
    finally:
        discard_work_tables(workspace, copy)


def _rows_of(workspace: Workspace, batch: Record, copy: Record) -> tuple[list[Record], Record, Feed | None]:
    """The batch's POST_STAGE rules, the scope to run them on, and its feed as it then stood."""
    warehouse = workspace.warehouse
    if batch["kind"] != "FEED":
        plan = warehouse.call("_plan_of", batch=batch)
        if plan["key"] == ["_dq_line"]:  # The default, which a table may have had only in its copy for a script.
            plan["key"] = []
        options = workspace.settings.for_macros() | {"control": warehouse.call("_stored_control", batch=batch)}
        return plan["cells"], warehouse.call("_export_scope", batch=batch, copy=copy, plan=plan, options=options), None

    feed_batch = FeedBatch.stored(workspace, batch)
    is_staged = batch["progress"] != "DONE"
    if not is_staged:
        feed_batch.load_stage(copy)
    scope = warehouse.call(
        "_feed_scope",
        batch=batch if is_staged else copy,
        feed=feed_batch.feed,
        options=feed_batch.options(),
        staged=True,
    )
    return feed_batch.plan.post_stage_cells, scope | {"batch": copy}, feed_batch.plan.feed


def _without_formulas(rows: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    for batch in rows:
        yield pa.RecordBatch.from_arrays([_kept_as_text(column) for column in batch.columns], schema=batch.schema)


def _kept_as_text(text: pa.Array) -> pa.Array:
    """A spreadsheet would run =1+1; after an apostrophe it does not."""
    is_formula = pc.and_not(
        pc.match_substring_regex(text, _STARTS_A_FORMULA), pc.match_substring_regex(text, _PLAIN_NUMBER)
    )
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", text, ""), text)
