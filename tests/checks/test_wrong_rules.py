"""A rule that cannot be judged is an error that names it and its cell, and records nothing."""

import pytest
from checks.judged import check, failing_ids, refused, stored
from support.project import rule

COLUMNS = "id integer, name text, due date, amount decimal(10,2)"
OWN_CHECKS = """
{% macro dq_check_multiple_of(column, rule) %}
    {{ column }} % {{ dqrun.value(rule, 'check_value') }} = 0 -- ends in a comment
{% endmacro %}
{% macro dq_check_starts_with(column, rule) %}
    substr({{ column }}, 1, {{ rule.check_value | length }}) = {{ dqrun.literal(rule.check_value) }}
{% endmacro %}
{% macro dq_check_broken(column, rule) %}no_such_function({{ column }}){% endmacro %}
{% macro dq_check_silent(column, rule) %}{% endmacro %}
"""
WRONG = [
    (rule("matches", "name", value="(a"), "check_value", "never closed"),
    (rule("matches", "name", value="[z-a]"), "check_value", "backwards"),
    (rule("matches", "name", value="*a"), "check_value", "nothing to repeat"),
    (rule("matches", "name", value="a(?=b)"), "check_value", "look-around"),
    (rule("matches", "name", value=r"\bword"), "check_value", "every warehouse"),
    (rule("matches", "name", value="(a{200}){200}"), "check_value", "1,000"),
    (rule("matches", "name"), "check_value", "blank"),
    (rule("between", "id", min=10, max=9), "min_value", "above max_value"),
    (rule("between", "id", min="1.5"), "min_value", "whole number"),
    (rule("between", "amount", max="1,000"), "max_value", "thousands"),
    (rule("between", "due", max="2023-02-29"), "max_value", "real date"),
    (rule("between", "id"), "min_value", "no bound"),
    (rule("between", "id", min="control.Low"), "min_value", "no control record"),
    (rule("between", "nmae", min=1), "data_name", "no column"),
    (rule("not_null", "name", max=3), "max_value", "does not take"),
    (rule("not_null", "name", group_by="id"), "group_by", "does not take"),
    (rule("not_null", "name", row_filter="nmae = 1"), "row_filter", "does not run"),
    (rule("length", "name", value=3, min=1), "check_value", "not both"),
    (rule("in_set", "id", value="1|x"), "check_value", '"x"'),
    (rule("format", "name", value="iban"), "check_value", "email"),
    (rule("is_date", "name", value="YYYY-MM-DD"), "check_value", "%d/%m/%Y"),
    (rule("unique", "name", value="keep_last"), "check_value", "keep_first"),
    (rule("fuzzy_unique", "name", max=-1), "max_value", "negative"),
    (rule("references", "id", value="main.gone.id"), "check_value", "no relation"),
    (rule("references", "id|name", value="id"), "check_value", "as many columns"),
    (rule("zscore", "name", max=3), "data_name", "needs a number"),
    (rule("zscore", "id", max=3, value="main.history", group_by="due"), "group_by", "same type"),
    (rule("expression", value="id + 1"), "check_value", "true or false"),
    (rule("expression", value="id > 0) or (true"), "check_value", "parenthesis"),
    (rule("expression", value="sum(id) > 0"), "check_value", "does not run"),
    (rule("aggregate", value="id > 0"), "check_value", "does not run"),
    (rule("sum", "amount"), "check_value", "nothing to compare"),
    (rule("sum", "amount", min=0, type="DROP"), "rule_type_code", "cannot DROP"),
    (rule("freshness", "due", max="36"), "max_value", "36h"),
    (rule("row_count_change", max=20, value="last_week"), "check_value", "previous_day"),
    (rule("multiple_of", "id", value="two"), "check_value", "whole number"),
    (rule("broken", "id"), "check_name", "does not run"),
    (rule("silent", "id"), "check_name", "gave no SQL"),
]


