"""What can be decided about a batch or a missed file, and what that would do. The macros have the last word."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from dqrun._checking.next_steps import is_row_rule, rules_to_accept, rules_to_set_aside
from dqrun._checking.outcomes import described
from dqrun._console import statements
from dqrun._console.rows import lists_failures
from dqrun._console.statements import Facts
from dqrun._feeds.schedule import Schedule
from dqrun._ledger.records import BatchRecord, Record
from dqrun._outcome import WaitingFile
from dqrun._report.history import History
from dqrun._wording import counted, deed, failures, names_in
from dqrun._workspace import Workspace


@dataclass(frozen=True)
class Offer:
    """`action` is the ledger's code. It is about `choices`, which are rules or due times, by id.

    `seen` stands for all that the person was shown. One that is `asked_by` someone is the second of two people's.
    """

    name: str
    action: str
    label: str
    statement: list[str]
    choices: dict[str, str] = field(default_factory=dict)
    seen: str = ""
    asked_by: str | None = None
    request: str | None = None
    file: str | None = None
    days: float = 1


@dataclass(frozen=True)
class Case:
    """`row_lists` are the kinds of rows that the batch has. `people` are its owners and approvers."""

    version: str
    offers: list[Offer]
    row_lists: list[str]
    people: list[str]


def read_cases(workspace: Workspace, records: list[BatchRecord], history: History) -> dict[str, Case]:
    if not records:
        return {}
    ledger, summaries = workspace.ledger, defaultdict(list)
    members = ledger.batches_of_sets({record.set_id for record in records if record.set_id})
    everyone = list({record.batch_id: record for record in (*members, *records)}.values())
    current, actions = ledger.summaries(everyone), ledger.actions(everyone)
    for summary in current:
        summaries[summary["batch_id"]].append(summary)
    plans = ledger.plans_of([each for each in everyone if each.kind == "FEED" and each.state == "PUBLISHED"])
    facts = {}
    for record, batch in zip(everyone, described(workspace, everyone, current, actions, 0), strict=True):
        plan, settled = plans.get(record.batch_id), history.settled[record.batch_id]
        overwrites = bool(plan and plan.feed.publish.mode != "append")
        counts = settled.get("repaired", 0), settled.get("discarded", 0)
        facts[record.batch_id] = Facts(record, batch, summaries[record.batch_id], overwrites, *counts)
    cases = {}
    for record in records:
        others = (facts[each.batch_id] for each in members if each.set_id == record.set_id and each != record)
        own = [each for each in actions if each["item_id"] == record.item_id]
        cases[record.batch_id] = _case(replace(facts[record.batch_id], others=tuple(others)), own)
    return cases


def excuses(workspace: Workspace, waiting: list[WaitingFile]) -> dict[str, Offer]:
    """By feed. A choice is a time in the feed's zone, as `excuse` takes it."""
    missed: dict[str, dict[str, str]] = defaultdict(dict)
    for file in waiting:
        if file.due_at and (expect := workspace.settings.feed(file.feed_name).expect):
            schedule, due = Schedule(expect), datetime.fromisoformat(file.due_at).replace(tzinfo=None)
            missed[file.feed_name][f"{schedule.local(due):%Y-%m-%dT%H:%M}"] = schedule.label(due)
    offers = {feed: Offer("excuse", "EXCUSE", "Excuse", statements.excuse(feed), due) for feed, due in missed.items()}
    return {feed: _sealed(offer, feed) for feed, offer in offers.items()}


def _case(facts: Facts, actions: list[Record]) -> Case:
    record = facts.record
    version = f"{record.event_number} {len(actions)} {facts.open_rows}"
    offers = [_sealed(offer, version) for offer in (*_approvals(facts, actions), *_offers(facts))]
    has_failing_rows = any(map(lists_failures, facts.summaries))
    lists = {"open": facts.open_rows, "failing": has_failing_rows, "rejected": record.rows_rejected}
    named = [record.owner, *(each.get(cell) for each in facts.failed for cell in ("owner", "approvers"))]
    people = sorted({name.removeprefix("group:").strip() for listed in named for name in names_in(listed)})
    return Case(version, offers, [kind for kind, has in lists.items() if has], people)


def _offers(facts: Facts) -> Iterator[Offer]:
    """Those of the commands that `show` prints."""
    record, steps = facts.record, facts.batch._next_steps
    blocking = facts.blocking
    if steps.set_aside:
        rules = rules_to_set_aside(record, facts.summaries)
        yield Offer("set_aside", "SET_ASIDE", "Set the rows aside", statements.set_aside(facts, rules), _listed(rules))
    if steps.accept:
        yield Offer("override", "OVERRIDE", "Override", statements.override(facts, blocking), _listed(blocking))
    elif steps.go_on and record.kind == "FEED" and not any(each.blocking for each in facts.others):
        yield Offer("resume", "RESUME", "Resume", statements.resume(facts))
    if steps.new_normal:
        rules = rules_to_accept(facts.summaries)
        yield Offer("accept", "ACCEPT", "Accept as the new normal", statements.accept(facts, rules), _listed(rules))
    if facts.open_rows:
        rules = [each for each in facts.summaries if each["fail_count"] and is_row_rule(each) and each["rule_id"] > 0]
        choices = {str(each["rule_id"]): f"Publish rows that still fail “{each['rule_name']}”" for each in rules}
        label = f"Correct {counted(facts.open_rows, 'row')}"
        yield Offer("repair", "REPAIR", label, statements.second_person(facts), choices)
    if steps.give_up:
        yield Offer("abandon", "ABANDON", "Abandon", statements.abandon(facts))
    if record.kind == "FEED" and record.state == "PUBLISHED":
        yield Offer("withdraw", "WITHDRAW", "Withdraw", statements.withdraw(facts))


def _approvals(facts: Facts, actions: list[Record]) -> Iterator[Offer]:
    """One for each request that awaits a second person. Those about several rules were made in one go."""
    awaited = {each.action for each in facts.batch.actions if each.awaiting}
    requests = defaultdict(list)
    for action in actions:
        if action["is_awaiting"] and action["action_code"] in awaited:
            requests[action["action_code"], action["given_name"], action["recorded_at"]].append(action)
    for (code, name, _), asked in requests.items():
        first = asked[0]
        rules = [each for each in facts.failed if each["rule_id"] in {action["rule_id"] for action in asked}]
        file, *overridden = first["subject"].split() if code == "REPAIR" else [None]
        if not rules and first["rule_id"] is not None:
            continue
        deeds = " and ".join(deed(code, action["rule_id"]) for action in asked)
        yield Offer(
            name=f"approve {first['action_id']}",
            action=code,
            label="Approve",
            statement=statements.approval(facts, code, rules),
            choices=_listed(rules) | {str(rule): f"Publish rows that still fail rule {rule}" for rule in overridden},
            asked_by=name,
            request=f"{name} asks a second person to {deeds}: {first['reason']}",
            file=file,
            days=float(first["days"] or 1),
        )


def _listed(rules: list[Record]) -> dict[str, str]:
    return {
        str(each["rule_id"]): each["rule_name"]
        + (
            f": {failures(each['pass_count'], each['fail_count'])}"
            if each["pass_count"] + each["fail_count"] > 1
            else ""
        )
        for each in rules
    }


def _sealed(offer: Offer, version: str) -> Offer:
    return replace(offer, seen=hashlib.sha256(repr((version, offer)).encode(errors="replace")).hexdigest()[:16])
