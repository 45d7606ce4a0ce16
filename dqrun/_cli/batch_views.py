"""Batches as a steward reads them: what happened, why, and what to do next."""

from rich import box
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from dqrun._cli.terminal import console, message, print_errors, printable, say
from dqrun._outcome import UNDECLARED_COLUMNS_RULE, Batch, Outcome, RuleChange, RuleResult
from dqrun._wording import changed_rule, counted, example, failures, request, row_counts

_STATE_STYLES = {"PUBLISHED": "green", "PASSED": "green", "RUNNING": "yellow"} | dict.fromkeys(
    ("ABANDONED", "SUPERSEDED", "WITHDRAWN"), "dim"
)
_NUMBER_COLUMNS = ("Rule", "Rows", "Line")
_UNBROKEN_COLUMNS = ("Batch", "State", "Rule", "Type", "Verdict")
# Past this many, the rules that passed are only counted.
_MOST_RULES_LISTED = 30
_MOST_CHANGES_LISTED = 20
_MOST_UNMATCHED_LISTED = 20


def print_batches(outcome: Outcome) -> None:
    print_rule_changes(outcome.rule_changes)
    for position, batch in enumerate(outcome.batches):
        if position:
            say()
        _print_heading(batch, with_reason=not (outcome.errors and batch.state == "ERROR"))
        _print_rules(batch)
        _print_evidence(batch)
        _print_overrides(batch)
        _print_actions(batch)
        _print_next_steps(batch)
    if not (outcome.batches or outcome.waiting or outcome.errors):
        say("No file is waiting.")
    _print_waiting_and_errors(outcome)


def print_decision(outcome: Outcome) -> None:
    batch = outcome.batches[0]
    _print_heading(batch)
    _print_overrides(batch)
    _print_actions(batch)
    for other in outcome.batches[1:]:
        if other.parent_batch_id:
            say(f"Its repair, batch {other.batch_id}, is withdrawn too.")
        elif other._next_steps.accept:
            say(f"Batch {other.batch_id} ({other.table_name}) of its set is held too: {other._next_steps.accept}")
        else:
            say(f"Batch {other.batch_id} ({other.table_name}) of its set is {other.state}.")
    _print_next_steps(batch)


def print_status(outcome: Outcome) -> None:
    listing = _table("Batch", "Started (UTC)", "Source", "File or table", "State", "Rows")
    for batch in outcome.batches:
        listing.add_row(
            batch.batch_id,
            batch.started_at[:16].replace("T", " "),
            _cell(batch.data_source),
            _cell(_title(batch)),
            _state(batch),
            f"{batch.rows.received:,}",
        )
    console().print(listing if outcome.batches else "No batches yet.")
    for batch in outcome.batches:
        if batch.next_commands or any(action.awaiting for action in batch.actions):
            say()
            _print_heading(batch)
            _print_actions(batch)
            _print_next_steps(batch)
    _print_waiting_and_errors(outcome)


def _table(*headers: str) -> Table:
    columns = (
        Column(
            name,
            justify="right" if name in _NUMBER_COLUMNS else "left",
            overflow="fold",
            no_wrap=name in _UNBROKEN_COLUMNS,
        )
        for name in headers
    )
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)


def _cell(value: str | None, limit: int | None = None) -> str:
    text = printable(value or "")
    if limit and len(text) > limit:
        return text[: limit - 1] + ("…" if printable("…") == "…" else "...")
    return text


def _state(batch: Batch) -> Text:
    return Text(batch.state, "bold " + _STATE_STYLES.get(batch.state, "red"))


def print_rule_changes(changes: list[RuleChange]) -> None:
    lines = list(dict.fromkeys(map(changed_rule, changes)))
    if lines:
        say("The rules have changed, and are now deployed:", "bold")
        for line in lines[:_MOST_CHANGES_LISTED]:
            say(f"  {line}")
        if unlisted := lines[_MOST_CHANGES_LISTED:]:
            say(f"  and {len(unlisted):,} more, which are in data_quality_rule_change")
        say()


def _title(batch: Batch) -> str:
    return f"{batch.file_name} ({batch.table_name})" if batch.set_id else batch.file_name or batch.table_name


def _print_heading(batch: Batch, with_reason: bool = True) -> None:
    name = (printable(f"  {_title(batch)}"), "bold")
    origin = printable(f"  batch {batch.batch_id}, data source {batch.data_source}")
    console().print(Text.assemble(_state(batch), name, origin), soft_wrap=True)
    say(row_counts(batch.rows))
    if batch.is_held and batch._next_steps.go_on and not batch._next_steps.accept:
        say("No rule blocks it any more.")
    elif batch.reason and with_reason and batch.state != "WITHDRAWN":
        console().out(message(batch.reason))
    if batch.builds > 1 and batch.is_held:
        say(f"It is the same failure in {batch.builds:,} builds.")
    if batch.rules_left_out:
        say(f"Active rules left out: {batch.left_out_reason}.")


