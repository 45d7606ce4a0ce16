"""Rows that may be the only copy are given up only by a person, and a late batch does not undo a newer one."""

import os
import shlex

import pytest
from feeds.orders import RULES, accept, deliver, full_disk, landing, published, set_up, states, work_tables
from support.project import rule

from dqrun._config.feed import Feed
from dqrun._files.delivery import read_delivery

LAYOUT = {"data_source": "orders", "table": "orders", "columns": {"id": "integer", "amount": "integer"}, "key": "id"}
HELD = "HELD_POST_STAGE"


@pytest.mark.parametrize(
    ("files", "name", "is_dated"),
    [
        ("in/Invoice_*.dat", "Invoice_202001.dat", True),
        ("in/*.csv", "orders_2024-01-31T06.csv", True),
        ("in/**/*", "31.01.2024.csv", True),
        ("in/*.csv", "o_20240131063000.csv", True),
        ("in/*.csv", "payments.csv", False),
        ("in/*.csv", "budget_2024.csv", False),
        ("in/*.csv", "store_4711.csv", False),
        ("in/layout_202001_*.csv", "layout_202001_north.csv", False),
        ("in/*.csv", "orders_20240131.txt", False),
        (None, "orders_20240131.csv", False),
    ],
)
def test_a_name_is_dated_when_a_wildcard_stands_for_a_date(files, name, is_dated):
    assert Feed.model_validate(LAYOUT | {"name": "orders", "files": files}).is_dated(name) is is_dated


@pytest.mark.not_on("spark", reason="It is about files' names, in which the engine plays no part.")
def test_only_a_dated_name_in_the_same_folder_is_a_correction(project):
    set_up(project, RULES[2:], files="landing/*/*.csv")
    for name in ("north/20240101.csv", "north/20240102.csv", "north/payments.csv"):
        deliver(project, name, "1,-1")
    corrected, *others = project.dqrun("run", "--json").json["batches"]
    for name in ("north/20240101.csv", "south/20240102.csv", "north/payments.csv"):
        deliver(project, name, "2,20")
    second = project.dqrun("run", "--json")
    assert [batch["superseded_batch_ids"] for batch in second.json["batches"]] == [[corrected["batch_id"]], [], []]
    assert f"It supersedes batch {corrected['batch_id']} (20240101.csv)" in second.json["batches"][0]["reason"]

    status = project.dqrun("status", "--json", "--limit", 0)
    assert (second.status, status.status) == (0, 1)
    assert [batch["batch_id"] for batch in status.json["batches"]] == [batch["batch_id"] for batch in others]


@pytest.mark.parametrize("rules", [RULES[2:3], RULES[2:]], ids=["gating", "with_drop"])
@pytest.mark.not_on("spark", reason="Spark's plain tables have no MERGE.")
def test_a_late_merge_quarantines_the_rows_that_another_feed_has_updated(project, rules):
    project.rules(*rules, source="orders")
    merge = {"mode": "merge", "file": "outbox/{stem}.csv"}
    project.settings(feeds={name: LAYOUT | {"files": f"landing/{name}*", "publish": merge} for name in "ab"})
    deliver(project, "a.csv", "1,10", "2,-2", *["3,"] * (len(rules) - 1))
    deliver(project, "b.csv", "1,11")
    late = project.dqrun("resume", accept(project, project.dqrun("run", "--json").json["batches"][0], 1), "--json")
    assert late.batch["rows"] == {"received": 1 + len(rules), "published": 1, "quarantined": len(rules), "rejected": 0}
    assert (late.status, published(project), work_tables(project)) == (0, [(1, 11), (2, -2)], [])
    assert late.batch["reason"].startswith("It quarantines 1 row as outdated")
    quarantined = project.sql("select id, amount, _dq_failed_rules from main_dq.orders_quarantine order by 1")
    assert quarantined == [(1, 10, "outdated"), (3, None, "2")][: len(rules)]
    assert (project.path / "outbox/a.csv").read_text() == "id,amount\n2,-2\n"


def test_a_batch_that_was_never_judged_stays_open_and_does_not_replace_a_newer_one(project):
    set_up(project, RULES[2:], publish={"mode": "replace"})
    deliver(project, "1.csv", "1,10")
    deliver(project, "2.csv", "2,20")
    is_full = iter([True, False])
    with full_disk(lambda: next(is_full)):
        assert project.dqrun("run").status == 2
    assert states(project) == [("1.csv", "RUNNING"), ("2.csv", "PUBLISHED")]

    late = project.dqrun("run", "--json")
    assert (late.status, late.batch["state"], published(project)) == (1, HELD, [(2, 20)])
    anyway = project.dqrun(*shlex.split(late.batch["reason"].partition("all the same: dqrun ")[2]), "--json")
    assert (anyway.batch["superseded_batch_ids"], published(project)) == ([late.batch["batch_id"]], [(1, 10)])


