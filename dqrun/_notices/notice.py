"""What a notice says. It is plain text, so nothing in the data can become markup."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dqrun._config.destinations import EventName
from dqrun._outcome import Batch, RuleResult

SAMPLE_VALUES = 3
_MOST_RULES = 10
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Any other reason may quote the data.
_REASON_WITHOUT_VALUES = re.compile(r"Rules? [\d, ]+ failed\.|None of the \d+ rows received would be [a-z :]+\.")


@dataclass(frozen=True)
class Notice:
    event: EventName
    title: str
    body: str


@dataclass(frozen=True)
class Event:
    """A batch's `state` and `progress` at some moment. An override has the state OVERRIDE."""

    state: str
    progress: str | None
    reason: str | None
    by: str
    at: str


@dataclass(frozen=True)
class Story:
    """A batch as it stands now, and what else there is to say of it."""

    batch: Batch
    target: str
    show_command: str
    is_empty: bool
    null_columns: list[str]


def batch_notice(event: Event, story: Story, values: bool) -> Notice | None:
    """None for a PRE_STAGE step that had no rules."""
    batch = story.batch
    step = _step_of(event)
    rules = [rule for rule in batch.rules if step in (None, rule.step)]
    if event.state == "RUNNING" and step == "PRE_STAGE" and not rules:
        return None
    failed = sorted((rule for rule in rules if rule.verdict != "P"), key=lambda rule: not rule.blocking)
    oddities = [] if step == "PRE_STAGE" else _oddities(story)
    name, headline = _headline(event, batch, step, bool(oddities) or any(rule.verdict == "F" for rule in failed))

    counts = [f"{count:,} {what}" for what, count in vars(batch.rows).items() if count or what == "received"]
    summary = [f"Batch {batch.batch_id}, target {story.target}, {event.at}. It is now {batch.state}."]
    summary += [f"Rows: {', '.join(counts)}.", *_why(event, batch, values), *oddities]
    findings = [line for rule in failed[:_MOST_RULES] for line in _failed_rule(rule, values)]
    if len(failed) > _MOST_RULES:
        findings.append(f"{len(failed) - _MOST_RULES} more rules failed.")
    if rules:
        findings.append(f"{len(rules) - len(failed)} of {len(rules)} {step + ' ' if step else ''}rules passed.")
    if values and step != "POST_STAGE":
        findings += [f"Rejected, line {each.line}: {_short(each.reason, 200)}" for each in batch.rejected_records]
    # What holds the batch after a step that passed has a notice of its own, with the commands for it.
    next_commands = [] if event.state == "RUNNING" else batch.next_commands
    commands = ["Next:", *(f"  {command}" for command in [story.show_command, *next_commands[:-1]])]
    for command in next_commands[-1:]:
        commands += ["Or give it up:", f"  {command}"] if command.startswith("dqrun abandon") else [f"  {command}"]
    title = f"{batch.data_source}: {_short(batch.file_name or batch.table_name)} {headline}"
    return _notice(name, title, summary, findings, commands)


def problem_notice(
    event: EventName, title: str, message: str, command: str, target: str | None, values: bool
) -> Notice:
    """Of a fault that made no batch. An overdue file's message has only names in it."""
    told = _lines(message) if values or event == "overdue" else ["The error is left out, as it may quote values."]
    return _notice(
        event, title, [f"Target {target}."] if target else [], told, ["Next, once it is put right:", f"  {command}"]
    )


def _step_of(event: Event) -> str | None:
    """The step whose results the event announces. None when it is about the whole batch."""
    if event.state.startswith("HELD_"):
        return event.state.removeprefix("HELD_")
    if event.state == "RUNNING":
        return "PRE_STAGE" if event.progress == "READ" else "POST_STAGE"
    return None


def _headline(event: Event, batch: Batch, step: str | None, has_warnings: bool) -> tuple[EventName, str]:
    fixed: dict[str, tuple[EventName, str]] = {
        "HELD_PRE_STAGE": ("held", "is held at PRE_STAGE"),
        "HELD_POST_STAGE": ("held", "is held at POST_STAGE"),
        "FAILED": ("held", "failed its check"),
        "OVERRIDE": ("override", "has an override"),
        "PUBLISHED": ("resumed", "was resumed and is published"),
        "ABANDONED": ("abandon", "was abandoned"),
        "SUPERSEDED": ("superseded", "was superseded, and is not published"),
        "ERROR": ("error", "ended in an error"),
    }
    if event.state in fixed:
        return fixed[event.state]
    passed = "is published" if step == "POST_STAGE" and batch.state == "PUBLISHED" else f"passed {step or 'its check'}"
    return ("warning", f"{passed}, with warnings") if has_warnings else ("passed", passed)


def _why(event: Event, batch: Batch, values: bool) -> list[str]:
    reason = event.reason or ""
    if event.state in ("OVERRIDE", "ABANDONED"):
        ids = [str(each.rule_id) for each in batch.overrides if (each.at, each.reason) == (event.at, reason)]
        deed = "abandoned it" if event.state == "ABANDONED" else f"overrode rule {', '.join(ids)}"
        return [f"{_short(event.by)} {deed}" + (f": {_short(reason, 500)}" if values else ".")]
    if values or not reason or event.state in ("SUPERSEDED", "PUBLISHED") or _REASON_WITHOUT_VALUES.fullmatch(reason):
        return _lines(reason)
    return ["The reason is left out, as it may quote values."]


def _oddities(story: Story) -> list[str]:
    if story.is_empty:
        return ["The table is empty."]
    return [f"NULL in every row: {_short(', '.join(story.null_columns), 300)}."] if story.null_columns else []


def _failed_rule(rule: RuleResult, values: bool) -> Iterator[str]:
    effect = "overridden" if rule.verdict == "O" else "blocks" if rule.blocking else rule.rule_type.lower()
    total = rule.pass_count + rule.fail_count
    yield f"Rule {rule.rule_id}, {_short(rule.rule_name)} ({effect}): {rule.fail_count:,} of {total:,} fail."
    if not values:
        return
    measures = {"Expected": rule.expected, "Actual": rule.actual}
    yield from (f"  {label}: {_short(text, 200)}" for label, text in measures.items() if text is not None)
    for failing in rule.failing_rows:
        value = "NULL" if failing.value is None else f'"{_short(failing.value)}"'
        yield f"  {'Row ' + _short(failing.row) if failing.row else 'Value'}: {value}"


def _short(text: str, limit: int = 80) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _lines(text: str) -> list[str]:
    return _short(text, 2000).splitlines()


def _notice(event: EventName, title: str, *paragraphs: list[str]) -> Notice:
    """A line break in a value or a name must not start a mail header, or a line that passes for a command."""

    def printable(line: str) -> str:
        return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], line)

    return Notice(event, printable(title), "\n\n".join("\n".join(map(printable, each)) for each in paragraphs if each))
