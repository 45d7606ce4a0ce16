"""What the terminal, notices, JUnit and the report all say alike."""

import re
from datetime import datetime

from dqrun._outcome import Action, RowCounts, RuleChange

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# The columns of a failing value are written a|b, or by an expression as a=1, b=2.
_NEXT_COLUMN = re.compile(r", (?=[^=,]{1,64}=)")
_MOST_COLUMNS = 20
_LEAST_ROOM = 40


def escaped(text: str, characters: re.Pattern[str] = _UNPRINTABLE) -> str:
    return characters.sub(lambda found: ascii(found[0])[1:-1], text)


def example(value: str, limit: int) -> str:
    """A failing value, cut to about a length. Any of its columns may be at fault, so each keeps its start and its end.

    macros/ledger/wording.sql does the same for dbt's log.
    """
    if len(value) <= limit:
        return value
    separator, parts = ", ", _NEXT_COLUMN.split(value)
    if len(parts) == 1:
        separator, parts = "|", value.split("|")
    if len(parts) > _MOST_COLUMNS:
        parts = [value]
    room = max(_LEAST_ROOM, limit // len(parts))
    end = room // 3
    return separator.join(part if len(part) <= room else f"{part[: room - end - 3]}...{part[-end:]}" for part in parts)


def names_in(listed: str | None) -> set[str]:
    """Those of a cell such as `data_name` or `owner`, as they are compared."""
    return {plain_name(name) for name in (listed or "").split("|")} - {""}


def plain_name(name: str) -> str:
    return " ".join(name.lower().split())


def storable(text: str) -> str:
    """No warehouse stores NUL, or bytes of a path or a command line that were not text."""
    return text.replace("\0", "").encode(errors="replace").decode()


def iso(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds") + "Z"


def counted(count: int, noun: str, plural_ending: str = "s") -> str:
    return f"{count:,} {noun}{'' if count == 1 else plural_ending}"


def row_counts(rows: RowCounts) -> str:
    counts = [f"{count:,} {what}" for what, count in vars(rows).items() if count or what == "received"]
    return f"Rows: {', '.join(counts)}."


def failures(passed: int, failed: int) -> str:
    return f"{failed:,} of {passed + failed:,} fail"


def changed_cell(column: str, before: str | None, after: str | None) -> str:
    return f"{column} from {before or 'blank'} to {after or 'blank'}"


def changed_rule(change: RuleChange) -> str:
    row = f"Rule {change.rule_id or 'without an id'}" + (f" for {change.data_source}" if change.data_source else "")
    if change.change_type == "CHANGED":
        return f"{row}: {changed_cell(change.column_name, change.value_before, change.value_after)}"
    return f"{row}{f' at {change.step}' if change.step else ''}: {change.change_type.lower()}"


def deed(action: str, rule_id: int | None) -> str:
    """What a steward's action does, to follow "asked to"."""
    return {
        "OVERRIDE": f"override rule {rule_id}",
        "SET_ASIDE": f"put the rows that fail rule {rule_id} in quarantine",
        "ACCEPT": f"accept what rule {rule_id} found as the new normal",
        "REPAIR": "repair rows of the batch",
        "WITHDRAW": "withdraw the batch",
    }[action]


def request(action: Action) -> str:
    same = ", with the very same file" if action.action == "REPAIR" else ""
    return (
        f"A second person must give the same command{same}. {action.by} asked at {action.at} to "
        f"{deed(action.action, action.rule_id)}: {action.reason}"
    )
