"""How rows reach a feed's table, and what that does to batches that are held."""

import threading
from datetime import date, datetime
from decimal import Decimal

import pyarrow.parquet
import pytest
from feeds.orders import accept, deliver, landing, published, set_up, states, work_tables
from support.project import rule


def test_append_accounts_for_every_record(project):
    set_up(project, [rule("layout", step="PRE_STAGE", threshold=50), rule("not_null", "amount", type="DROP")])
    deliver(project, "1.csv", "1,10", "2,", "x,5", "4,40")
    deliver(project, "2.csv", "5,50")
    result = project.dqrun("run", "--json")
    assert [batch["rows"] for batch in result.json["batches"]] == [
        {"received": 4, "published": 2, "quarantined": 1, "rejected": 1},
        {"received": 1, "published": 1, "quarantined": 0, "rejected": 0},
    ]
    assert published(project) == [(1, 10), (4, 40), (5, 50)]
    assert project.sql("select id, _dq_line, _dq_failed_rules from main_dq.orders_quarantine") == [(2, 3, "2")]
    assert project.sql("select line_number, original_text from main_dq.data_quality_rejected_record") == [(4, "x,5")]
    assert (result.status, work_tables(project)) == (0, [])


def test_replace_keeps_views_and_supersedes_what_is_held(project):
    set_up(project, publish={"mode": "replace"})
    deliver(project, "1.csv", "1,10")
    deliver(project, "2.csv", "2,-1")
    held = project.dqrun("run", "--json").json["batches"][1]
    accept(project, held)
    project.sql("create view main.recent_orders as select id from main.orders")

    deliver(project, "3.csv", "3,30")
    assert project.dqrun("run").status == 0
    late = project.dqrun("resume", held["batch_id"])
    assert (late.status, "is SUPERSEDED" in late.err) == (2, True)
    assert project.sql("select id from main.recent_orders") == [(3,)]
    assert states(project) == [("1.csv", "PUBLISHED"), ("2.csv", "SUPERSEDED"), ("3.csv", "PUBLISHED")]
    assert work_tables(project) == []


def test_a_run_that_holds_a_batch_and_then_supersedes_it_still_says_so(duckdb_project):
    project = set_up(duckdb_project, publish={"mode": "replace"})
    deliver(project, "1.csv", "1,-1")
    deliver(project, "2.csv", "2,20")
    assert (project.dqrun("run").status, states(project)) == (1, [("1.csv", "SUPERSEDED"), ("2.csv", "PUBLISHED")])


def test_a_reader_never_sees_a_replaced_table_empty_or_half_loaded(postgres_project):
    project = set_up(postgres_project, publish={"mode": "replace"})
    deliver(project, "1.csv", *(f"{number},1" for number in range(30_000)))
    assert project.dqrun("run").status == 0
    deliver(project, "2.csv", *(f"{number},2" for number in range(40_000)))
    seen, done = set(), threading.Event()

    def read():
        while not done.wait(0.005):
            seen.update(project.sql("select count(*), min(amount), max(amount) from main.orders"))
        seen.update(project.sql("select count(*), min(amount), max(amount) from main.orders"))

    reader = threading.Thread(target=read)
    reader.start()
    try:
        assert project.dqrun("run").status == 0
    finally:
        done.set()
        reader.join()
    assert seen == {(30_000, 1, 1), (40_000, 2, 2)}


@pytest.mark.not_on("spark", reason="Spark's plain tables have no MERGE.")
def test_merge_updates_by_key_and_refuses_a_null_or_repeated_one(project):
    set_up(project, publish={"mode": "merge"})
    deliver(project, "1.csv", "1,10", "2,20")
    deliver(project, "2.csv", "2,21", "2,22")
    deliver(project, "3.csv", ",5")
    deliver(project, "4.csv", "2,23", "3,30")
    result = project.dqrun("run")
    assert result.status == 2
    assert 'the key "2" is repeated in 2 of the rows' in result.err
    assert "the key is NULL in 1 of the rows" in result.err
    assert published(project) == [(1, 10), (2, 23), (3, 30)]
    assert (landing(project), work_tables(project)) == (["2.csv", "3.csv"], [])