def _print_rules(batch: Batch) -> None:
    listed = [rule for rule in batch.rules if rule.verdict != "P" or len(batch.rules) <= _MOST_RULES_LISTED]
    listing = _table("Rule", "Name", "Type", "Expected", "Actual", "Verdict")
    for rule in listed:
        listing.add_row(
            str(rule.rule_id),
            _cell(rule.rule_name),
            rule.rule_type.lower(),
            _cell(_expected(rule), limit=160),
            _cell("the file is unusable" if rule.actual and rule.actual == batch.reason else _actual(rule), limit=400),
            _verdict(rule),
        )
    if listed:
        say()
        console().print(listing)
    if len(listed) < len(batch.rules):
        say(f"{len(batch.rules) - len(listed)} {'other ' if listed else ''}rules passed.")


def _expected(rule: RuleResult) -> str:
    is_about_file = rule.step == "PRE_STAGE" or rule.check_name in ("expression", "row_count")
    subject = "" if is_about_file or not rule.data_name else f"{rule.data_name}: "
    threshold = "" if rule.threshold in (0, 100) else f" (threshold {rule.threshold:.11g}%)"
    return f"{subject}{rule.expected or rule.check_name}{threshold}"


def _actual(rule: RuleResult) -> str:
    total = rule.pass_count + rule.fail_count
    if rule.actual is not None and (rule.check_name != "layout" or rule.rule_id == UNDECLARED_COLUMNS_RULE):
        return rule.actual
    if not total:
        return "no rows"
    return failures(rule.pass_count, rule.fail_count) if rule.fail_count else f"all {total:,} pass"


def _verdict(rule: RuleResult) -> Text:
    if rule.verdict == "F":
        return Text("FAIL, blocks", "bold red") if rule.blocking else Text("fail", "yellow")
    return Text("pass", "green") if rule.verdict == "P" else Text("overridden", "cyan")


def _print_evidence(batch: Batch) -> None:
    for rule in batch.rules:
        if rule.failing_rows:
            rows = _table("Row", "Value")
            for failing in rule.failing_rows:
                rows.add_row(_cell(failing.row, limit=60), _value(failing.value))
            say()
            say(f"Rule {rule.rule_id} ({rule.rule_name}) fails on {_some(len(rule.failing_rows), rule.fail_count)}:")
            console().print(Padding.indent(rows, 2))
    if batch.rejected_records:
        records = _table("Line", "Reason", "Record")
        for record in batch.rejected_records:
            records.add_row(str(record.line), _cell(record.reason), _cell(record.text, limit=100))
        say()
        say(f"Rejected, {_some(len(batch.rejected_records), batch.rows.rejected)}:")
        console().print(Padding.indent(records, 2))


def _value(value: str | None) -> Text | str:
    if value is None:
        return Text("NULL", "dim")
    return _cell(example(value if value.strip() == value != "" else repr(value), 100))


def _some(shown: int, total: int) -> str:
    return counted(total, "row") + (f", the first {shown}" if shown < total else "")


def _print_overrides(batch: Batch) -> None:
    if batch.overrides:
        say()
    for override in batch.overrides:
        until = f", until {override.expires_at}" if override.expires_at not in (None, override.at) else ""
        term = f", which expired at {override.expires_at}" if override._has_expired else until
        done = "accepted as the new normal" if override._is_new_normal else "overridden"
        done += ", with its failing rows in quarantine," if override.quarantine else ""
        people = " and ".join(filter(None, [override.approved_by, override.by]))
        say(f"Rule {override.rule_id} was {done} by {people} at {override.at}{term}: {override.reason}")


def _print_actions(batch: Batch) -> None:
    if not batch.overrides and any(each.awaiting or each.action in ("REPAIR", "WITHDRAW") for each in batch.actions):
        say()
    for action in batch.actions:
        if action.awaiting:
            say(request(action), "bold")
        elif action.done and action.action in ("REPAIR", "WITHDRAW"):
            done = "A repair was given" if action.action == "REPAIR" else "It was withdrawn"
            say(f"{done} by {action.by} at {action.at}: {action.reason}")


def _print_next_steps(batch: Batch) -> None:
    if batch._next_steps.for_people:
        say()
    for heading, commands in batch._next_steps.for_people.items():
        say(heading)
        for command in commands:
            say(f"  {command}", "bold")


def _print_waiting_and_errors(outcome: Outcome) -> None:
    if outcome.batches and outcome.waiting:
        say()
    for waiting in outcome.waiting:
        label = "Missing" if waiting.due_at else "Waiting"
        say(f"{label}: {waiting.file_name} (feed {waiting.feed_name}): {waiting.reason}.")
    for path in outcome.unmatched[:_MOST_UNMATCHED_LISTED]:
        say(f"Matches no feed: {path}")
    if unlisted := outcome.unmatched[_MOST_UNMATCHED_LISTED:]:
        say(f"And {len(unlisted):,} more, which --json lists.")
    print_errors(*outcome.errors)
