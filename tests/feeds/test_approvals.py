"""Who may override, repair and withdraw, and how many people it takes."""

import os
import pwd

import pytest
from feeds.orders import deliver, published, set_up
from feeds.sheets import exported, repair
from gates.gating import operation
from support.project import rule

import dqrun

GROUPS = ("--vars", "{dq_groups: {Risk: [Bob, cy]}}")


def override(project, batch_id, by, *flags, rule_id=1):
    return project.dqrun("override", batch_id, "--rule", rule_id, "--reason", "fine", "--by", by, *GROUPS, *flags)


def held(project, *rules, **settings):
    set_up(project, rules, settings)
    deliver(project, "1.csv", "1,-1", "2,2")
    return project.dqrun("run", "--json").batch["batch_id"]


@pytest.mark.slow
def test_two_approvers_are_needed_by_every_way_in(project, monkeypatch):
    monkeypatch.setenv("LOGNAME", "chief")
    batch_id = held(project, rule("between", "amount", min=0, policy="two", approvers="Ann Lee | group:risk"))
    assert "Chief Risk Officer may not override rule 1" in override(project, batch_id, "Chief Risk Officer").err
    refused = operation(project, "override", batch_id=batch_id, rule_ids=[1], reason="fine", by="eve")
    assert (refused.status, "eve may not override rule 1" in refused.out) == (1, True)

    asked = dqrun.override(batch_id, [1], "fine", by="Ann Lee", project_dir=project.path).batches[0]
    assert [(each.action, each.by, each.awaiting) for each in asked.actions] == [("OVERRIDE", "Ann Lee", True)]
    assert "A second person must give the same command." in override(project, batch_id, " ann  LEE").out
    # Nobody has agreed to this other way out.
    assert override(project, batch_id, "bob", "--quarantine").status == 0
    assert project.dqrun("resume", batch_id).status == 1

    assert override(project, batch_id, "Cy").status == 0
    assert (project.dqrun("resume", batch_id).status, published(project)) == (0, [(1, -1), (2, 2)])
    assert project.sql("select approved_by, overridden_by from main_dq.data_quality_override") == [("Ann Lee", "Cy")]
    view = "main_dq.data_quality_action"
    assert project.sql(f"select action_code, given_name, is_done from {view} order by acted_at") == [
        ("OVERRIDE", "Ann Lee", False), ("SET_ASIDE", "bob", False), ("OVERRIDE", "Cy", True),
    ]  # fmt: skip
    ((login, user),) = project.sql(f"select distinct login_name, warehouse_user from {view}")
    assert (login, [(user,)]) == (pwd.getpwuid(os.getuid()).pw_name, project.sql("select current_user"))


def test_two_people_cannot_come_from_a_list_of_one(duckdb_project):
    batch_id = held(duckdb_project, rule("between", "amount", min=0, policy="TWO", approvers="ann"))
    assert "its approvers are only one: ann" in override(duckdb_project, batch_id, "ann").err


@pytest.mark.slow
def test_with_logins_a_second_name_is_no_second_person(duckdb_project):
    project = duckdb_project
    batch_id = held(project, rule("between", "amount", min=0, policy="TWO"))
    for name in ("ann", "bob"):
        assert override(project, batch_id, name, "--vars", "{dq_identity: login}").status == 0
    assert project.dqrun("resume", batch_id).status == 1


@pytest.mark.slow
def test_never_leaves_only_abandoning_and_a_wrong_code_is_a_fault(duckdb_project):
    project = duckdb_project
    batch_id = held(project, rule("between", "amount", min=0, policy="NEVER"), rule("between", "id", min=2))
    assert project.dqrun("show", batch_id, "--json").batch["next_commands"] == [
        f"dqrun abandon {batch_id} --reason WHY"
    ]
    for flags in ([], ["--quarantine"], ["--rule", 2]):
        refused = override(project, batch_id, "ann", *flags)
        assert (refused.status, "Nobody may override rule 1" in refused.err) == (2, True)
    assert project.sql("select count(*) from main_dq.data_quality_override") == [(0,)]

    set_up(project, [rule("not_null", "id", policy="both")])
    assert 'override_policy_code: "BOTH" is not a known code. Use ONE or TWO or NEVER.' in project.dqrun("lint").text


@pytest.mark.slow
def test_a_repair_and_a_withdrawal_need_what_the_strictest_rule_needs(duckdb_project):
    project = duckdb_project
    strict = rule("not_null", "id", policy="NEVER", approvers="ann|bob")
    batch_id = held(project, rule("between", "amount", min=0, type="DROP", approvers="eve"), strict)
    # Taking the rule away does not open the batch that had it.
    set_up(project, [rule("between", "amount", min=0, type="DROP")])
    (row,) = exported(project, batch_id)
    tries = [("eve", "1"), ("ann", "1"), ("bob", "100"), ("ann", "1"), ("bob", "1")]
    assert [repair(project, batch_id, [row | {"amount": n}], "--by", by).status for by, n in tries] == [2, 1, 1, 1, 0]
    assert published(project) == [(1, 1), (2, 2)]

    def withdraw(by):
        return project.dqrun("withdraw", batch_id, "--reason", "wrong", "--by", by).status

    assert ([withdraw("eve"), withdraw("bob"), withdraw("bob")], len(published(project))) == ([2, 1, 1], 2)
    status = project.dqrun("status", "--limit", 0).out
    assert ("bob asked at" in status, f"dqrun withdraw {batch_id} --reason WHY" in status) == (True, True)
    assert (withdraw("ann"), published(project)) == (0, [])
