"""A gate through its life: closed, overridden, closed again."""

import json
from datetime import timedelta

import pytest
from gates.gating import batches, failure, gate, operation, printed_command, rows, states
from support.project import rule

GOOD, BAD = [(1, 5), (2, 600)], (3, -1)
COLUMNS = "id integer, amount integer"


def accept_all(project, overrides):
    """Each is (batch id, rule id, days). One dbt command records them all."""
    project.write(
        "macros/accept.sql",
        "{% macro accept(overrides) %}{% for id, rule_id, days in overrides %}"
        "{% do dqrun.override(id, [rule_id], 'Agreed', 'steward', days) %}{% endfor %}{% endmacro %}",
    )
    accepted = project.dbt("run-operation", "accept", "--args", json.dumps({"overrides": overrides}))
    assert accepted.status == 0, accepted.out


@pytest.mark.thrift
def test_a_closed_gate_keeps_the_results_and_the_last_good_table(project):
    project.table("incoming", COLUMNS, GOOD)
    project.rules(
        rule("between", "amount", min=0, name="No refunds"),
        rule("between", "amount", max=100, type="PASSIVE"),
        rule("layout", step="PRE_STAGE"),
    )
    gate(project, "invoice", "'test', key='id'")
    gate(project, "never_good", "'test', key='id'", "select id, -amount as amount from main.incoming")
    project.write("models/child.sql", "select * from {{ ref('invoice') }}")

    first = project.dbt("build")
    assert first.nodes["invoice"] in ("success", "warn") and first.nodes["never_good"] == "error", first.out
    assert "never_good" not in project.tables("main")
    assert "Warning in the gate of invoice" in first.out
    assert "1 active rule of test left out: 1 at PRE_STAGE" in first.out
    other_warnings = [line for line in first.out.splitlines() if "WARNING" in line and "in the gate" not in line]
    assert other_warnings == [] and "eprecat" not in first.out

    project.table("incoming", COLUMNS, [*GOOD, BAD])
    closed = project.dbt("build", "--select", "invoice+")
    assert (closed.status, closed.nodes) == (1, {"invoice": "error", "child": "skipped"})
    assert rows(project, "invoice") == rows(project, "child") == GOOD
    batch_id, state = batches(project, "invoice")[-1]
    assert state == "HELD_POST_STAGE"
    assert project.sql(
        "select data_quality_rule_id, table_row_identifier, data_value, pass_fail_override_code "
        f"from main_dq.data_quality_rule_results where batch_id = '{batch_id}' order by 1"
    ) == [(1, "3", "-1", "F"), (2, "2", "600", "F")]
    message = failure(closed, "invoice")
    for part in (f"Batch {batch_id} is held", "Rule 1 (No refunds, GATING) failed: 1 failed, 2 passed.", "3: -1"):
        assert part in message
    if not project.dbt_program:  # dbt 2 has one kind of error, with the stack of macros.
        assert "Compilation Error" not in message and "macro" not in message

    overridden = project.dbt(*printed_command(message, "run-operation"))
    assert overridden.status == 0, overridden.out
    project.sql("insert into main.incoming values (4, 7)")
    published = project.dbt(*printed_command(overridden.out, "build"))
    assert published.nodes == {"invoice": "warn" if project.dbt_program else "success", "child": "success"}
    assert "Rule 1 (No refunds, GATING) is overridden" in published.out
    assert rows(project, "child") == [*GOOD, BAD, (4, 7)]
    assert states(project, "invoice") == ["PUBLISHED", "SUPERSEDED", "PUBLISHED"]
    # Only the gate that is still closed keeps its rows.
    work_tables = [name for name in project.tables("main_dq") if name.startswith(("dqrun_stage", "dqrun_flagged"))]
    assert work_tables == [f"dqrun_stage_{batches(project, 'never_good')[0][0]}"]