def test_new_file_is_judged_again_at_the_moment_of_publishing(project):
    set_up(project)
    deliver(project, "a.csv", "1,-1")
    deliver(project, "copy_of_a.csv", "1,-1")
    first, copy = (accept(project, batch) for batch in project.dqrun("run", "--json").json["batches"])
    assert project.dqrun("resume", first).status == 0

    stopped = project.dqrun("resume", copy, "--json")
    assert (stopped.status, stopped.batch["state"], stopped.counts[2]) == (1, "HELD_PRE_STAGE", ("F", 0, 1))
    assert published(project) == [(1, -1)]
    assert project.sql(
        "select data_value, pass_fail_override_code from main_dq.data_quality_rule_results "
        f"where batch_id = '{copy}' and data_quality_rule_id = 2"
    ) == [("1", "F")]

    assert project.dqrun("resume", accept(project, stopped.batch, rule_id=2)).status == 0
    assert published(project) == [(1, -1), (1, -1)]


def test_every_type_reaches_the_table_and_the_validated_files_exactly(project):
    columns = {
        "Customer Name": "text", "order": "integer", "Ääkkönen": "decimal(12,8)", "ratio": "double", "ok": "boolean",
        "day": "date", "at": "timestamp",
    }  # fmt: skip
    text = (
        ",".join(columns)
        + '\n"=1+1, ""x"" \\N",-9223372036854775808,0.00000001,0.1,true,0001-01-01,2024-05-31 23:59:59.123456\n'
        + ",2,,,,,\n"
    )
    feeds = {
        name: {"data_source": "test", "files": f"landing/{name}.csv", "columns": columns, "publish": {"file": output}}
        for name, output in (("as_text", "out/a.csv"), ("as_parquet", "out/b.parquet"))
    }
    project.settings(feeds=feeds)
    project.rules(rule("not_null", "order"), rule("between", "ÄÄKKÖNEN", min=0), rule("length", "customer name", min=1))
    for name in feeds:
        project.write(f"landing/{name}.csv", text)
    assert project.dqrun("run").status == 0

    moment = datetime(2024, 5, 31, 23, 59, 59, 123456)
    rows = [
        ('=1+1, "x" \\N', -(2**63), Decimal("0.00000001"), 0.1, True, date(1, 1, 1), moment),
        (None, 2, None, None, None, None, None),
    ]
    assert [row[:7] for row in project.sql("select * from main.as_text order by _dq_line")] == rows
    assert (project.path / "out/a.csv").read_text(encoding="utf-8") == text
    assert pyarrow.parquet.read_table(project.path / "out/b.parquet").to_pylist() == [
        dict(zip(columns, row, strict=True)) for row in rows
    ]


def test_a_new_column_is_added_and_a_changed_type_is_refused(project):
    set_up(project)
    deliver(project, "1.csv", "1,10", "2,")
    assert project.dqrun("run").status == 0

    set_up(project, columns={"id": "integer", "amount": "decimal(5,1)", "note": "text"})
    project.write("landing/2.csv", "id,amount,note\n3,30,new\n4,,dropped\n")
    refused = project.dqrun("run")
    assert (refused.status, landing(project)) == (2, ["2.csv"])
    assert "declares amount as decimal(5,1)" in refused.err

    set_up(project, columns={"id": "integer", "amount": "integer", "note": "text"})
    assert project.dqrun("run").status == 0
    assert project.sql("select id, note from main.orders order by 1") == [(1, None), (3, "new")]
    assert project.sql("select id, note from main_dq.orders_quarantine order by 1") == [(2, None), (4, "dropped")]


def test_a_validated_file_that_cannot_be_written_is_made_up_for_by_the_next_run(duckdb_project):
    project = set_up(duckdb_project, publish={"file": "outbox/{stem}.csv"})
    project.write("outbox", "a file where the folder should be")
    deliver(project, "1.csv", "1,10")
    failed = project.dqrun("run", "--json")
    assert (failed.status, failed.batch["state"]) == (2, "PUBLISHED")

    project.edit("dqrun.yml", "outbox/", "elsewhere/")
    assert project.dqrun("run").status == 0
    assert (project.path / "elsewhere/1.csv").read_text() == "id,amount\n1,10\n"
    assert (published(project), work_tables(project)) == ([(1, 10)], [])
