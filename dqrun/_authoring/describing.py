"""A prepared rule for people: what it asks, and what follows when it is not met."""

import re

from dqrun._ledger.records import PreparedRule
from dqrun._outcome import RuleDescription

_OPPOSITES = {"EQ": "NE", "NE": "EQ", "GE": "LT", "GT": "LE", "LE": "GT", "LT": "GE"}
_COMPARISONS = {
    "EQ": "exactly",
    "NE": "anything but",
    "GE": "at least",
    "GT": "more than",
    "LE": "at most",
    "LT": "fewer than",
}


def describe(rule: PreparedRule, is_sound: bool, is_check: bool) -> RuleDescription:
    return RuleDescription(
        rule_id=rule.id,
        rule_name=rule.cells["rule_name"],
        rule_type=rule.rule_type_code,
        step=rule.step,
        check_name=rule.check_name,
        says=_demand(rule) if is_sound else None,
        consequence=_consequence(rule, is_check) if is_sound else None,
        sql=rule.sql if is_sound else None,
        rule_description=rule.cells.get("rule_description"),
    )


def _demand(rule: PreparedRule) -> str:
    cell = rule.cells.get
    demand = rule.about["says"].format(
        columns=", ".join(items(cell("data_name"))) or ("each row" if rule.about["kind"] == "row" else "the table"),
        expected=rule.expected or cell("check_value") or cell("max_value") or "",
    )
    demand = demand.strip().replace("must be not ", "must not be ", 1)
    if cell("group_by"):
        demand += ", for each " + " and ".join(items(cell("group_by")))
    if cell("row_filter"):
        demand += f", where {cell('row_filter')}"
    if (cell("rule_scope_code") or "").upper() == "TABLE":
        demand += ", in the whole table"
    if rule.check_name not in ("not_null", "dbt_test") and (rule.about["kind"] == "row" or cell("null_policy")):
        demand += "; a NULL fails" if rule.null_policy == "FAIL" else "; a NULL passes"
    return demand


def _consequence(rule: PreparedRule, is_check: bool) -> str:
    if rule.check_name == "dbt_test":
        return "holds the batch where dbt would fail it" if rule.is_gating else "only warns"
    fails_at = rule.operator if rule.verdict_if_true == "F" else _OPPOSITES[rule.operator]
    percent = f"{float(rule.threshold_pass_percent):.9f}".rstrip("0").rstrip(".")
    is_strict = fails_at in ("LT", "NE") and percent == "100"
    condition = "on any failure" if is_strict else f"when {_COMPARISONS[fails_at]} {percent}% pass"
    stops = f"{'fails the check' if is_check else 'holds the batch'} {condition}"
    drops = rule.rule_type_code == "DROP"
    if drops and not is_check:
        return "sends failing rows to quarantine" + (f", and {stops}" if rule.is_gating else "")
    if rule.is_gating:
        return stops
    return "only records failing rows" if drops else f"only records, and is marked as failed {condition}"


def items(listed: str | None) -> list[str]:
    return [item.strip().replace("\\|", "|") for item in re.split(r"(?<!\\)\|", listed or "") if item.strip()]