@pytest.mark.slow
def test_an_override_covers_exactly_the_failure_that_was_accepted(project):
    held = [(1, 5, "a"), (2, -1, "b")]
    later = {
        "more_good": [*held, (3, 9, "c")],
        "more_bad": [*held, (3, -1, "c")],
        "changed": [(1, 5, "a"), (2, -2, "b")],
        "other_row": [(1, 5, "a"), (3, -1, "b")],
        "other_note": [(1, 5, "a"), (2, -1, "changed")],
        "expired": held,
        "abandoned": held,
        "not_overridden": held,
        "rebounded": held,
    }
    project.rules(rule("between", "amount", min="control.lowest"))
    for name in later:
        project.table(f"{name}_in", f"{COLUMNS}, note text", held)
        project.table(f"{name}_bounds", "lowest integer", [(0,)])
        gate(project, name, f"'test', key='id', control='main.{name}_bounds'", f"select * from main.{name}_in")
    assert project.dbt("build", "--exclude", "dqrun.mart").status == 1
    ids = {name: batches(project, name)[0][0] for name in later}
    accepted = [name for name in later if name != "not_overridden"]
    accept_all(project, [(ids[name], 1, "0.0000001" if name == "expired" else 1) for name in accepted])
    assert operation(project, "abandon", batch_id=ids["abandoned"], reason="Accepted by mistake").status == 0

    for name, data in later.items():
        project.table(f"{name}_in", f"{COLUMNS}, note text", data)
    project.table("rebounded_bounds", "lowest integer", [(1,)])
    built = project.dbt("run", "--select", *later)
    covered = {"more_good", "other_note"}
    assert built.nodes == dict.fromkeys(later, "error") | dict.fromkeys(covered, "success")
    assert {name: states(project, name)[-1] for name in later} == {
        name: "PUBLISHED" if name in covered else "HELD_POST_STAGE" for name in later
    }
    assert set(later) & set(project.tables("main")) == covered
    assert rows(project, "more_good") == later["more_good"]
    assert f"batch {ids['more_bad']} does not cover this. New or changed failures (1): 3: -1" in built.out
    assert "New or changed failures (1): 2: -2" in failure(built, "changed")
    assert "its bounds or the data that fails it has changed" in failure(built, "rebounded")

    ids["expired"] = batches(project, "expired")[-1][0]
    expired = project.dqrun("show", ids["expired"], "--json")
    assert (expired.counts, expired.batch["builds"]) == ({1: ("F", 1, 1)}, 2)
    assert expired.batch["next_commands"][0].startswith(f"dqrun override {ids['expired']} --rule 1")
    assert project.sql(
        f"select verdict, is_blocking from main_dq.data_quality_rule_summary where batch_id = '{ids['expired']}'"
    ) == [("F", True)]
    assert project.dqrun("override", ids["expired"], "--rule", 1, "--reason", "Again", "--json").counts[1][0] == "O"


@pytest.mark.slow
def test_an_override_sees_through_a_bare_verdict_and_past_the_time_of_the_build(project):
    """Each gate is built with its first rows, overridden, and built with its second: it is `covered` or not."""
    total, positive = rule("aggregate", value="sum(amount) <= 100"), rule("between", "amount", min=0)
    by_id = total | {"group_by": "id"}
    commented = rule("expression", value="/* supplier's cap */ amount <= 100 or 'a' = 'b'")
    with_nan = "id, case when id = 2 then cast('NaN' as real) else amount end as amount"
    stamped = "id, amount, current_timestamp as loaded_at"
    dated = (
        "amount, case when id = 1 then timestamp '2024-01-01 00:00:00' else timestamp '2024-01-02 00:00:00' end as t"
    )
    cases = {
        "same_sum": (total, None, stamped, [(1, 101)], [(1, 101)], True),
        "huge_sum": (total, None, stamped, [(1, 101)], [(1, 999_999_999)], False),
        "other_group": (by_id, None, stamped, [(1, 101), (2, 5)], [(1, 101), (2, 6)], True),
        "worse_group": (by_id, None, stamped, [(1, 101), (2, 5)], [(1, 999), (2, 5)], False),
        "more_nulls": (
            rule("sum", "amount", min=0, null_policy="FAIL"),
            None,
            "*",
            [(1, None)],
            [(1, None)] * 2,
            False,
        ),
        "unlike": (rule("same_as", "id", value="main.original"), None, "*", [(1, 2)], [(1, 3)], False),
        "keyed": (positive, "'id'", stamped + ", '{{ invocation_id }}' as run", [(1, -1)], [(1, -1)], True),
        "keyless": (positive, None, stamped, [(1, -1)], [(1, -1), (2, 5)], True),
        "behind_nan": (rule("max", "amount", max=100), None, with_nan, [(1, 101), (2, 0)], [(1, 999), (2, 0)], False),
        "commented": (commented, "'id'", "*", [(1, 101)], [(1, 999)], False),
        "other_day": (positive, None, dated, [(1, -1)], [(2, -1)], False),
        "other_limit": (rule("expression", value="amount > id"), "'amount'", "*", [(2, 1)], [(9, 1)], False),
    }
    project.table("original", COLUMNS, [(1, 1)])
    project.rules(*(case[0] | {"data_quality_data_source_code": name} for name, case in cases.items()))
    for name, (_, key, selected, *_) in cases.items():
        gate(
            project, name, f"key={key}", f"select {selected} from (select id, amount from main.t where n = '{name}') t"
        )

    def fill(position):
        data = [(*row, name) for name, case in cases.items() for row in case[position]]
        project.table("t", f"{COLUMNS}, n text", data)

    fill(3)
    project.dbt("build", "--exclude", "dqrun.mart")
    accept_all(project, [(batches(project, name)[0][0], number, 1) for number, name in enumerate(cases, 1)])
    fill(4)
    built = project.dbt("run", "--select", *cases)
    assert {name: states(project, name)[-1] for name in cases} == {
        name: "PUBLISHED" if case[-1] else "HELD_POST_STAGE" for name, case in cases.items()
    }, built.out


