"""What a receipt says. It leaves the company, so it has no steward's words, and no error that may name a path."""

from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import pyarrow as pa

from dqrun._files.formulas import rows_kept_as_text
from dqrun._files.writing import write_rows
from dqrun._ledger.records import BatchRecord, Record
from dqrun._wording import failures, iso
from dqrun._workspace import Workspace

_SCHEMA = pa.schema([(name, pa.string()) for name in ("section", "line", "key", "name", "value", "detail")])
_OUTCOMES = {
    "PUBLISHED": "The file is accepted. Any records that were rejected or quarantined are not.",
    "HELD": "Nothing of the file is accepted yet. It waits for a decision, or for a corrected file.",
    "UNUSABLE": "Nothing of the file is accepted, and it cannot be as it is.",
    "ERROR": "The file could not be processed, and nothing of it is accepted. The recipient has the details.",
    "ABANDONED": "The file was given up, and nothing of it is accepted.",
    "SUPERSEDED": "A later file has taken its place, and nothing of it is accepted.",
    "WITHDRAWN": "The file was accepted, and has been taken back.",
}
_CELLS_WITH_CONTROL = ("check_value", "min_value", "max_value", "rule_script_text")


def write_receipt_rows(workspace: Workspace, members: list[BatchRecord], path: Path) -> None:
    """Of a set, each table's rows follow the name of that table."""
    with closing(_parts(workspace, members)) as parts:
        write_rows(rows_kept_as_text(parts, _SCHEMA), path)


def _parts(workspace: Workspace, members: list[BatchRecord]) -> Generator[pa.RecordBatch, None, None]:
    """The bad records are streamed, as they are not capped."""
    yield _as_rows(_outcome(members))
    for batch in members:
        summaries = workspace.ledger.summaries([batch])
        yield _as_rows(_heading(batch, workspace.ledger.controls_of([batch])[batch.batch_id], summaries))
        with workspace.warehouse.stream(_bad_records(workspace, batch, summaries), _SCHEMA) as records:
            yield from records


def _as_rows(rows: Iterator[tuple[str | None, ...]]) -> pa.RecordBatch:
    fields = ("section", "name", "value", "detail")
    return pa.RecordBatch.from_pylist([dict(zip(fields, row, strict=True)) for row in rows], _SCHEMA)


def _outcome(members: list[BatchRecord]) -> Iterator[tuple[str | None, ...]]:
    batch, is_unusable = members[0], any(member.abandon_only for member in members)
    outcome = batch.state if not batch.state.startswith("HELD") else "UNUSABLE" if is_unusable else "HELD"
    yield "outcome", "outcome", outcome, _OUTCOMES.get(outcome)
    yield "file", "name", batch.file_name, None
    yield "file", "sha256", batch.file_hash, None
    yield "file", "batch_id", batch.batch_id, None
    yield "file", "received_at", iso(batch.started_at), None


def _heading(batch: BatchRecord, control: Record, summaries: list[Record]) -> Iterator[tuple[str | None, ...]]:
    if batch.set_id:
        yield "table", "name", batch.table_name, None
    for name in ("received", "published", "quarantined", "rejected"):
        yield "count", name, str(getattr(batch, f"rows_{name}")), None
    for _, field in sorted(control.items()):
        yield "control", field["name"], field["text"], None
    for rule in summaries:
        if rule["fail_count"] or any("control." in (rule[cell] or "").lower() for cell in _CELLS_WITH_CONTROL):
            found = rule["actual_value"] or failures(rule["pass_count"], rule["fail_count"])
            yield "rule", rule["rule_name"], found, f"{_verdict(rule)} {_expected(rule)}".strip()


def _verdict(rule: Record) -> str:
    if not rule["fail_count"]:
        return "Passed."
    return "Failed, and stops the file." if rule["is_blocking"] else "Failed."


def _expected(rule: Record) -> str:
    return f"Expected: {rule['expected_value']}" if rule["expected_value"] else ""


def _bad_records(workspace: Workspace, batch: BatchRecord, summaries: list[Record]) -> str:
    ledger = workspace.ledger
    text, of_batch = ledger.sql.types["text"], f"batch_id = {ledger.literal(batch.batch_id)}"
    nothing = f"cast(null as {text})"
    failed = [rule for rule in summaries if rule["step"] == "POST_STAGE" and rule["fail_count"]]

    def by_rule(texts: list[str | None]) -> str:
        pairs = zip(failed, texts, strict=True)
        cases = [f"when {int(rule['rule_id'])} then {ledger.literal(each)}" for rule, each in pairs if each]
        return f"case rule_id {' '.join(cases)} end" if cases else nothing

    names = by_rule([rule["data_name"] for rule in failed])
    details = by_rule([f"{rule['rule_name']}. {_expected(rule)}".strip() for rule in failed])
    why_quarantined = (
        "case when failed_rules = 'outdated' then 'A later file has this key.' else 'It fails a rule named above.' end"
    )
    return f"""
        select kind, cast(line_number as {text}) as line_text, row_identifier, column_name, data_value, reason
        from (
            select 'rejected' as kind, line_number, 0 as rule_id, {nothing} as row_identifier, column_name, data_value,
                reason
            from {ledger.table("rejected")} where {of_batch}
            union all
            select 'failed', line_number, rule_id, row_identifier, {names}, data_value, {details}
            from {ledger.table("failed_line")} where {of_batch}
            union all
            select 'quarantined', line_number, 0, {nothing}, {nothing}, row_values, {why_quarantined}
            from {ledger.table("quarantined")}
            where {of_batch}
                and line_number not in (select line_number from {ledger.table("failed_line")} where {of_batch})
        ) as records
        order by line_number, rule_id, column_name"""