def test_a_file_that_errs_makes_one_batch_and_outlives_the_next_of_its_name(duckdb_project):
    project = set_up(duckdb_project, RULES[2:], publish={"mode": "merge"})
    deliver(project, "payments.csv", "1,10", "1,11")
    runs = [project.dqrun("run", "--json") for _ in range(2)]
    assert [(run.status, "is repeated" in run.json["errors"][0]) for run in runs] == [(2, True)] * 2
    batch_id = runs[1].batch["batch_id"]
    assert (project.dqrun("resume", batch_id).status, landing(project)) == (2, ["payments.csv"])

    deliver(project, "payments.csv", "2,20")
    assert project.dqrun("run").status == 0
    assert states(project) == [("payments.csv", "ERROR"), ("payments.csv", "PUBLISHED")]
    assert (project.dqrun("status").status, project.dbt("run-operation", "dqrun.status").status) == (2, 1)
    assert (project.path / "archive/orders" / batch_id / "payments.csv").read_text() == "id,amount\n1,10\n1,11\n"
    project.dqrun("abandon", batch_id, "--reason", "sent again")
    assert project.dqrun("status").status == 0


@pytest.mark.not_on("spark", reason="It is about files, in which the engine plays no part.")
def test_two_feeds_of_one_table_do_not_both_publish_a_file(project):
    project.rules(rule("new_file", step="PRE_STAGE"), source="orders")
    project.settings(feeds={name: LAYOUT | {"files": f"landing/{name}/*.csv"} for name in "abc"})
    for folder, record in (("a", "1,10"), ("b", "1,10"), ("c", "2,20")):
        deliver(project, f"{folder}/orders.csv", record)
    assert (project.dqrun("run").status, published(project)) == (1, [(1, 10), (2, 20)])


def test_a_validated_file_is_not_overwritten_by_that_of_another_source_file(duckdb_project):
    project = set_up(duckdb_project, RULES[2:], files="landing/inv.*", publish={"file": "outbox/{stem}.csv"})
    deliver(project, "inv.001", "1,10")
    deliver(project, "inv.002", "2,20")
    written = project.path / "outbox/inv.csv"
    result = project.dqrun("run")
    assert (result.status, "what was written for landing/inv.001" in result.err) == (2, True)
    assert (written.read_text(), project.dqrun("status").status) == ("id,amount\n1,10\n", 2)

    written.parent.rename(project.path / "collected")
    assert (project.dqrun("run").status, written.read_text()) == (0, "id,amount\n2,20\n")
    deliver(project, "inv.002", "3,30")
    assert (project.dqrun("run").status, written.read_text()) == (0, "id,amount\n3,30\n")


def test_a_landing_folder_that_is_not_there_is_an_error(duckdb_project):
    project = set_up(duckdb_project, files="landnig/**/*.csv")
    for command in ("run", "status"):
        result = project.dqrun(command, "--json")
        assert (result.status, "cannot read its landing folder landnig" in result.json["errors"][0]) == (2, True)


def test_a_file_that_is_rewritten_while_it_is_read_is_unusable(tmp_path):
    path = tmp_path / "1.csv"
    path.write_text("id,amount\n1,10\n")
    before = path.stat()

    def rewrite(done, size):
        while path.stat().st_ctime_ns == before.st_ctime_ns:
            path.write_text("id,amount\n2,20\n")
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    delivery = read_delivery(path, Feed.model_validate(LAYOUT | {"name": "orders"}), tmp_path, rewrite)
    assert ("changed while it was being read" in delivery.fault, delivery.rows().read_all().num_rows) == (True, 0)


def test_a_copy_is_flushed_through_a_handle_that_can_write(duckdb_project, monkeypatch):
    """Emulates Windows, which refuses any other: writing no bytes fails on the same handles."""
    flushed = []
    monkeypatch.setattr(os, "fsync", lambda handle: flushed.append(os.write(handle, b"")))
    project = set_up(duckdb_project, RULES[2:])
    given = project.write("inbox/1.csv", "id,amount\n1,10\n")
    given.chmod(0o444)
    assert (project.dqrun("run", "orders", given).status, flushed) == (0, [0])


def test_a_held_file_that_is_run_again_from_the_archive_keeps_its_place(duckdb_project):
    project = set_up(duckdb_project, RULES[2:], publish={"mode": "merge"})
    deliver(project, "20240101.csv", "1,-1", "2,2")
    deliver(project, "20240102.csv", "2,22")
    held = project.dqrun("run", "--json").json["batches"][0]
    project.edit("seeds/data_quality_rule.csv", "GATING", "PASSIVE")
    again = project.dqrun("run", "orders", f"archive/orders/{held['batch_id']}/20240101.csv", "--json").batch
    assert again["rows"] == {"received": 2, "published": 1, "quarantined": 1, "rejected": 0}
    assert published(project) == [(1, -1), (2, 22)]


def test_a_file_with_no_rows_does_not_give_up_a_held_one(duckdb_project):
    project = set_up(duckdb_project, RULES[2:], publish={"mode": "replace"})
    deliver(project, "north.csv", "1,-1")
    deliver(project, "south.csv")
    assert project.dqrun("run").status == 1
    assert states(project) == [("north.csv", HELD), ("south.csv", "PUBLISHED")]
