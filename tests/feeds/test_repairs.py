"""Setting a feed's bad rows aside, and taking them through the gate again once they are corrected."""

import pytest
from feeds.orders import RULES, deliver, published, set_up, work_tables
from feeds.sheets import assert_adds_up, exported, read, repair, statuses
from support.project import rule

TOLERANT = [rule("layout", step="PRE_STAGE", type="PASSIVE"), *RULES[1:]]


def set_aside(project, batch_id, *rule_ids):
    flags = [part for rule_id in rule_ids for part in ("--rule", rule_id)]
    result = project.dqrun("override", batch_id, *flags, "--quarantine", "--reason", "later")
    assert result.status == 0, result.text
    return project.dqrun("resume", batch_id, "--json")


def counts(*numbers):
    return dict(zip(("received", "published", "quarantined", "rejected"), numbers, strict=True))


def run(project):
    return project.dqrun("run", "--json").batch["batch_id"]


@pytest.mark.conformance
def test_rows_are_set_aside_repaired_once_and_withdrawn_with_their_parent(project):
    set_up(project, [*TOLERANT, rule("unique", "id", value="keep_first"), rule("row_count", min=4)])
    deliver(project, "1.csv", "5,10", "2,-2", "3,", "4,x", "1,-1,1", "6,-6")
    held = project.dqrun("run", "--json").batch
    batch_id = held["batch_id"]
    assert held["quarantine_command"] == f"dqrun override {batch_id} --rule 3 --quarantine --reason WHY"
    assert set_aside(project, batch_id, 3).batch["rows"] == counts(6, 1, 3, 2)

    rows = exported(project, batch_id)
    assert [(row["id"], row["amount"], row["_dq_record"]) for row in rows] == [
        ("2", "-2", ""), ("3", "", ""), ("4", "x", ""), ("", "", "'1,-1,1"), ("6", "-6", ""),
    ]  # fmt: skip
    assert rows[0]["_dq_problem"] == "Rule 3 (rule 3) expects of amount: at least 0."
    changes = [{"amount": "2"}, {"id": "5", "amount": "3"}, {"amount": "y"}, {"id": "1", "amount": "1"}]
    rows = [row | change for row, change in zip(rows, [*changes, {"_dq_discard": "Yes"}], strict=True)]
    first = repair(project, batch_id, rows, "--by", "ann", "--json")
    assert (first.status, first.batch["parent_batch_id"]) == (0, batch_id), first.text
    assert first.batch["rows"] == counts(4, 2, 1, 1)
    assert published(project) == [(1, 1), (2, 2), (5, 10)]
    assert statuses(project, batch_id) == {3: "REPAIRED", 4: "OPEN", 5: "OPEN", 6: "REPAIRED", 7: "DISCARDED"}
    assert project.sql("""select values_before, values_after, settled_by, reason
        from main_dq.data_quality_quarantined_row where line_number = 3""") == [
        ("id=2, amount=-2", "id=2, amount=2", "ann", "fixed")
    ]

    # The export has them as they were last tried. The old sheet, with those two corrected, releases only them.
    assert [(row["id"], row["amount"]) for row in exported(project, batch_id)] == [("5", "3"), ("4", "y")]
    rows[1]["id"], rows[2]["amount"], rows[4]["_dq_discard"] = "3", "4", ""
    second = repair(project, first.batch["batch_id"], rows, "--json").batch
    assert second["reason"].endswith("It passes over 3 that an earlier repair has settled.")
    assert published(project) == [(1, 1), (2, 2), (3, 3), (4, 4), (5, 10)]
    assert_adds_up(project)

    assert project.dqrun("withdraw", batch_id, "--reason", "wrong").status == 0
    assert (published(project), set(statuses(project, batch_id).values())) == ([], {"WITHDRAWN"})
    assert work_tables(project) == []


@pytest.mark.slow
def test_a_repair_adds_no_row_and_repeats_nothing(duckdb_project):
    project = set_up(duckdb_project, publish={"file": "outbox/{stem}.csv"})
    deliver(project, "1.csv", "1,10", "2,", "3,")
    batch_id = run(project)
    two, three = (row | {"amount": "7"} for row in exported(project, batch_id))
    for rows, cause in [
        ([two, two], "line 2 has the same _dq_row"),
        ([two, three | {"_dq_row": ""}], "_dq_row is blank"),
        ([two | {"_dq_row": f"{batch_id}-2"}], "did not leave out line 2"),
        ([two | {"_dq_row": "abcdefghjk-3"}], f"no row of batch {batch_id}"),
        ([two | {"_dq_discard": "maybe"}], "Write yes, or leave it blank"),
        ([{"id": "2", "amount": "7"}], "missing: _dq_row"),
    ]:
        refused = repair(project, batch_id, rows)
        assert (refused.status, cause in refused.err) == (2, True), refused.text
    assert project.sql("select count(*) from main_dq.data_quality_batch") == [(1,)]

    child, again = (repair(project, batch_id, [two], "--json").batch["batch_id"] for _ in range(2))
    assert (again, published(project)) == (child, [(1, 10), (2, 7)])
    assert (project.path / f"outbox/1.repair-{child}.csv").read_text() == "id,amount\n2,7\n"
    assert (project.path / "outbox/1.csv").read_text() == "id,amount\n1,10\n"
    assert "no row that is still open" in repair(project, batch_id, [two | {"amount": "8"}]).err
    assert repair(project, batch_id, [three | {"amount": "-1"}]).status == 1

    # A repair that is withdrawn alone leaves its rows open again.
    assert project.dqrun("withdraw", child, "--reason", "a typing error").status == 0
    assert (published(project), statuses(project, batch_id)) == ([(1, 10)], {3: "OPEN", 4: "OPEN"})
    assert_adds_up(project)


