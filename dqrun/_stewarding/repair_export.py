"""`export --as repair`: the rows that a batch left out and that are still open, as they were last tried."""

from dataclasses import dataclass
from pathlib import Path

from dqrun._config.feed import Feed
from dqrun._feeds.feed_batch import FeedBatch
from dqrun._files.rejected_cells import cells_of_lines
from dqrun._files.repair_reading import read_sheet
from dqrun._files.repair_sheet import MOST_ROWS, OpenRow, write_sheet
from dqrun._folders import work_folder
from dqrun._ledger.records import BatchRecord, Record
from dqrun._outcome import Exported
from dqrun._stewarding.decisions import locked_batch
from dqrun._stewarding.repairing import feed_of_repairs, parent_of
from dqrun._stores.any_path import local
from dqrun._wording import names_in
from dqrun._workspace import Workspace

Cells = dict[str, str | None]


@dataclass(frozen=True)
class OpenRows:
    batch_id: str
    feed: Feed
    rows: list[OpenRow]
    has_more: bool


def export_open_rows(workspace: Workspace, batch_id: str, path: Path, delimiter: str) -> Exported:
    found = read_open_rows(workspace, batch_id)
    write_sheet(path, found.feed, found.batch_id, found.rows, delimiter)
    if not found.rows:
        return Exported(str(path), 0, notes=[f"Batch {found.batch_id} has no row that is still open."])
    repair = workspace.command("dqrun", "repair", found.batch_id, str(path), "--reason", "WHY")
    more = [f"They are the first {MOST_ROWS:,}. Repair them, then export again."] if found.has_more else []
    advice = "Correct each row, or write yes in its _dq_discard. Then:"
    return Exported(str(path), len(found.rows), next_commands=[repair], notes=[*more, advice])


def read_open_rows(workspace: Workspace, batch_id: str) -> OpenRows:
    ledger = workspace.ledger
    with locked_batch(workspace, parent_of(workspace, batch_id).batch_id) as parent:
        feed = feed_of_repairs(workspace, parent)
        found = ledger.query(f"{workspace.macros.left_out(parent, feed)['rows']} limit {MOST_ROWS + 1}")
    found, has_more = found[:MOST_ROWS], len(found) > MOST_ROWS
    tries = ledger.batches({row["batch_id"] for row in found})
    rules = {(each["batch_id"], str(each["rule_id"])): each for each in ledger.summaries(tries)}
    rejected = {batch.batch_id: _rejected_cells(workspace, batch, found) for batch in tries}
    rows = [
        _quarantined_row(row, feed, rules)
        if row["left_out_as"] == "QUARANTINED"
        else _rejected_row(row, feed, rejected[row["batch_id"]].get(row["line_number"]))
        for row in found
    ]
    return OpenRows(parent.batch_id, feed, rows, has_more)


def _quarantined_row(row: Record, feed: Feed, rules: dict[tuple[str, str], Record]) -> OpenRow:
    failed = [rules.get((row["batch_id"], rule_id)) for rule_id in row["problem"].split("|")]
    suspects = frozenset(name for summary in failed if summary for name in names_in(summary["data_name"]))
    cells = {name: row[f"c{number}"] for number, name in enumerate(feed.columns, 1)}
    return OpenRow(row["line_number"], " ".join(map(_worded, failed)), cells, suspects=suspects)


def _worded(summary: Record | None) -> str:
    if summary is None:
        return "Outdated: a later file had published this key."
    if summary["rule_id"] == 0:
        return f"Its key ({summary['data_name']}) is blank, or another row of this file has it."
    subject = f" of {summary['data_name']}" if summary["data_name"] else ""
    expected = summary["expected_value"] or summary["check_name"]
    return f"Rule {summary['rule_id']} ({summary['rule_name']}) expects{subject}: {expected}."


def _rejected_row(row: Record, feed: Feed, cells: Cells | None) -> OpenRow:
    by_name = {name.lower(): text for name, text in (cells or {}).items()}
    declared = {name: by_name.get(name.lower()) for name in feed.columns}
    record = None if any(declared.values()) else row["row_values"]
    suspects = frozenset(name.lower() for name in feed.columns if (row["problem"] or "").startswith(f"{name}: "))
    return OpenRow(row["line_number"], f"Rejected: {row['problem']}", declared, record, suspects)


def _rejected_cells(workspace: Workspace, batch: BatchRecord, found: list[Record]) -> dict[int, Cells]:
    """The ledger has only a rejected record's text. Its file shows which value is which."""
    lines = [r["line_number"] for r in found if r["batch_id"] == batch.batch_id and r["left_out_as"] == "REJECTED"]
    source = FeedBatch.stored(workspace, batch)
    if not lines or source.file_problem():
        return {}
    if source.plan.repair:
        rows = read_sheet(local(source.file), source.plan.feed, source.plan.repair.parent_batch_id)
        return {row.line: row.cells for row in rows}
    # A zip is unpacked again, and the system's temporary folder may be memory.
    spool = work_folder(workspace.root)
    spool.mkdir(parents=True, exist_ok=True)
    return cells_of_lines(local(source.file), source.plan.feed, lines, spool)
