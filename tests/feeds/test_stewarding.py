"""Overriding, resuming and abandoning."""

import shutil

import pytest
from feeds.orders import RULES, accept, deliver, published, set_up, states, work_tables
from support.project import rule

import dqrun
from dqrun._errors import DqrunError
from dqrun._workspace import open_workspace


@pytest.mark.not_on("spark", reason="Its many commands are slow there, and the invoice case has an override.")
def test_decisions_are_recorded_once_and_refused_with_the_reason(project):
    set_up(project)
    deliver(project, "1.csv", "1,-1", "2,", "3,30")
    batch_id = project.dqrun("run", "--json").batch["batch_id"]

    passed = project.dqrun("override", batch_id, "--rule", 3, "--rule", 1, "--reason", "x")
    assert (passed.status, "Rule 1 did not fail" in passed.err) == (2, True)
    assert "The reason is blank" in project.dqrun("override", batch_id, "--rule", 3, "--reason", " ").err
    for command in (("override", batch_id, "--rule", 3), ("abandon", batch_id)):
        assert "Replace WHY with your reason" in project.dqrun(*command, "--reason", "WHY").err
        assert "Replace YOUR NAME" in project.dqrun(*command, "--reason", "agreed", "--by", "YOUR NAME").err

    reason = "Joe's \\ {{ 1 + 1 }} %s\nsecond line"
    for _ in range(2):
        assert project.dqrun("override", batch_id, "--rule", 3, "--reason", reason, "--by", "O'Neil").status == 0
    assert project.sql("select data_quality_rule_id, reason, overridden_by from main_dq.data_quality_override") == [
        (3, reason, "O'Neil")
    ]
    for _ in range(2):
        assert project.dqrun("resume", batch_id).status == 0
    assert published(project) == [(1, -1), (3, 30)]
    assert project.sql("select id from main_dq.orders_quarantine") == [(2,)]

    assert "is PUBLISHED, not held" in project.dqrun("override", batch_id, "--rule", 3, "--reason", "x").err
    assert "is PUBLISHED, which is final" in project.dqrun("abandon", batch_id, "--reason", "x").err


@pytest.mark.not_on("spark", reason="The stored ledgers resume a staged batch there.")
def test_a_staged_batch_resumes_with_its_own_rules_and_without_its_files(project):
    set_up(project)
    deliver(project, "1.csv", "1,-1", "2,")
    batch_id = accept(project, project.dqrun("run", "--json").batch)
    # As on another machine, whose checkout has moved on.
    shutil.rmtree(project.path / "archive")
    set_up(project, [rule("between", "id", min=100)], table="elsewhere")
    resumed = project.dqrun("resume", batch_id, "--json")
    assert resumed.batch["rows"] == {"received": 2, "published": 1, "quarantined": 1, "rejected": 0}
    assert published(project) == [(1, -1)]


def test_a_batch_held_before_staging_resumes_only_with_the_reviewed_bytes(duckdb_project):
    project = set_up(duckdb_project, [rule("between", "amount", min=0)])
    given = project.write("inbox/1.csv", "id,amount\n1,10\n2,ten\n")
    held = project.dqrun("run", "orders", given, "--json")
    assert (held.batch["state"], held.counts) == ("HELD_PRE_STAGE", {0: ("F", 1, 1)})
    assert [(each["line"], each["value"]) for each in held.batch["rejected_records"]] == [(3, "ten")]
    batch_id = accept(project, held.batch, rule_id=0)
    set_up(project, [rule("between", "amount", min=100)])
    given.write_text("id,amount\n9,90\n")

    kept = project.path / "archive/orders" / batch_id / "1.csv"
    reviewed = kept.read_bytes()
    kept.write_bytes(reviewed + b"3,30\n")
    tampered = project.dqrun("resume", batch_id)
    assert (tampered.status, "has changed since" in tampered.err) == (2, True)
    assert states(project) == [("1.csv", "HELD_PRE_STAGE")]

    kept.write_bytes(reviewed)
    assert project.dqrun("resume", batch_id).status == 0
    assert published(project) == [(1, 10)]