@pytest.mark.slow
def test_a_repair_has_its_parents_control_values_and_none_of_its_totals(duckdb_project):
    rules = [
        rule("between", "amount", max="control.Most", type="DROP"),
        rule("row_count", value="control.Rows", step="PRE_STAGE"),
        rule("sum", "amount", value="control.Total"),
        rule("row_count_change", max="10%"),
    ]
    project = set_up(duckdb_project, rules, control={"file": "{stem}.ctl"})
    for name in "12":
        deliver(project, f"{name}.csv", f"{name}1,1", f"{name}2,20", f"{name}3,30")
        project.write(f"landing/{name}.ctl", "Rows=3\nTotal=51\nMost=9\n")
        batch = project.dqrun("run", "--json").batch
        assert batch["state"] == "PUBLISHED"
        low, high = exported(project, batch["batch_id"])
        repaired = repair(project, batch["batch_id"], [low | {"amount": "9"}, high | {"amount": "10"}], "--json")
        assert repaired.counts == {1: ("F", 1, 1)}
    assert published(project) == [(11, 1), (12, 9), (21, 1), (22, 9)]


@pytest.mark.slow
def test_rules_of_the_whole_table_judge_what_is_set_aside_and_what_is_repaired(project):
    rules = [rule("unique", "id", scope="TABLE"), rule("unique", "amount"), rule("row_count", min=4, scope="TABLE")]
    set_up(project, rules[:2])
    deliver(project, "1.csv", "1,1", "2,2")
    run(project)
    set_up(project, rules)
    deliver(project, "2.csv", "2,7", "3,8")
    batch_id = run(project)
    # Without its repeated row the table is too small, which is only now seen.
    assert set_aside(project, batch_id, 1).counts == {1: ("O", 2, 2), 2: ("P", 2, 0), 3: ("F", 0, 1)}
    assert "does not fail on single rows" in project.dqrun(
        "override", batch_id, "--rule", 3, "--quarantine", "--reason", "x"
    ).err  # fmt: skip
    assert project.dqrun("override", batch_id, "--rule", 3, "--reason", "small").status == 0
    assert project.dqrun("resume", batch_id).status == 0
    assert published(project) == [(1, 1), (2, 2), (3, 8)]

    (row,) = exported(project, batch_id)
    for change, status in [({"id": "1"}, 1), ({"id": "4", "amount": "8"}, 1), ({"id": "4", "amount": "1"}, 0)]:
        assert repair(project, batch_id, [row | change]).status == status
    assert published(project) == [(1, 1), (2, 2), (3, 8), (4, 1)]


@pytest.mark.slow
def test_other_failures_than_were_set_aside_hold_the_batch_again(duckdb_project):
    project = set_up(duckdb_project, [rule("references", "id", value="main.known.id")])
    project.table("known", "id integer", [(1,), (2,)])
    deliver(project, "1.csv", "1,1", "2,2", "3,3")
    batch_id = run(project)
    project.sql("delete from main.known where id = 2")
    assert set_aside(project, batch_id, 1).counts == {1: ("F", 1, 2)}
    assert set_aside(project, batch_id, 1).status == 0
    assert published(project) == [(1, 1)]

    deliver(project, "2.csv", "8,8")
    refused = project.dqrun("override", run(project), "--rule", 1, "--quarantine", "--reason", "x")
    assert (refused.status, "fails every row" in refused.err) == (2, True)


@pytest.mark.slow
def test_a_repair_of_a_replace_adds_to_its_parent_until_that_is_gone(duckdb_project):
    project = set_up(duckdb_project, publish={"mode": "replace"})
    deliver(project, "1.csv", "1,1", "2,", "3,")
    batch_id = run(project)
    two, three = (row | {"amount": "7"} for row in exported(project, batch_id))
    assert (repair(project, batch_id, [two]).status, published(project)) == (0, [(1, 1), (2, 7)])

    deliver(project, "2.csv", "9,9")
    later = run(project)
    refused = repair(project, batch_id, [three])
    assert (refused.status, f"{later} (2.csv) has replaced" in refused.err, published(project)) == (2, True, [(9, 9)])
    assert repair(project, batch_id, [three | {"_dq_discard": "x"}]).status == 0
    assert statuses(project, batch_id) == {3: "REPAIRED", 4: "DISCARDED"}

    assert project.dqrun("withdraw", later, "--reason", "wrong").status == 0
    assert published(project) == [(1, 1), (2, 7)]


