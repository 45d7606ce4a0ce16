"""DROP rules: received = published + quarantined + rejected."""

from checks.judged import check
from support.project import rule

FEED = {"files": "landing/*.csv", "columns": {"id": "integer", "name": "text"}}
DROPS = [rule("between", "id", max=3, type="DROP"), rule("not_null", "name", type="DROP")]


def test_a_feed_accounts_for_every_record(project):
    project.settings(feeds={"test": FEED | {"publish": {"mode": "append", "file": "outbox/{stem}.csv"}}})
    project.rules(*DROPS, rule("layout", step="PRE_STAGE", threshold=50), rule("length", "name", max=1, type="PASSIVE"))
    project.write("landing/a.csv", "id,name\n1,=1+1\n2,\nx,b\n4,\n5,e\n3,c\n")
    project.write("landing/b.csv", "id,name\n6,f\n")
    mixed, all_bad = project.dqrun("run", "--json").json["batches"]

    assert mixed["rows"] == {"received": 6, "published": 2, "quarantined": 3, "rejected": 1}
    assert project.sql("select id from main.test order by id") == [(1,), (3,)]
    assert (project.path / "outbox/a.csv").read_text() == "id,name\n1,=1+1\n3,c\n"
    assert project.sql(
        "select id, name, _dq_line, _dq_failed_rules, _dq_batch_id from main_dq.test_quarantine order by id"
    ) == [(*row, mixed["batch_id"]) for row in [(2, None, 3, "2"), (4, None, 5, "1|2"), (5, "e", 6, "1")]]
    assert (all_bad["state"], all_bad["rows"]["published"]) == ("HELD_POST_STAGE", 0)


def test_a_missed_threshold_holds_and_an_override_leaves_the_rows_in_quarantine(duckdb_project):
    project = duckdb_project
    project.settings(feeds={"test": FEED})
    project.rules(rule("not_null", "name", type="DROP", threshold=60))
    project.write("landing/a.csv", "id,name\n1,a\n2,\n")
    held = project.dqrun("run", "--json").batch
    assert held["state"] == "HELD_POST_STAGE"

    project.dqrun("override", held["batch_id"], "--rule", 1, "--reason", "A small file")
    resumed = project.dqrun("resume", held["batch_id"], "--json").batch
    assert resumed["rows"] == {"received": 2, "published": 1, "quarantined": 1, "rejected": 0}
    assert project.sql("select id from main_dq.test_quarantine") == [(2,)]


def test_a_gate_keeps_copies_of_a_row_apart_and_check_moves_nothing(project):
    rows = [(1, "a"), (1, "a"), (2, None), (4, None), (3, "c")]
    project.table("t", "id integer, name text", rows)
    project.rules(*DROPS, rule("unique", "id", value="keep_first", type="DROP"))
    assert check(project).counts == {1: ("P", 4, 1), 2: ("P", 3, 2), 3: ("P", 4, 1)}
    assert project.sql("select count(*) from main.t") == [(5,)]

    project.write("models/gated.sql", "{{ dqrun.gate('test', statistics=true) }} select * from main.t")
    built = project.dbt("build", "--select", "+gated")
    assert built.status == 0, built.text
    assert project.sql("select * from main.gated order by id") == [(1, "a"), (3, "c")]
    quarantined = project.sql("select id, _dq_failed_rules from main_dq.gated_quarantine order by id")
    assert quarantined == [(1, "3"), (2, "2"), (4, "1|2")]
    assert project.sql(
        "select batch_kind, rows_received, coalesce(rows_published, 0), coalesce(rows_quarantined, 0) "
        "from main_dq.data_quality_batch order by 1"
    ) == [("CHECK", 5, 0, 0), ("GATE", 5, 2, 3)]
    assert project.sql("select distinct row_count from main_dq.data_quality_column_statistics") == [(5,)]