def test_every_wrong_argument_is_named_in_one_run(project):
    project.table("t", COLUMNS, [])
    project.table("history", "id integer, due timestamp", [])
    project.write("macros/own_checks.sql", OWN_CHECKS)
    undeclared = ("check_name", "plain dbt") if project.dbt_program else ("check_value", "dqrun.yml")
    wrong = [*WRONG, (rule("script", value="undeclared"), *undeclared)]
    project.rules(*(cells for cells, _, _ in wrong))
    lines = refused(project).splitlines()

    unnamed = [
        (cells, [line for line in lines if f"Rule {number} (" in line])
        for number, (cells, cell, words) in enumerate(wrong, 1)
        if not any(f"Rule {number} (rule {number}), {cell}: " in line and words in line for line in lines)
    ]
    assert not unnamed
    assert project.sql("select count(*) from main_dq.dqrun_ledger_summary") == [(0,)]


def test_bounds_of_a_type_that_only_the_warehouse_knows(postgres_project):
    project = postgres_project
    project.table("t", "id integer, opens time", [(1, "08:00"), (2, "10:30")])
    project.rules(rule("between", "opens", min="9:00"))
    assert failing_ids(project, check(project, "--key", "id")) == {1: [1]}
    project.rules(rule("between", "opens", min="9:00", max="teatime"))
    assert "Rule 1 (rule 1), max_value: " in project.dqrun("check", "test", "main.t").text


def test_own_checks(project):
    project.table("t", "id integer, name text", [(2, "it's \\ ok"), (3, "its"), (4, None)])
    project.write("macros/own_checks.sql", OWN_CHECKS)
    project.rules(
        rule("multiple_of", "id", value=2),
        rule("Starts_With", "name", value="it's \\"),
        rule("starts_with", "name", value="it", null_policy="FAIL", row_filter="id > 2"),
    )
    result = check(project, "--key", "id")
    assert failing_ids(project, result) == {1: [3], 2: [3], 3: [4]}
    assert result.counts[3] == ("F", 1, 1)
    assert stored(project, result)[2] == [("3", "its", "F")]


def test_a_rule_whose_sql_fails_on_one_row_is_named(project):
    project.table("t", "id integer, name text", [(1, "1"), (2, "two")])
    good = rule("not_null", "id")
    # Spark's cast gives NULL.
    failing = "assert_true(name = '1', name) is null" if project.engine == "spark" else "cast(name as integer) > 0"
    project.rules(good, good, rule("expression", value=failing), good, rule("row_count", min=1))
    result = project.dqrun("check", "test", "main.t")
    assert result.status == 2
    assert "Rule 3 (rule 3) does not run on this data" in result.text
    assert "two" in result.text
    assert project.sql("select count(*) from main_dq.data_quality_rule_summary") == [(0,)]


def test_fuzzy_unique_refuses_what_is_past_its_limits(duckdb_project):
    project = duckdb_project
    project.table("t", "id integer, name text", [*((number, "a") for number in range(2001)), (-1, "c" * 256)])
    project.rules(
        rule("fuzzy_unique", "name", max=1, row_filter="id >= 0"), rule("fuzzy_unique", "name", max=1, group_by="id")
    )
    result = project.dqrun("check", "test", "main.t")
    assert result.status == 2
    assert "Rule 1 (rule 1), group_by: a block has more than 2000 rows" in result.text
    assert "Rule 2 (rule 2), data_name: a value is longer than 255" in result.text


@pytest.mark.not_on("spark", reason="It is about finding macros, in which the engine plays no part.")
def test_own_checks_beside_the_built_in_ones(project):
    project.table("t", "id integer, name text", [(1, "a"), (2, "a"), (3, "-"), (4, "-"), (5, "b")])
    project.write(
        "macros/own_checks.sql",
        "{% macro dq_check_not_blank(column, rule) %}{{ column }} <> '-'{% endmacro %}"
        "{% macro dq_check_once(column, rule) %}name = '-' or {{ dqrun.dq_check_unique(column, rule) }}{% endmacro %}",
    )
    project.rules(rule("not_blank", "name", name="a */ b\n${c}; 100% 'd"), rule("once", "name"))
    assert failing_ids(project, check(project, "--key", "id")) == {1: [3, 4], 2: [1, 2]}