@pytest.mark.slow
def test_the_operations_and_the_cli_work_on_a_gates_batches(duckdb_project):
    project = duckdb_project
    project.table("incoming", COLUMNS, [*GOOD, BAD])
    project.rules(rule("between", "amount", min=0), rule("not_null", "id"))
    gate(project, "invoice", "'test', key='id'")
    assert "No batches yet." in operation(project, "status").out
    project.dbt("build", "--select", "+invoice")
    project.sql("update main.incoming set amount = amount - 1 where id = 3")
    project.dbt("run", "--select", "invoice")
    (older, _), (latest, _) = batches(project, "invoice")

    status = operation(project, "status")
    assert status.status == 1
    assert f"Held: {older}, {latest}." in status.out
    assert status.out.count("dqrun.override") == 1 and f"batch_id: {latest}" in status.out
    refused = operation(project, "override", batch_id=latest, rule_ids=[2], reason="Why not")
    assert refused.status == 1 and "Rule 2 did not fail" in refused.out and "called by" not in refused.out
    checked = operation(project, "check", data_source="test", relation="main.incoming", key="id")
    assert checked.status == 1 and "FAILED: 3 rows of main.incoming checked" in checked.out and "3: -2" in checked.out

    listed = project.dqrun("status", "--json")
    assert listed.status == 1
    assert {older, latest} < {batch["batch_id"] for batch in listed.json["batches"]}
    assert project.dqrun("show", latest, "--json").counts == {1: ("F", 2, 1), 2: ("P", 3, 0)}
    assert project.dqrun("abandon", older, "--reason", "Built again").status == 0
    too_late = project.dqrun("override", older, "--rule", 1, "--reason", "Fine")
    assert too_late.status == 2 and "is ABANDONED, not held" in too_late.err and "Database" not in too_late.err
    reason = "It's {{ fine }}"
    for days in (1, 1, 3):
        overridden = project.dqrun("override", latest, "--rule", 1, "--reason", reason, "--by", "ap", "--days", days)
        assert overridden.status == 0 and "dbt build --select invoice+" in overridden.text
    assert project.sql(
        "select reason, overridden_by, expires_at - overridden_at from main_dq.data_quality_override order by 3"
    ) == [(reason, "ap", timedelta(days=1)), (reason, "ap", timedelta(days=3))]
    resumed = project.dqrun("resume", latest)
    assert resumed.status == 2 and "dbt build --select invoice+" in resumed.text
    assert "invoice" not in project.tables("main")

    assert project.dbt("run", "--select", "invoice").status == 0
    assert states(project, "invoice") == ["ABANDONED", "SUPERSEDED", "PUBLISHED"]
    assert operation(project, "status").status == 0
