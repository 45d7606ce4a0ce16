"""The commands that a person can give next about a batch."""

import re
from dataclasses import replace

from dqrun._ledger.records import BatchRecord, Record
from dqrun._outcome import Action, NextSteps
from dqrun._workspace import Workspace


def next_steps(
    workspace: Workspace,
    record: BatchRecord,
    summaries: list[Record],
    superseded: list[BatchRecord],
    actions: list[Action],
) -> NextSteps:
    if record.held_for:
        return NextSteps()
    steps = _for_open_batch(workspace, record, summaries) if record.is_open else NextSteps()
    if record.state == "WITHDRAWN":
        return replace(
            steps, run_again=tuple(_run_again(workspace, each) for each in superseded if each.is_first_of_set)
        )
    if any(action.awaiting and action.action == "WITHDRAW" for action in actions):
        return replace(steps, agree=workspace.command("dqrun", "withdraw", record.batch_id, "--reason", "WHY"))
    return replace(steps, new_normal=_new_normal(workspace, record, summaries), repair=_repair(workspace, record))


def _for_open_batch(workspace: Workspace, record: BatchRecord, summaries: list[Record]) -> NextSteps:
    blocking = [each for each in summaries if each["is_blocking"]]
    abandon = workspace.command("dqrun", "abandon", record.batch_id, "--reason", "WHY")
    # Nothing of a set can go on if one of its tables cannot.
    is_hopeless = any(member.abandon_only for member in workspace.ledger.members_of(record))
    if is_hopeless or any(each.get("override_policy_code") == "NEVER" for each in blocking):
        return NextSteps(give_up=abandon)
    go_on = (
        workspace.command("dbt", "build", "--select", f"{record.model_name}+")
        if record.kind == "GATE"
        else workspace.command("dqrun", "resume", record.batch_id)
    )
    if record.state in ("PUBLISHED", "WITHDRAWN"):
        return NextSteps(go_on=go_on)
    of_rows = rules_to_set_aside(record, summaries)
    override = _decision(workspace, "override", record, blocking)
    return NextSteps(override, go_on, abandon, _decision(workspace, "override", record, of_rows, "--quarantine"))


def rules_to_set_aside(record: BatchRecord, summaries: list[Record]) -> list[Record]:
    """The row rules that block, but for one that would leave no row to publish."""
    of_rows = [each for each in summaries if each["is_blocking"] and is_row_rule(each)]
    return [each for each in of_rows if each["pass_count"] or each["fail_count"] < record.rows_staged]


def rules_to_accept(summaries: list[Record]) -> list[Record]:
    """The failed rules that can learn a new normal, where someone may decide so."""
    failed = [s for s in summaries if s["current_verdict"] == "F" and s.get("override_policy_code") != "NEVER"]
    return [s for s in failed if s["check_name"] in ("anomaly", "schema_change")]


def is_row_rule(summary: Record) -> bool:
    """Version 0.1.0 did not record it. There only a row rule had records and no actual value."""
    if summary.get("is_row_rule") is None:
        return summary["rule_level_code"] == "COLUMN" and summary["actual_value"] is None
    return bool(summary["is_row_rule"])


def _new_normal(workspace: Workspace, record: BatchRecord, summaries: list[Record]) -> str | None:
    if record.abandon_only or record.state not in ("HELD_POST_STAGE", "PUBLISHED", "PASSED", "FAILED"):
        return None
    return _decision(workspace, "accept", record, rules_to_accept(summaries))


def _repair(workspace: Workspace, record: BatchRecord) -> str | None:
    if record.kind != "FEED" or record.state != "PUBLISHED" or not (record.rows_quarantined or record.rows_rejected):
        return None
    return workspace.command("dqrun", "export", record.parent_batch_id or record.batch_id, "--as", "repair")


def _run_again(workspace: Workspace, record: BatchRecord) -> str:
    feed = record.feed_name or ""
    path = workspace.stores.path(workspace.settings.archive) / feed / record.delivery_id / (record.file_name or "")
    return workspace.command("dqrun", "run", feed, str(path))


def _decision(workspace: Workspace, name: str, record: BatchRecord, summaries: list[Record], *more: str) -> str | None:
    flags = [part for handle in dict.fromkeys(map(_handle, summaries)) for part in ("--rule", handle)]
    return workspace.command("dqrun", name, record.batch_id, *flags, *more, "--reason", "WHY") if flags else None


def _handle(summary: Record) -> str:
    """People know a dbt test by its name, where that can be pasted, and any other rule by its id."""
    is_named = summary["check_name"] == "dbt_test" and re.fullmatch(r"[A-Za-z]\w*_\w*", summary["rule_name"])
    return summary["rule_name"] if is_named else str(summary["rule_id"])
