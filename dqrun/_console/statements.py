"""What a decision will do, and to how many rows, in words for the person who is about to make it."""

from dataclasses import dataclass

from dqrun._checking.next_steps import is_row_rule
from dqrun._ledger.records import BatchRecord, Record
from dqrun._outcome import Batch
from dqrun._wording import counted

_TAKES_TWO = "It takes two people: nothing changes until a second one approves."


@dataclass(frozen=True)
class Facts:
    """A batch that `overwrites` replaced or merged. `repaired` and `discarded` count the rows that it left out.

    `others` are the rest of its set, to which the same will happen.
    """

    record: BatchRecord
    batch: Batch
    summaries: list[Record]
    overwrites: bool
    repaired: int
    discarded: int
    others: tuple["Facts", ...] = ()

    @property
    def failed(self) -> list[Record]:
        return [each for each in self.summaries if each["current_verdict"] == "F"]

    @property
    def blocking(self) -> list[Record]:
        return [each for each in self.summaries if each["is_blocking"]]

    @property
    def open_rows(self) -> int:
        record = self.record
        if record.kind != "FEED" or record.state != "PUBLISHED" or record.parent_batch_id:
            return 0
        return record.rows_quarantined + record.rows_rejected - self.repaired - self.discarded


def override(facts: Facts, rules: list[Record], is_second: bool = False) -> list[str]:
    return ["The failure is accepted, and no row is changed.", *_going_on(facts, rules, []), *_who(rules, is_second)]


def set_aside(facts: Facts, rules: list[Record], is_second: bool = False) -> list[str]:
    later = "Rows in quarantine can be corrected and published later."
    return [*_going_on(facts, rules, rules), *[later] * (facts.record.kind == "FEED"), *_who(rules, is_second)]


def accept(facts: Facts, rules: list[Record], is_second: bool = False) -> list[str]:
    going_on = _going_on(facts, rules, []) if facts.batch.is_held else ["No row changes."]
    return ["What was found counts as usual, also for later batches.", *going_on, *_who(rules, is_second)]


def resume(facts: Facts) -> list[str]:
    if facts.record.state in ("PUBLISHED", "WITHDRAWN"):
        return ["Its last steps are finished, such as writing its validated file."]
    return _going_on(facts, [], [])


def abandon(facts: Facts) -> list[str]:
    kept = "Its results and its archived file stay." if facts.record.file_name else "Its results stay."
    lost = [
        f"{counted(each.record.rows_received, 'row')} will not be published to {each.record.table_name}."
        for each in (facts, *facts.others)
    ]
    return [*lost, f"The batch is given up, and cannot be resumed. {kept}"]


def withdraw(facts: Facts, is_second: bool = False) -> list[str]:
    def leaving(each: Facts) -> str:
        rows = counted(each.record.rows_published + each.repaired, "row")
        repairs = f", {each.repaired:,} of them repaired," if each.repaired else ""
        restored = " The rows that they overwrote come back." if each.overwrites else ""
        return f"{rows}{repairs} will leave {each.record.table_name}.{restored}"

    return [
        *map(leaving, (facts, *facts.others)),
        "Whatever has read them already needs a new build. To publish them again, the file must be delivered again.",
        *([] if is_second else second_person(facts)),
    ]


def second_person(facts: Facts) -> list[str]:
    """A repair or a withdrawal takes as many people as the strictest rule. One deployed since may ask for two too."""
    policies = {rule.get("override_policy_code") for each in (facts, *facts.others) for rule in each.summaries}
    return [_TAKES_TWO] if policies & {"TWO", "NEVER"} else []


def corrections(table: str, taken: int, discarded: int, left: int) -> list[str]:
    lines = {
        f"{counted(taken, 'row')} will be checked again. Those that pass are published to {table}, "
        "and the others stay in quarantine.": taken,
        f"{counted(discarded, 'row')} will be discarded, and never published.": discarded,
        f"{counted(left, 'row')} will stay in quarantine, untouched.": left,
    }
    return [line for line, count in lines.items() if count]


def approval(facts: Facts, code: str, rules: list[Record]) -> list[str]:
    if code in ("REPAIR", "WITHDRAW"):
        return withdraw(facts, is_second=True) if code == "WITHDRAW" else []
    return {"OVERRIDE": override, "SET_ASIDE": set_aside, "ACCEPT": accept}[code](facts, rules, is_second=True)


def excuse(feed: str) -> list[str]:
    return [f"No file of {feed} is owed for these times, so they stop being shown as missing. No row changes."]


def _going_on(facts: Facts, decided: list[Record], setting_aside: list[Record]) -> list[str]:
    members = (facts, *facts.others)
    if holding := [rule["rule_name"] for each in members for rule in each.blocking if rule not in decided]:
        return [f"No row is published yet. The batch stays held by: {', '.join(holding)}."]
    again = "Its tables are then checked against each other again, which may hold them or set more rows aside."
    is_judged_again = bool(facts.others and setting_aside)
    return [_outcome(each, decided, setting_aside) for each in members] + [again] * is_judged_again


def _outcome(facts: Facts, decided: list[Record], setting_aside: list[Record]) -> str:
    record, staged = facts.record, facts.record.rows_staged
    if record.state != "HELD_POST_STAGE":
        rows = counted(staged, "row") if staged else "rows"
        return f"The file goes on. Its {rows} will be published to {record.table_name} if no other rule holds them."
    earlier = {each.rule_id for each in facts.batch.overrides if each.quarantine}
    earlier -= {each["rule_id"] for each in decided if each["batch_id"] == record.batch_id}
    counts = [
        each["fail_count"]
        for each in facts.summaries
        if is_row_rule(each)
        and (each in setting_aside or each["rule_id"] in earlier or each["rule_type_code"] == "DROP")
    ]
    # One row may fail several rules.
    least, most = max(counts, default=0), min(sum(counts), staged)
    outcome = f"{_between(staged - most, staged - least)} will be published to {record.table_name}"
    outcome += f", and {_between(least, most)} will go to quarantine." if most else "."
    if record.kind == "GATE":
        term = "An override made here lasts one day."
        return f"{term} If the next dbt build comes in time and fails in the same way, {outcome}"
    return outcome


def _between(least: int, most: int) -> str:
    return counted(most, "row") if least == most else f"{least:,} to {most:,} rows"


def _who(rules: list[Record], is_second: bool) -> list[str]:
    lines = [
        f"Only these may decide on “{each['rule_name']}”: {each['approvers'].replace('|', ', ')}."
        for each in rules
        if each.get("approvers")
    ]
    takes_two = not is_second and any(each.get("override_policy_code") == "TWO" for each in rules)
    return [_TAKES_TWO] * takes_two + lines
