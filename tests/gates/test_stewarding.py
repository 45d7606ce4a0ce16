"""A gate's rows that are set aside, its approvals, and its one held item."""

import pytest
from gates.gating import batches, failure, gate, gate_the_folder, operation, printed_command, rows, states, verdicts
from notices.conftest import endpoints, hook  # noqa: F401
from support.project import rule

import dqrun


def build(project):
    return project.dbt("build", "--exclude", "package:dqrun")


@pytest.mark.slow
def test_a_gate_that_stays_closed_is_one_item_whose_first_id_goes_on_working(project, hook):  # noqa: F811
    project.rules(rule("between", "amount", min=0, policy="TWO"), source="orders")
    project.table("incoming", "id integer, amount integer", [(1, 1), (2, -2)])
    gate(project, "orders", "key='id'")
    project.settings(notify=[hook.entry(events="held")])
    assert build(project).status == 1
    first = batches(project, "orders")[0][0]

    def set_aside(by, days):
        arguments = {"project_dir": project.path, "vars": "{dq_max_override_days: 2}"}
        return dqrun.override(first, [1], "later", by=by, days=days, quarantine=True, **arguments).batches[0]

    with pytest.raises(dqrun.DqrunError, match="dq_max_override_days allows 2"):
        set_aside("ann", 3)
    set_aside("ann", 0.5)
    project.sql("insert into main.incoming values (3, 3)")
    assert f"It is the same failure in 2 builds, since batch {first}." in failure(build(project), "orders")
    assert states(project, "orders") == ["SUPERSEDED", "HELD_POST_STAGE"]
    (item,) = [each for each in dqrun.status(project_dir=project.path).batches if each.is_held]
    assert (item.builds, [each.by for each in item.actions if each.awaiting]) == (2, ["ann"])

    assert set_aside("bob", 2).batch_id == item.batch_id
    assert hook.titles() == ["orders: orders is held at POST_STAGE"]
    ((given, ends),) = project.sql("select overridden_at, expires_at from main_dq.data_quality_override")
    assert (ends - given).total_seconds() == 12 * 3600
    assert build(project).status == 0
    assert rows(project, "orders") == [(1, 1), (3, 3)]
    assert project.sql("select id, _dq_failed_rules from main_dq.orders_quarantine") == [(2, "1")]
    assert verdicts(project, "orders") == {"rule 1": ("O", 1)}

    # Abandoning by the first id takes back an override that a later build was given.
    assert operation(project, "abandon", batch_id=first, reason="no longer").status == 0
    assert build(project).status == 1


@pytest.mark.slow
@pytest.mark.not_on("spark", reason="A Parquet table cannot be merged into.")
def test_rows_that_fail_dbt_tests_are_set_aside_from_a_table_and_from_an_incremental_model(project):
    gate_the_folder(project)
    project.table("incoming", "id integer, email text", [(1, "a"), (2, "b")])
    project.write("models/marts/whole.sql", "select * from main.incoming")
    project.write("models/marts/added.sql", "{{ config(unique_key='id') }} select * from main.incoming")
    columns = [{"name": "id", "data_tests": ["unique"]}, {"name": "email", "data_tests": ["unique", "not_null"]}]
    project.write_yaml(
        "models/tests.yml", {"models": [{"name": name, "columns": columns} for name in ("whole", "added")]}
    )
    assert build(project).status == 0

    project.table("incoming", "id integer, email text", [(2, "b"), (3, "a"), (4, None), (5, "e")])
    closed = build(project)
    for name in ("whole", "added"):
        command = printed_command(failure(closed, name), "run-operation dqrun.override")
        assert "add `quarantine: true` to those arguments." in failure(closed, name)
        assert project.dbt(*(word.replace("}", ", quarantine: true}") for word in command)).status == 0
    built = build(project)
    assert (built.status, set(built.nodes.values())) == (0, {"success", "pass"}), built.out
    assert rows(project, "whole") == [(2, "b"), (3, "a"), (5, "e")]
    assert rows(project, "added") == [(1, "a"), (2, "b"), (5, "e")]
    assert project.sql("select id from main_dq.added_quarantine order by 1") == [(3,), (4,)]
