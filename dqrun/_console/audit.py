"""The audit trail: every decision and every change of a rule, newest first."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import astuple, dataclass, fields
from datetime import date

import pyarrow as pa

from dqrun._files.formulas import kept_as_text
from dqrun._ledger.ledger import Ledger
from dqrun._wording import changed_cell, iso
from dqrun._workspace import Workspace

PAGE_SIZE = 50
_DECISIONS = {
    "OVERRIDE": "Override",
    "SET_ASIDE": "Rows set aside",
    "ACCEPT": "New normal",
    "RESUME": "Resumed",
    "ABANDON": "Abandoned",
    "REPAIR": "Repair",
    "WITHDRAW": "Withdrawal",
    "EXCUSE": "Missed file excused",
}


@dataclass(frozen=True)
class Entry:
    """`kind` is decisions or rules. `detail` is a person's reason, or what changed."""

    at: str
    kind: str
    what: str
    by: str | None
    login: str | None
    warehouse_user: str | None
    data_source: str | None
    about: str | None
    batch_id: str | None
    rule_id: int | None
    detail: str
    rule_name: str | None = None


def read_trail(workspace: Workspace) -> list[Entry]:
    ledger = workspace.ledger
    entries = [*_rule_changes(ledger), *_decisions(ledger)] if ledger.sql.exists else []
    return sorted(entries, key=lambda entry: entry.at)[::-1]


def chosen(entries: list[Entry], first: date | None, last: date | None, kind: str | None, search: str) -> list[Entry]:
    """Both days are included, in UTC."""
    days, search = (str(first or date.min), str(last or date.max)), search.strip().lower()
    return [
        entry
        for entry in entries
        if days[0] <= entry.at[:10] <= days[1] and kind in (None, "", entry.kind)
        if not search or any(search in str(value).lower() for value in vars(entry).values() if value is not None)
    ]


def as_csv(entries: list[Entry]) -> bytes:
    columns = zip(*(("" if value is None else str(value) for value in astuple(each)) for each in entries), strict=True)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(each.name for each in fields(Entry))
    writer.writerows(zip(*(kept_as_text(pa.array(column)).to_pylist() for column in columns), strict=True))
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel reads other letters wrongly.


def _decisions(ledger: Ledger) -> Iterator[Entry]:
    """Version 0.1.0 recorded an override only in its own table, and with no login."""
    for row in ledger.query(f"""
        select taken.*, coalesce(parent.file_name, opened.file_name, opened.table_name) as about, rule_name from (
            select action_code, is_done, recorded_at, given_name, login_name, warehouse_user, data_source, batch_id,
                rule_id, reason, subject
            from {ledger.table("action")}
            union all
            select 'OVERRIDE', true, overridden_at, overridden_by, login_name, warehouse_user, data_source, batch_id,
                rule_id, reason, fingerprint
            from {ledger.table("override")} where login_name is null
        ) as taken
        left join {ledger.table("batch")} as opened on opened.batch_id = taken.batch_id and opened.event_number = 1
        left join {ledger.table("batch")} as parent
            on parent.batch_id = opened.parent_batch_id and parent.event_number = 1
        left join (
            select batch_id, rule_id, max(rule_name) as rule_name from {ledger.table("summary")}
            where batch_id in (select batch_id from {ledger.table("action")}) group by batch_id, rule_id
        ) as failed on failed.batch_id = taken.batch_id and failed.rule_id = taken.rule_id
        order by taken.recorded_at, taken.rule_id"""):
        what = _DECISIONS.get(row["action_code"], row["action_code"]) + ("" if row["is_done"] else ", first of two")
        who = row["given_name"], row["login_name"], row["warehouse_user"]
        about = row["data_source"], row["about"] or row["subject"], row["batch_id"], row["rule_id"]
        yield Entry(iso(row["recorded_at"]), "decisions", what, *who, *about, row["reason"], row["rule_name"])


def _rule_changes(ledger: Ledger) -> Iterator[Entry]:
    changes = defaultdict(list)
    for cell in ledger.query(f"select * from {ledger.table('rule_change')} order by recorded_at, rule_id, column_name"):
        changes[cell["rule_table"], cell["change_number"], cell["row_key"], cell["recorded_at"]].append(cell)
    for (table, *_), cells in changes.items():
        first = cells[0]
        what = f"{'Assignment' if table.endswith('execute') else 'Rule'} {first['change_type'].lower()}"
        detail = "; ".join(
            changed_cell(_in_words(cell["column_name"]), cell["value_before"], cell["value_after"])
            if cell["change_type"] == "CHANGED"
            else f"{_in_words(cell['column_name'])}: {cell['value_after'] or cell['value_before']}"
            for cell in cells
            if cell["column_name"] not in ("data_quality_rule_id", "data_quality_data_source_code")
        )
        about = first["data_source"], None, None, first["rule_id"]
        yield Entry(iso(first["recorded_at"]), "rules", what, first["user_name"], None, None, *about, detail)


def _in_words(column: str) -> str:
    return column.removeprefix("rule_").removesuffix("_code").replace("_", " ").replace("data name", "column")