@pytest.mark.slow
def test_a_repair_of_a_merge_overwrites_neither_its_parent_nor_a_later_file(duckdb_project):
    project = set_up(duckdb_project, publish={"mode": "merge"})
    deliver(project, "1.csv", "1,1", "2,", "3,", "4,")
    batch_id = run(project)
    deliver(project, "2.csv", "3,30")
    run(project)
    two, three, four = (row | {"amount": "7"} for row in exported(project, batch_id))
    assert repair(project, batch_id, [two, three, four | {"id": "1"}]).status == 0
    assert published(project) == [(1, 1), (2, 7), (3, 30)]
    assert [row["_dq_problem"][:22] for row in exported(project, batch_id)] == [
        "Outdated: a later file", "Its key (id) is blank,",
    ]  # fmt: skip


@pytest.mark.slow
def test_an_untouched_rejected_record_stays_open_and_a_right_row_needs_an_override(duckdb_project):
    rules = [TOLERANT[0], rule("between", "amount", min=0), rule("between", "id", max=9, policy="NEVER")]
    columns, german = {"id": "integer", "amount": "decimal(8,2)"}, {"delimiter": ";", "decimal": ","}
    project = set_up(duckdb_project, rules, columns=columns, format=german)
    project.write("landing/1.csv", "id;amount\n1;1\n2;2;2\n3;1.250\n4;-4\n")
    batch_id = run(project)
    assert project.dqrun("override", batch_id, "--rule", 2, "--quarantine", "--reason", "later").status == 0
    assert "are set aside already" in project.dqrun("override", batch_id, "--rule", 2, "--reason", "fine").err
    assert project.dqrun("resume", batch_id).status == 0

    def by_two(rows, *flags):
        return [repair(project, batch_id, rows, "--by", name, *flags).status for name in ("ann", "bob")]

    assert (by_two(exported(project, batch_id)), published(project)) == ([1, 1], [(1, 1)])
    ragged, german, refund = exported(project, batch_id)
    assert (ragged["_dq_record"], german["amount"]) == ("'2;2;2", "as written: 1.250")
    assert "Nobody may override rule 3" in repair(project, batch_id, [refund], "--override", "2,3").err
    assert by_two([german | {"amount": "1.250,00"}, refund], "--override", 2) == [1, 0]
    assert published(project) == [(1, 1), (3, 1250), (4, -4)]

    assert "can no longer be repaired" in project.dqrun("prune", "--older-than", "0d").out
    assert statuses(project, batch_id) == {4: "REPAIRED", 5: "REPAIRED"}


@pytest.mark.slow
def test_no_row_is_left_referring_to_one_that_stays_out(project):
    rules = [rule("references", "amount", value="id", scope="TABLE"), rule("between", "id", max=9, type="DROP")]
    set_up(project, rules, publish={"mode": "replace"})
    deliver(project, "1.csv", "1,1", "2,99", "3,2")
    held = set_aside(project, run(project), 1)
    assert (held.counts[1], held.batch["quarantine_command"]) == (("F", 1, 1), None)

    deliver(project, "2.csv", "1,1", "12,1", "13,1")
    batch_id = run(project)
    twelve, thirteen = exported(project, batch_id)
    refused = repair(project, batch_id, [twelve, thirteen | {"id": "3", "amount": "12"}])
    assert (refused.status, "only together with rows that still fail" in refused.err) == (2, True)
    assert (published(project), set(statuses(project, batch_id).values())) == ([(1, 1)], {"OPEN"})


@pytest.mark.slow
def test_more_rows_than_were_set_aside_hold_the_batch_and_the_receipt_has_their_lines(duckdb_project):
    project = set_up(duckdb_project, [rule("unique", "id", scope="TABLE")], receipt="outbox/{stem}.csv")
    ids = {}
    for name, records in {"a": "1", "b": "123", "c": "2"}.items():
        deliver(project, f"{name}.csv", *(f"{each},1" for each in records))
        ids[name] = run(project)
    assert set_aside(project, ids["b"], 1).counts == {1: ("F", 1, 4)}
    assert set_aside(project, ids["b"], 1).counts == {1: ("O", 1, 4)}
    receipt = [(row["section"], row["line"]) for row in read(project.path / "outbox/b.csv")]
    assert receipt[-3:] == [("rule", ""), ("quarantined", "2"), ("quarantined", "3")]