@pytest.mark.slow
def test_what_would_publish_nothing_can_only_be_abandoned(duckdb_project):
    project = set_up(duckdb_project, [rule("layout", step="PRE_STAGE", type="PASSIVE"), *RULES[1:]])
    deliver(project, "all_dropped.csv", "1,", "2,")
    deliver(project, "all_rejected.csv", "x,1")
    project.write("landing/wrong_header.csv", "id,price\n1,2\n")
    batches = project.dqrun("run", "--json").json["batches"]
    assert [batch["state"] for batch in batches] == ["HELD_POST_STAGE", "HELD_PRE_STAGE", "HELD_PRE_STAGE"]

    for batch in batches:
        batch_id = batch["batch_id"]
        assert batch["next_commands"] == [f"dqrun abandon {batch_id} --reason WHY"]
        assert "only abandoned" in project.dqrun("override", batch_id, "--rule", 1, "--reason", "x").err
        assert project.dqrun("resume", batch_id).status == 1
        assert project.dqrun("abandon", batch_id, "--reason", "resent", "--by", "steward").status == 0
    assert project.sql("select distinct state, reason, updated_by from main_dq.data_quality_batch") == [
        ("ABANDONED", "resent", "steward")
    ]
    assert (project.dqrun("status").status, project.dqrun("resume", batch_id).status) == (0, 2)
    assert (work_tables(project), project.tables("main")) == ([], ["data_quality_rule", "data_quality_rule_execute"])


def test_a_steward_sees_the_values_as_text_and_the_commands_to_run(duckdb_project):
    project = set_up(duckdb_project, [rule("length", "amount", max=2)], columns={"id": "integer", "amount": "text"})
    deliver(project, "1.csv", "1,[bold]x\x1b[2J")
    text = project.dqrun("run", "--target", "dev").out
    (batch_id,) = project.sql("select batch_id from main_dq.data_quality_batch")[0]
    assert "[bold]x\\x1b[2J" in text
    assert (
        f"  dqrun override {batch_id} --rule 1 --reason WHY --target dev\n  dqrun resume {batch_id} --target dev"
        in text
    )

    status = project.dqrun("status")
    assert (status.status, f"dqrun resume {batch_id}" in status.out) == (1, True)
    assert project.dqrun("show", batch_id.upper(), "--json").batch["rules"][0]["failing_rows"] == [
        {"row": "1", "value": "[bold]x\x1b[2J"}
    ]
    assert 'There is no batch "it\'s"' in project.dqrun("show", "it's").err


@pytest.mark.slow
def test_an_override_of_a_gate_can_be_withdrawn_after_a_build_has_used_it(duckdb_project):
    project = duckdb_project
    project.rules(rule("between", "amount", min=0), source="refund")
    project.write("models/refund.sql", "{{ dqrun.gate() }} select -1 as amount")
    assert project.dbt("build", "--select", "+refund").status == 1
    batch_id = accept(project, project.dqrun("status", "--json").batch, rule_id=1)
    assert project.dbt("run", "--select", "refund").status == 0
    assert project.dqrun("abandon", batch_id, "--reason", "accepted in error").status == 0
    assert project.dbt("run", "--select", "refund").status == 1


@pytest.mark.slow
def test_the_python_api_works_from_another_folder(duckdb_project, tmp_path, monkeypatch):
    project = set_up(duckdb_project)
    deliver(project, "1.csv", "1,-1")
    monkeypatch.chdir(tmp_path)

    held = dqrun.run(project_dir=project.path, vars={"dq_date": "2024-05-31"})
    with pytest.raises(dqrun.GateClosed, match="Rule 3 failed"):
        held.raise_for_status()
    dqrun.override(held.batches[0].batch_id, [3], "a refund", project_dir=project.path)
    dqrun.resume(held.batches[0].batch_id, project_dir=project.path).raise_for_status()
    checked = dqrun.check("orders", "orders", key=["id"], project_dir=project.path)

    assert (checked.exit_status, checked.batches[0].rules[0].failing_rows) == (1, [dqrun.FailingRow("1", "-1")])
    assert project.sql("select min(system_partition_identifier) from main_dq.data_quality_rule_results") == [
        ("orders_202405",)
    ]
    assert list(tmp_path.iterdir()) == []


def test_the_engine_refuses_a_change_of_state_that_its_table_does_not_list(duckdb_project):
    project = set_up(duckdb_project)
    deliver(project, "1.csv", "1,-1")
    deliver(project, "2.csv", "2,2")
    held, done = (batch["batch_id"] for batch in project.dqrun("run", "--json").json["batches"])
    with open_workspace("test", {"project_dir": project.path}) as workspace:
        for batch_id, fact, refusal in (
            (held, "finished", "is HELD_POST_STAGE, and cannot become PUBLISHED"),
            (done, "failed", "is PUBLISHED, and cannot become ERROR"),
        ):
            with pytest.raises(DqrunError, match=refusal):
                workspace.macros.note(workspace.macros.batch(batch_id), fact)
    assert states(project) == [("1.csv", "HELD_POST_STAGE"), ("2.csv", "PUBLISHED")]
