"""Taking a published file back."""

import shutil

import pytest
from feeds.orders import RULES, deliver, published, set_up, states, work_tables
from feeds.sheets import exported, repair
from support.project import rule


def publish(project, name, *records):
    deliver(project, name, *records)
    batch = project.dqrun("run", "--json").batch
    assert batch["state"] == "PUBLISHED", batch
    return batch["batch_id"]


def withdraw(project, batch_id):
    return project.dqrun("withdraw", batch_id, "--reason", "wrong file", "--by", "ann")


def whole_table(project):
    return project.sql("select * from main.orders order by 1, 2")


@pytest.mark.slow
def test_a_withdrawn_file_is_marked_and_counts_for_nothing(duckdb_project):
    rules = [*RULES, rule("row_count_change", max="150%")]
    project = set_up(duckdb_project, rules, publish={"file": "outbox/{stem}.csv"})
    publish(project, "1.csv", "1,1", "2,2")
    wrong = publish(project, "2.csv", "9,9")
    assert [withdraw(project, wrong).status for _ in range(2)] == [0, 0]
    assert project.sql(
        "select state, reason, updated_by from main_dq.data_quality_batch where file_name = '2.csv'"
    ) == [("WITHDRAWN", "wrong file", "ann")]
    assert project.sql("select action_code, given_name from main_dq.data_quality_action") == [("WITHDRAW", "ann")]
    outbox = {path.name: path.read_text() for path in (project.path / "outbox").iterdir()}
    assert sorted(outbox) == ["1.csv", "1.ctl", f"2.csv.{wrong}.withdrawn"]
    assert outbox[f"2.csv.{wrong}.withdrawn"] == f"DataFileName,SourceFileName,BatchId\n2.csv,2.csv,{wrong}\n"

    # Its name is new again, and 4 rows are compared with 2, not with 1.
    publish(project, "2.csv", "3,3", "4,4", "5,5", "6,6")
    assert [row[0] for row in published(project)] == [1, 2, 3, 4, 5, 6]
    assert project.dqrun("status").status == 0

    deliver(project, "3.csv", "7,-7", "8,8")
    refused = withdraw(project, project.dqrun("run", "--json").batch["batch_id"])
    assert (refused.status, "`dqrun abandon` gives it up" in refused.err) == (2, True)


@pytest.mark.parametrize("mode", ["merge", "replace"])
@pytest.mark.slow
def test_what_was_overwritten_comes_back(project, mode):
    if project.engine == "spark" and mode == "merge":
        pytest.skip("A Parquet table cannot be merged into.")
    set_up(project, publish={"mode": mode})
    publish(project, "1.csv", "1,10", "2,10", "3,10", "5,")
    second = publish(project, "2.csv", "2,20", "3,", "4,")
    assert repair(project, second, [exported(project, second)[1] | {"amount": "20"}]).status == 0
    before = whole_table(project)

    third = publish(project, "3.csv", "1,30", "2,30", "3,30", "4,30", "5,30", "6,30")
    refused = withdraw(project, second)
    assert (refused.status, f"batch {third} (3.csv) was published after it" in refused.err) == (2, True)
    assert withdraw(project, third).status == 0
    assert whole_table(project) == before
    assert withdraw(project, second).status == 0
    assert (published(project), work_tables(project)) == ([(1, 10), (2, 10), (3, 10)], [])


@pytest.mark.slow
def test_a_merge_needs_only_the_files_that_it_overwrote(duckdb_project):
    project = set_up(duckdb_project, publish={"mode": "merge"})
    first = publish(project, "1.csv", "1,10", "2,10")
    publish(project, "2.csv", "1,20", "3,20")
    third = publish(project, "3.csv", "1,30")
    fourth = publish(project, "4.csv", "2,40", "3,40")
    shutil.rmtree(project.path / "archive/orders" / first)

    refused = withdraw(project, fourth)
    assert (refused.status, f"{first}/1.csv is pruned" in refused.err) == (2, True)
    assert (states(project)[-1], work_tables(project)) == (("4.csv", "PUBLISHED"), [])
    assert withdraw(project, third).status == 0
    assert published(project) == [(1, 20), (2, 40), (3, 40)]


@pytest.mark.slow
def test_rows_from_before_dqrun_cannot_come_back_and_a_superseded_file_is_named(duckdb_project):
    project = set_up(duckdb_project, publish={"mode": "replace"})
    project.table("orders", "id bigint, amount bigint", [(1, 100)])
    refused = withdraw(project, publish(project, "1.csv", "2,2"))
    assert (refused.status, "rows that dqrun had not published" in refused.err) == (2, True)

    deliver(project, "2.csv", "3,-3")
    held = project.dqrun("run", "--json").batch["batch_id"]
    withdrawn = withdraw(project, publish(project, "3.csv", "4,4"))
    assert (f"archive/orders/{held}/2.csv" in withdrawn.out, published(project)) == (True, [(2, 2)])
