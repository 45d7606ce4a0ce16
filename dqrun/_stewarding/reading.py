"""Turning the ledger's rows into what commands return: `status`, `show`, and the end of every other."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from dqrun._errors import DqrunError
from dqrun._feeds.feed_batch import FeedBatch, failed_try
from dqrun._feeds.turns import Turns
from dqrun._feeds.validated_file import collision_of
from dqrun._outcome import (
    CLOSED_STATES,
    Batch,
    FailingRow,
    Outcome,
    Override,
    RejectedRecord,
    RowCounts,
    RuleResult,
    WaitingFile,
)
from dqrun._warehouse.warehouse import Record
from dqrun._workspace import Workspace

SAMPLE_ROWS = 5


def read_status(workspace: Workspace, data_source: str | None, limit: int) -> Outcome:
    workspace.warehouse.call("_upgrade_to_read")
    records = workspace.warehouse.call("_recent_batches", limit=limit, data_source=data_source)
    has_ledger = workspace.warehouse.call("_stored_format") is not None
    waiting = []
    errors = [
        f"Batch {record['batch_id']} ({record['file_name'] or record['table_name']}): {error}"
        for record in records
        if (error := _standing_error(workspace, record))
    ]
    for feed in workspace.settings.feeds.values():
        if data_source and data_source.lower() != feed.data_source.lower():
            continue
        turns = Turns(workspace, feed, has_ledger)
        try:
            arrivals = turns.arrivals()
        except DqrunError as unreadable:
            errors.append(str(unreadable))
            continue
        open_batches = turns.open_batches() if arrivals else []
        for arrival in arrivals:
            if wait := turns.wait_of(arrival, open_batches):
                waiting.append(wait.file)
                errors += [f"{arrival.name} waits: {wait.file.reason}. {wait.remedy}"] if wait.remedy else []
            else:
                failed = failed_try(workspace, arrival, open_batches)
                reason = f"batch {failed.batch['batch_id']} met an error in it" if failed else None
                waiting.append(WaitingFile(feed.name, arrival.name, reason or "it is ready for the next run"))
    batches = describe(workspace, records, sample_rows=0)
    return Outcome(batches, waiting, errors, 1 if any(batch.is_held for batch in batches) else 2 if errors else 0)


def _standing_error(workspace: Workspace, record: Record) -> str | None:
    """Why an open batch that is not held will not go on without a person."""
    if record["progress"] == "PUBLISHED" and record["kind"] == "FEED":
        return collision_of(workspace, record, FeedBatch.stored(workspace, record).plan)
    return record["reason"] if record["state"] == "ERROR" and record["progress"] != "DONE" else None


def read_batch(workspace: Workspace, batch_id: str, sample_rows: int = SAMPLE_ROWS) -> Outcome:
    workspace.warehouse.call("_upgrade_to_read")
    return Outcome(describe(workspace, [workspace.warehouse.call("_batch", batch_id=batch_id)], sample_rows))


def outcome_of(
    workspace: Workspace, records: list[Record], waiting: Sequence[WaitingFile] = (), errors: Sequence[str] = ()
) -> Outcome:
    """The outcome of a command that passes batches through a gate."""
    batches = describe(workspace, records, SAMPLE_ROWS)
    is_closed = any(batch.state in CLOSED_STATES for batch in batches)
    return Outcome(batches, list(waiting), list(errors), 2 if errors else int(is_closed))


def describe(workspace: Workspace, records: list[Record], sample_rows: int) -> list[Batch]:
    if not records:
        return []
    call = workspace.warehouse.call
    batch_ids = [record["batch_id"] for record in records]
    summaries = _grouped(call("_summaries", batch_ids=batch_ids), "batch_id")
    sampled = [batch_id for batch_id in batch_ids if sample_rows and any(s["fail_count"] for s in summaries[batch_id,])]
    failing = call("_failing_records", batch_ids=sampled, limit=sample_rows) if sampled else []
    failing_by_rule = _grouped(failing, "batch_id", "step", "rule_id")
    overridden = [batch_id for batch_id in batch_ids if any(s["override_id"] for s in summaries[batch_id,])]
    overrides = call("_overrides", batch_ids=overridden) if overridden else []

    batches = []
    for record in records:
        batch_id = record["batch_id"]
        rules = [_rule(s, failing_by_rule[batch_id, s["step"], s["rule_id"]]) for s in summaries[batch_id,]]
        carried = {summary["carried_override_id"] for summary in summaries[batch_id,]}
        has_rejects = sample_rows and record["rows_rejected"]
        may_supersede = record["kind"] == "FEED" and record["state"] == "PUBLISHED" and record["reason"]
        batches.append(
            Batch(
                **{name: record[name] for name in _AS_STORED},
                rows=RowCounts(*(record[f"rows_{name}"] for name in RowCounts.__dataclass_fields__)),
                rules=rules,
                started_at=_iso(record["started_at"]),
                rejected_records=[
                    RejectedRecord(r["line_number"], r["column_name"], r["data_value"], r["reason"], r["original_text"])
                    for r in (call("_rejected_records", batch_id=batch_id, limit=sample_rows) if has_rejects else [])
                ],
                overrides=[_override(o) for o in overrides if o["batch_id"] == batch_id or o["override_id"] in carried],
                next_commands=_next_commands(workspace, record, rules),
                superseded_batch_ids=call("_superseded_by", batch_id=batch_id) if may_supersede else [],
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


def _iso(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds") + "Z"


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
    expires_at = _iso(row["expires_at"]) if row["expires_at"] else None
    return Override(row["rule_id"], row["reason"], row["overridden_by"], _iso(row["overridden_at"]), expires_at)


def _next_commands(workspace: Workspace, record: Record, rules: list[RuleResult]) -> list[str]:
    """What lets an open batch go on, in order; the last command gives it up instead."""
    if record["progress"] == "DONE":
        return []
    batch_id = record["batch_id"]
    abandon = workspace.command("dqrun", "abandon", batch_id, "--reason", "WHY")
    if record["abandon_only"]:
        return [abandon]
    go_on = (
        workspace.command("dbt", "build", "--select", f"{record['model_name']}+")
        if record["kind"] == "GATE"
        else workspace.command("dqrun", "resume", batch_id)
    )
    if record["state"] == "PUBLISHED":
        return [go_on]
    blocking = dict.fromkeys(rule.rule_id for rule in rules if rule.blocking)
    flags = [part for rule_id in blocking for part in ("--rule", str(rule_id))]
    override = [workspace.command("dqrun", "override", batch_id, *flags, "--reason", "WHY")] if flags else []
    return [*override, go_on, abandon]
