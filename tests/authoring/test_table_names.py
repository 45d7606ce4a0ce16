"""`table_name` picks among a data source's tables, and a run says what it left out."""

import pytest
from gates.gating import failure, gate, states
from support.project import rule

LEFT_OUT = "select table_name, rules_left_out, left_out_reason from main_dq.data_quality_batch order by 1"


def feeds(project, *names):
    for name in names:
        project.write(f"landing/{name}.csv", "id\n1\n")
    layout = {"data_source": "test", "columns": {"id": "integer"}}
    project.settings(feeds={name: layout | {"files": f"landing/{name}.csv"} for name in names})


def test_each_table_gets_its_own_rules_and_those_for_all(duckdb_project):
    project = duckdb_project
    feeds(project, "north", "south")
    project.rules(
        rule("new_file", step="PRE_STAGE", table_name="only a label here"),
        rule("not_null", "id"),
        rule("unique", "id", table_name="NORTH"),
        rule("between", "id", min=1, table_name="south"),
        rule("between", "id", max=1, table_name="south"),
        rule("nonsense", status="I"),
    )
    batches = project.dqrun("run", "--json").json["batches"]
    assert [[each["rule_id"] for each in batch["rules"]] for batch in batches] == [[1, 2, 3], [1, 2, 4, 5]]
    assert project.sql(LEFT_OUT) == [("north", 2, "2 for another table"), ("south", 1, "1 for another table")]

    checked = project.dqrun("check", "test", "north")
    assert checked.status == 0
    assert "2 for another table; 1 at PRE_STAGE" in checked.out


def test_a_name_that_matches_nothing_is_an_error_among_several_tables_and_a_label_for_one(duckdb_project):
    project = duckdb_project
    feeds(project, "north", "south")
    project.rules(rule("not_null", "id"), rule("unique", "id", table_name="nroth"))
    refused = project.dqrun("run")
    assert refused.status == 2
    assert 'line 3: Rule 2 (rule 2), table_name: data source test has no table "nroth"' in refused.text
    assert (project.path / "landing/north.csv").exists()

    feeds(project, "north")
    assert project.dqrun("run", "--json").counts == {1: ("P", 1, 0), 2: ("P", 1, 0)}


def test_a_table_whose_rules_are_all_left_out_does_not_pass(duckdb_project):
    feeds(duckdb_project, "north", "south")
    duckdb_project.rules(rule("not_null", "id", table_name="north"))
    refused = duckdb_project.dqrun("run", "south")
    assert refused.status == 2
    assert "no active rule for south (left out: 1 for another table)" in refused.text


@pytest.mark.slow
def test_what_has_run_before_does_not_change_which_rules_apply(duckdb_project):
    project = duckdb_project
    project.table("stg_invoice", "id integer", [(1,), (None,)])
    project.rules(rule("not_null", "id", table_name="stg_invoice"), rule("row_count", min=1))
    gate(project, "invoice", "'test'", "select * from main.stg_invoice")
    assert project.dqrun("check", "test", "stg_invoice").status == 1
    assert "the rule runs on invoice" in project.dqrun("lint").out
    assert "Rule 1 failed" in failure(project.dbt("run", "--select", "invoice"), "invoice")

    project.edit("seeds/data_quality_rule.csv", "stg_invoice", "invoice")
    (project.path / "models/invoice.sql").rename(project.path / "models/renamed.sql")
    assert "Rule 1 failed" in failure(project.dbt("build", "--select", "+renamed"), "renamed")


@pytest.mark.slow
def test_a_gate_leaves_out_the_rules_of_a_feed_that_is_declared_to_dbt(duckdb_project):
    project = duckdb_project
    feeds(project, "north")
    project.rules(rule("between", "id", max=1, table_name="north"), rule("not_null", "id"))
    gate(project, "doubled", "'test'", "select 2 as id")
    undeclared = project.dqrun("lint")
    assert (undeclared.status, 'dq_tables: {"test": ["north"]}' in undeclared.out) == (2, True)

    declared = ("--vars", 'dq_tables: {"test": ["north"]}')
    assert project.dqrun("lint", *declared).out == "No faults.\n"
    assert project.dbt("build", "--select", "+doubled", *declared).status == 0
    assert states(project, "doubled") == ["PUBLISHED"]
    assert project.sql(LEFT_OUT) == [("doubled", 1, "1 for another table")]
