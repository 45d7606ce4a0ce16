"""On DuckDB a gate that replaces its table writes the rows once, beside it. Only rows that passed stay there."""

import pytest
from gates.gating import batches, gate, rows, states
from support.project import rule

pytestmark = pytest.mark.not_on("dbt2", reason="It has no transaction around the stage.")


@pytest.mark.slow
def test_rows_that_are_held_or_refused_leave_the_schema_of_the_model(duckdb_project):
    project = duckdb_project
    project.table("incoming", "id integer, parent integer", [(1, None), (2, 1)])
    project.rules(rule("not_null", "id"), source="orders")
    gate(project, "orders", "key='id', tests=true")
    to_itself = {"relationships": {"arguments": {"to": "ref('orders')", "field": "id"}, "config": {"where": "id > 0"}}}
    columns = [{"name": "parent", "data_tests": [to_itself]}]
    project.write_yaml("models/orders.yml", {"models": [{"name": "orders", "columns": columns}]})
    project.sql("create table main.orders__dbt_tmp as select 'left by a build that was killed' as note")

    built = project.dbt("build", "--select", "+orders", "--log-level", "debug")

    assert built.status == 0 and "dqrun_stage_" not in built.text
    tables = project.tables("main")
    assert [name for name in tables if "orders" in name] == ["orders"]

    project.sql("insert into main.incoming values (3, 9)")
    assert project.dbt("run", "--select", "orders").status == 1

    held = batches(project, "orders")[-1][0]
    assert rows(project, f"main_dq.dqrun_stage_{held}") == [(1, None), (2, 1), (3, 9)]
    assert project.dqrun("export", held, "--output", "bad.csv").status == 0
    assert [line[:3] for line in (project.path / "bad.csv").read_text().splitlines()[1:]] == ["3,9"]

    project.rules(rule("not_null", "missing"), source="orders")
    assert project.dbt("build", "--select", "+orders").status == 1

    assert states(project, "orders") == ["PUBLISHED", "HELD_POST_STAGE", "ERROR"]
    assert (project.tables("main"), rows(project, "orders")) == (tables, [(1, None), (2, 1)])


def test_a_profile_without_transactions_is_refused(duckdb_project):
    duckdb_project.edit("profiles.yml", "type: duckdb", "type: duckdb\n      disable_transactions: true")
    result = duckdb_project.dqrun("check", "orders", "orders")
    assert (result.status, "Remove disable_transactions from target" in result.text) == (2, True)


@pytest.mark.slow
def test_the_stage_takes_the_name_of_any_model_and_leaves_its_hooks_a_new_table(duckdb_project):
    project = duckdb_project
    project.table("incoming", "id integer, amount integer", [(1, None), (2, 1)])
    project.rules(rule("not_null", "id"))
    project.sql("create view main.was_view as select 0 as id")
    gate(project, "was_view", "'test'", after="{{ config(indexes=[{'columns': ['id'], 'unique': true}]) }}")
    gate(project, "aliased", "'test'", after="{{ config(alias='Odd Name') }}")
    gate(project, "orders_v2", "'test'")
    project.write_yaml("models/orders.yml", {"models": [{"name": "orders", "versions": [{"v": 2}]}]})
    hooks = [
        "update {{ this }} set amount = 0 where id = 1",
        "alter table {{ this }} alter amount set not null",
    ]
    gate(project, "hooked", "'test'", after=f"{{{{ config(post_hook={hooks}) }}}}")
    models = ["was_view", "aliased", "orders", "hooked"]

    for selected in ([f"+{name}" for name in models], models):
        built = project.dbt("build", "--select", *selected)
        assert built.status == 0, built.out

    for table in ("was_view", '"Odd Name"', "orders_v2"):
        assert rows(project, table) == [(1, None), (2, 1)]
    assert rows(project, "hooked") == [(1, 0), (2, 1)]
    assert not [name for name in project.tables("main") if "dbt_tmp" in name]


def test_rows_that_a_warning_stops_leave_the_schema_of_the_model(duckdb_project):
    project = duckdb_project
    project.table("incoming", "id integer, amount integer", [(1, None), (2, 1)])
    project.rules(rule("not_null", "amount", type="PASSIVE"))
    gate(project, "orders", "'test', key='id'")

    for strict in (["--warn-error"], ["--warn-error-options", "{error: [JinjaLogWarning]}"]):
        assert project.dbt("build", "--select", "+orders", *strict).status == 1
        assert not [name for name in project.tables("main") if "orders" in name]
        assert rows(project, f"main_dq.dqrun_stage_{batches(project, 'orders')[-1][0]}") == [(1, None), (2, 1)]
