"""What a gate sends. The counts are those of docs/warehouses.md; the other warehouses have tests of their own."""

import re

import pytest
from gates.gating import gate, rows
from support.project import rule

pytestmark = [
    pytest.mark.not_on("spark", reason="Its counts depend on the table format."),
    pytest.mark.not_on("dbt2", reason="It logs statements in another way."),
]

RULES = (
    rule("not_null", "code", threshold=50),
    rule("between", "amount", min=0, row_filter="code = 'a'", type="PASSIVE"),
    rule("matches", "code", value="[a-z]"),
)
METERED = "{% macro default__dq_is_metered() %}{{ return(true) }}{% endmacro %}"


def second_build(project):
    """Its statements, with its commits, but without the BEGIN that dbt itself sends."""
    project.rules(*RULES, source="orders")
    project.table("incoming", "id integer, code text, amount integer", [(1, "a", -1), (2, None, -2), (3, "a", 3)])
    gate(project, "orders", "key='id'")
    assert project.dbt("build", "--select", "+orders").status == 0
    built = project.dbt("run", "--select", "orders", "--log-level", "debug")
    assert built.status == 0, built.text
    return re.findall(r"On model\.invoices\.orders: /\*.*?\*/(.*?)\n\d\d:\d\d:\d\d ", built.text, re.DOTALL)


def audit_reads(statements):
    """A probe names the stage too, but is only planned."""
    reads = [sql for sql in statements if re.search(r'(?:dqrun_stage_\w+|__dbt_tmp)" as _dq_rows', sql)]
    return len([sql for sql in reads if "probe" not in sql])


def assert_results(project):
    summaries = "select distinct data_quality_rule_id, pass_count, fail_count from main_dq.data_quality_rule_summary"
    assert sorted(project.sql(summaries)) == [(1, 2, 1), (2, 1, 1), (3, 3, 0)]
    failures = """select distinct data_quality_rule_id, table_row_identifier, data_value
        from main_dq.data_quality_rule_results where table_row_identifier is not null order by 1"""
    assert project.sql(failures) == [(1, "2", None), (2, "1", "-1")]
    assert rows(project, "orders") == [(1, "a", -1), (2, None, -2), (3, "a", 3)]


def test_the_statements_and_reads_of_a_replace(project):
    statements = second_build(project)
    assert (len(statements), audit_reads(statements)) == ({"duckdb": 21, "postgres": 37}[project.engine], 2)
    assert_results(project)


def test_where_reads_are_charged_for_the_audit_makes_one_with_the_same_results(project):
    project.override_dialect(METERED)
    assert audit_reads(second_build(project)) == 1
    assert_results(project)
