"""The runner and dbt share a project and its ledger. With --dbt, each has an environment and a DuckDB of its own."""

import pytest
from gates.gating import gate, states
from support.project import rule


@pytest.mark.slow
def test_each_goes_on_from_where_the_other_stopped(duckdb_project):
    project = duckdb_project
    project.settings(feeds={"orders": {"files": "landing/*.csv", "columns": {"id": "integer", "total": "integer"}}})
    project.write("landing/orders.csv", "id,total\n1,10\n2,-5\n")
    project.rules(rule("not_null", "id", source="orders"), rule("between", "total", min=0, source="sales"))
    gate(project, "sales", "key='id'", "select id, total from main.orders")
    delivered = project.dqrun("run", "--json")
    assert delivered.batch["state"] == "PUBLISHED", delivered.text

    closed = project.dbt("build")
    assert closed.nodes["sales"] == "error", closed.text
    batches = {each["state"]: each for each in project.dqrun("status", "--json").json["batches"]}
    held = batches["HELD_POST_STAGE"]
    assert batches["PUBLISHED"]["batch_id"] == delivered.batch["batch_id"]
    assert project.dqrun("show", held["batch_id"], "--json").counts == {2: ("F", 1, 1)}
    assert project.dqrun("override", held["batch_id"], "--rule", 2, "--reason", "a refund").status == 0

    built = project.dbt("build", "--select", "sales")
    assert built.nodes == {"sales": "success"}, built.text
    assert states(project, "sales") == ["SUPERSEDED", "PUBLISHED"]
    assert project.sql("select id, total from main.sales order by id") == [(1, 10), (2, -5)]
