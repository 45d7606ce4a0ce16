"""Stored overrides hold fingerprints, so every release and every dbt must give the ones that 0.1.0 gave."""

from checks.judged import check
from support.project import rule

ROWS = "select * from (values (1, 'ä', 1.5), (1, 'b', null), (3, '😀', -2.0)) as t (id, name, amount)"
OWN_CHECK = "{% macro dq_check_above(column, rule) %}amount > {{ dqrun.value(rule, 'min_value') }}{% endmacro %}"
# How each fingerprint begins. The last of a rule is the one that 0.1.0 stored.
RULES = [
    (rule("in_set", "name", value='ä|日本|😀|"\\', threshold="99.5"), "6eac735db1 5f5e53b8a1"),
    (rule("unique", "id", row_filter="name <> 'ß'"), "b69c4036ca 1c6d771b03"),
    (rule("expression", "amount", value="amount > 0"), "7192b1b034 22767b1703"),
    (rule("above", "id", min=0), "d922969064 1459a72748"),
    (rule("sum", "amount", min=0, group_by="name"), "3d265357e2"),
    (rule("aggregate", value="count(*) = 1"), "345d0f60b4"),  # Not 0.1.0's, which was alike for any data.
    (rule("row_count_change", max="20%"), "a6f5d36f7f"),
]


def test_fingerprints_are_those_of_the_first_release(duckdb_project):
    project = duckdb_project
    project.write("macros/own_check.sql", OWN_CHECK)
    project.write("models/gated.sql", "{{ dqrun.gate('test', key='id') }}\n" + ROWS)
    project.rules(*(cells for cells, _ in RULES))

    built = project.dbt("build", "--select", "+gated")

    stored = project.sql("select fingerprint from main_dq.dqrun_ledger_summary order by rule_id")
    assert [" ".join(each[:10] for each in text.split()) for (text,) in stored] == [p for _, p in RULES], built.text


def test_the_runner_and_dbt_give_the_same_fingerprints(duckdb_project):
    project = duckdb_project
    project.table("t", "name text", [("ä",), ("b",)])
    project.rules(*(rule("in_set", "name", value="ä|😀|\x7f", threshold=each) for each in ("0.00001", "0.000000012")))
    project.dqrun("check", "test", "main.t")
    check(project)
    counts = "select count(*), count(distinct fingerprint) from main_dq.dqrun_ledger_summary group by rule_id"
    assert project.sql(counts) == [(2, 1), (2, 1)]
