"""Turning the ledger's rows into what commands return."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from dqrun._clock import utc_now
from dqrun._ledger.records import BatchRecord, Record
from dqrun._outcome import (
    CLOSED_STATES,
    Batch,
    FailingRow,
    NextSteps,
    Outcome,
    Override,
    RejectedRecord,
    RowCounts,
    RuleResult,
    WaitingFile,
)
from dqrun._wording import iso
from dqrun._workspace import Workspace

SAMPLE_ROWS = 5


def read_batch(workspace: Workspace, batch_id: str, sample_rows: int = SAMPLE_ROWS) -> Outcome:
    return Outcome(describe(workspace, [workspace.ledger.batch(batch_id)], sample_rows))


def outcome_of(
    workspace: Workspace, records: list[BatchRecord], waiting: Sequence[WaitingFile] = (), errors: Sequence[str] = ()
) -> Outcome:
    """The outcome of a command that passes batches through a gate."""
    batches = describe(workspace, records, SAMPLE_ROWS)
    is_closed = any(batch.state in CLOSED_STATES for batch in batches)
    return Outcome(batches, list(waiting), list(errors), 2 if errors else int(is_closed))


def describe(workspace: Workspace, records: list[BatchRecord], sample_rows: int) -> list[Batch]:
    if not records:
        return []
    ledger = workspace.ledger
    batch_ids = [record.batch_id for record in records]
    summaries = _grouped(ledger.summaries(records), "batch_id")
    sampled = [batch_id for batch_id in batch_ids if sample_rows and any(s["fail_count"] for s in summaries[batch_id,])]
    failing = ledger.failing_records(sampled, sample_rows) if sampled else []
    failing_by_rule = _grouped(failing, "batch_id", "step", "rule_id")
    # A rule whose override has expired blocks again, and only a dbt gate's expire.
    overridden = [
        record.batch_id
        for record in records
        if any(s["override_id"] or (s["is_blocking"] and record.kind == "GATE") for s in summaries[record.batch_id,])
    ]
    carried_ids = {s["carried_override_id"] for batch_id in overridden for s in summaries[batch_id,]} - {None}
    overrides = ledger.overrides(overridden, carried_ids) if overridden else []

    batches = []
    for record in records:
        batch_id = record.batch_id
        rules = [_rule(s, failing_by_rule[batch_id, s["step"], s["rule_id"]]) for s in summaries[batch_id,]]
        carried = {summary["carried_override_id"] for summary in summaries[batch_id,]}
        has_rejects = sample_rows and record.rows_rejected
        may_supersede = record.kind == "FEED" and record.state == "PUBLISHED" and record.reason
        steps = _next_steps(workspace, record, rules)
        batches.append(
            Batch(
                **{name: getattr(record, name) for name in _AS_STORED},
                rows=RowCounts(*(getattr(record, f"rows_{name}") for name in RowCounts.__dataclass_fields__)),
                rules=rules,
                started_at=iso(record.started_at),
                rejected_records=[
                    RejectedRecord(r["line_number"], r["column_name"], r["data_value"], r["reason"], r["original_text"])
                    for r in (ledger.rejected_records(record, sample_rows) if has_rejects else [])
                ],
                overrides=[_override(o) for o in overrides if o["batch_id"] == batch_id or o["override_id"] in carried],
                next_commands=[command for commands in steps.by_heading.values() for command in commands],
                _next_steps=steps,
                superseded_batch_ids=ledger.superseded_by(record) if may_supersede else [],
            )
        )
    return batches


_AS_STORED = (
    "batch_id", "data_source", "file_name", "state", "kind", "feed_name", "model_name", "table_name", "reason",
    "rules_left_out", "left_out_reason",
)  # fmt: skip


def _grouped(rows: Iterable[Record], *names: str) -> dict[tuple[Any, ...], list[Record]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[name] for name in names)].append(row)
    return groups


def has_expired(at: datetime, expires_at: datetime | None) -> bool:
    """The override of a rule that does not gate expires as it is given, which only keeps it from later builds."""
    return expires_at is not None and at < expires_at <= utc_now()


def _rule(summary: Record, failing: list[Record]) -> RuleResult:
    return RuleResult(
        rule_id=summary["rule_id"],
        rule_name=summary["rule_name"],
        step=summary["step"],
        verdict=summary["current_verdict"],
        blocking=summary["is_blocking"],
        pass_count=summary["pass_count"],
        fail_count=summary["fail_count"],
        rule_type=summary["rule_type_code"],
        check_name=summary["check_name"],
        data_name=summary["data_name"],
        expected=summary["expected_value"],
        actual=summary["actual_value"],
        threshold=float(summary["threshold_pass_percent"]),
        capped=summary["is_capped"],
        failing_rows=[FailingRow(row["row_identifier"], row["data_value"]) for row in failing],
    )


def _override(row: Record) -> Override:
    at, until = row["overridden_at"], row["expires_at"]
    return Override(
        row["rule_id"], row["reason"], row["overridden_by"], iso(at), until and iso(until), has_expired(at, until)
    )


def _next_steps(workspace: Workspace, record: BatchRecord, rules: list[RuleResult]) -> NextSteps:
    if not record.is_open:
        return NextSteps()
    batch_id = record.batch_id
    abandon = workspace.command("dqrun", "abandon", batch_id, "--reason", "WHY")
    if record.abandon_only:
        return NextSteps(give_up=abandon)
    go_on = (
        workspace.command("dbt", "build", "--select", f"{record.model_name}+")
        if record.kind == "GATE"
        else workspace.command("dqrun", "resume", batch_id)
    )
    if record.state == "PUBLISHED":
        return NextSteps(go_on=go_on)
    blocking = dict.fromkeys(rule.rule_id for rule in rules if rule.blocking)
    flags = [part for rule_id in blocking for part in ("--rule", str(rule_id))]
    override = workspace.command("dqrun", "override", batch_id, *flags, "--reason", "WHY") if flags else None
    return NextSteps(override, go_on, abandon)
