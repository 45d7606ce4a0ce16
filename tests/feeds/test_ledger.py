"""The ledger over time: its format, its partitions, and pruning."""

import json
from pathlib import Path

import pytest
from feeds.orders import accept, deliver, landing, published, set_up, states, without_later_fields
from feeds.store_ledger import stored_table

STORED_LEDGERS = sorted(Path(__file__).with_name("fixtures").glob("ledger_format_*.json"))


def restore(project, name, table):
    """The table as this engine would have stored it. The fixtures come from DuckDB."""
    database = project.sql("select current_database()")[0][0]
    orders = "main.orders" if project.engine == "spark" else f'"{database}"."main"."orders"'
    rows = [[cell and cell.replace('"warehouse"."main"."orders"', orders) for cell in row] for row in table["rows"]]
    key = next((key for key in ("partition_id", "_dq_batch_id") if key in table["columns"]), None)
    if key == "partition_id" and project.engine == "postgres":
        project.sql(f"create table {name} ({table['columns']}) partition by list ({key})")
        for partition in {row[-1] for row in rows}:
            project.sql(f"create table main_dq.old_{partition} partition of {name} for values in ('{partition}')")
    elif key and project.engine == "spark":
        project.table("unpartitioned", table["columns"], rows)
        project.sql(f"create table {name} using parquet partitioned by ({key}) as select * from main.unpartitioned")
        return
    else:
        project.sql(f"create table {name} ({table['columns']})")
    if rows:
        project.warehouse.insert(name, rows)


@pytest.mark.parametrize("stored", STORED_LEDGERS, ids=lambda path: path.stem)
def test_a_stored_ledger_opens_whole_and_its_held_batch_resumes(project, stored):
    """Each released format has a fixture, written by tests/feeds/store_ledger.py. Never edit one."""
    ledger = json.loads(stored.read_text())
    set_up(project)
    project.sql("create schema main_dq")
    for name, table in ledger["tables"].items():
        restore(project, name, table)

    for expected in ledger["shown"]:
        shown = project.dqrun("show", expected["batch_id"], "--json").batch
        assert without_later_fields(shown, expected) == expected
    assert project.dqrun("resume", ledger["shown"][-1]["batch_id"]).status == 0
    assert published(project) == [(1, 10), (4, -4)]

    deliver(project, "1.csv", "5,50")
    assert project.dqrun("run", "--json").counts[2] == ("F", 0, 1)


def test_the_newest_stored_ledger_has_every_table_and_column(duckdb_project):
    project = set_up(duckdb_project)
    deliver(project, "1.csv", "1,10")
    assert project.dqrun("run").status == 0
    ((version,),) = project.sql("select format_version from main_dq.dqrun_ledger")
    assert STORED_LEDGERS[-1].stem == f"ledger_format_{version}"
    stored = json.loads(STORED_LEDGERS[-1].read_text())["tables"]
    assert {name: table["columns"] for name, table in stored.items() if "dqrun_ledger" in name} == {
        f"main_dq.{name}": stored_table(project, f"main_dq.{name}")["columns"]
        for name in project.tables("main_dq")
        if name.startswith("dqrun_ledger")
    }


@pytest.mark.not_on("spark", reason="Spark's plain tables have no UPDATE.")
def test_an_older_ledger_gains_what_it_lacks_and_a_newer_one_is_not_written(project):
    set_up(project)
    deliver(project, "1.csv", "1,10")
    assert project.dqrun("run").status == 0
    for view in ("batch", "quarantined_row"):
        project.sql(f"drop view main_dq.data_quality_{view}")
    project.sql("alter table main_dq.dqrun_ledger_batch drop column left_out_reason")
    project.sql("drop table main_dq.dqrun_ledger_volume")
    project.sql("update main_dq.dqrun_ledger set format_version = 0")

    assert project.dqrun("status", "--json").batch["rows"]["published"] == 1
    assert project.sql("select file_name, left_out_reason from main_dq.data_quality_batch") == [("1.csv", None)]
    assert project.sql("select count(*) from main_dq.dqrun_ledger_volume") == [(0,)]

    project.sql("insert into main_dq.dqrun_ledger (format_version) values (999)")
    deliver(project, "2.csv", "2,20")
    refused = project.dqrun("run")
    assert (refused.status, "written by a newer dqrun" in refused.err) == (2, True)
    assert (states(project), landing(project)) == ([("1.csv", "PUBLISHED")], ["2.csv"])


@pytest.mark.slow
def test_results_are_partitioned_by_data_source_and_month(postgres_project):
    project = set_up(postgres_project)
    for number, day in enumerate(("2024-05-30", "2024-05-31", "2024-06-01")):
        deliver(project, f"{number}.csv", f"{number},1")
        assert project.dqrun("run", "--vars", f"{{dq_date: {day}}}").status == 0
    assert project.sql(
        "select min(partition_id), count(*) from main_dq.dqrun_ledger_result group by tableoid order by 1"
    ) == [("orders_202405", 4), ("orders_202406", 2)]


@pytest.mark.not_on("spark", reason="Spark's plain tables have no UPDATE.")
@pytest.mark.slow
def test_prune_removes_old_detail_and_keeps_the_record(project):
    set_up(project)
    deliver(project, "done.csv", "1,-1")
    deliver(project, "held.csv", "2,-2")
    done, held = project.dqrun("run", "--json").json["batches"]
    assert project.dqrun("resume", accept(project, done)).status == 0
    project.sql("update main_dq.dqrun_ledger_batch set started_at = started_at - interval '100 days'")
    deliver(project, "recent.csv", "3,30")
    recent = project.dqrun("run", "--json").batch

    def counts():
        views = ("rule_results", "rule_summary", "override", "batch")
        return [project.sql(f"select count(*) from main_dq.data_quality_{view}")[0][0] for view in views]

    rehearsal = project.dqrun("prune", "--older-than", "90d", "--dry-run", "--json").json
    assert (rehearsal["results"], rehearsal["archive_folders"]) == (3, [f"archive/orders/{done['batch_id']}"])
    assert counts() == [8, 12, 1, 3]

    assert project.dqrun("prune", "--older-than", "90d").status == 0
    assert counts() == [5, 12, 1, 3]
    assert {path.name for path in (project.path / "archive/orders").iterdir()} == {held["batch_id"], recent["batch_id"]}
    deliver(project, "renamed.csv", "1,-1")
    assert project.dqrun("run", "--json").counts[2] == ("F", 0, 1)
