"""Real processes that are killed, overlap, or lose their warehouse or disk. A file is published once or not at all."""

import errno
import signal
import time
from contextlib import closing

import duckdb
import pytest
from feeds.orders import (
    RULES,
    accept,
    deliver,
    landing,
    only_batch_of,
    published,
    set_up,
    states,
    stored_counts,
    work_tables,
)
from slow.dying_dqrun import killed_at
from support.project import finish, rule

pytestmark = pytest.mark.not_on("spark", reason="A local Spark cannot be shared with another process.")

TOLERANT = [rule("layout", step="PRE_STAGE", threshold=50), *RULES[2:]]


def test_a_kill_at_any_moment_loses_and_doubles_nothing(project, pytestconfig):
    # With no new_file rule, nothing but the recovery itself keeps a file from being published twice.
    set_up(project, TOLERANT, control={"file": "{stem}.ctl"}, publish={"file": "outbox/{stem}.csv"})

    def deliver_number(number):
        deliver(project, f"{number}.csv", f"{number},1", f"{number},2", f"{number},", f"{number},x")
        project.write(f"landing/{number}.ctl", "Rows=4\n")

    assert project.dqrun("run").status == 0
    deliver_number(100)
    assert project.dqrun("run").status == 0
    deliver_number(0)
    moments = [line for line in killed_at(project, "never", "run").err.splitlines() if line.startswith("moment:")]
    assert {line.split()[-1] for line in moments} == {"commit", "rename", "replace", "load"}

    numbered = list(enumerate(moments, 1))
    if pytestconfig.getoption("quick"):  # One engine dies before each write, and the other after it.
        numbered = numbered[::2] if project.engine == "duckdb" else numbered[1::2]
    for number, moment in numbered:
        deliver_number(number)
        assert killed_at(project, number, "run").status == -signal.SIGKILL, moment
        assert project.dqrun("run").status == 0, moment

        batch_id, batch = only_batch_of(project, f"{number}.csv")
        assert batch == ["PUBLISHED", 4, 2, 1, 1], moment
        stored = {"published": 2, "quarantined": 1, "rejected": 1, "summaries": 3, "results": 2}
        assert stored_counts(project, batch_id) == stored, moment
        for table, count in (("main.orders", 2), ("main_dq.orders_quarantine", 1)):
            assert project.sql(f"select count(*) from {table} where id = {number}") == [(count,)], moment
        assert (project.path / f"outbox/{number}.csv").read_text() == f"id,amount\n{number},1\n{number},2\n", moment
        assert batch_id in (project.path / f"outbox/{number}.ctl").read_text(), moment
        archived = sorted(path.name for path in (project.path / "archive/orders" / batch_id).iterdir())
        assert (archived, landing(project), work_tables(project)) == ([f"{number}.csv", f"{number}.ctl"], [], []), (
            moment
        )
    assert list((project.path / "target/dqrun/spool").iterdir()) == []


def test_ctrl_c_leaves_a_batch_that_repeating_the_command_finishes(project):
    set_up(project, TOLERANT)
    given = project.write("inbox/1.csv", "id,amount\n1,10\n")
    interrupted = killed_at(project, "after load", "run", "orders", given, by=signal.SIGINT)
    assert (interrupted.status, "Interrupted" in interrupted.err, "Traceback" in interrupted.err) == (2, True, False)
    assert states(project) == [("1.csv", "RUNNING")]

    assert project.dqrun("run", "orders", given).status == 0
    assert (states(project), published(project)) == ([("1.csv", "PUBLISHED")], [(1, 10)])


def test_a_file_that_kills_every_run_is_set_aside(duckdb_project):
    project = set_up(duckdb_project)
    deliver(project, "1.csv", "1,10")
    deliver(project, "2.csv", "2,20")
    for _ in range(3):
        assert killed_at(project, "before load", "run").status == -signal.SIGKILL
    result = project.dqrun("run", "--json")
    assert (result.status, states(project)) == (2, [("1.csv", "ERROR"), ("2.csv", "PUBLISHED")])

    assert project.dqrun("resume", result.json["batches"][0]["batch_id"]).status == 0
    assert published(project) == [(1, 10), (2, 20)]


def test_two_runs_and_two_resumes_started_together_publish_once(project):
    set_up(project, TOLERANT, {"lock_wait_seconds": 120})
    deliver(project, "1.csv", "1,10")
    deliver(project, "2.csv", "2,-2")
    runs = [finish(process) for process in [project.start("run", "--json") for _ in range(2)]]
    assert sorted(run.status for run in runs) == [0, 1], [run.text for run in runs]
    assert states(project) == [("1.csv", "PUBLISHED"), ("2.csv", "HELD_POST_STAGE")]

    batch_id = accept(project, max(runs, key=lambda run: run.status).json["batches"][1], rule_id=2)
    assert [finish(process).status for process in [project.start("resume", batch_id) for _ in range(2)]] == [0, 0]
    assert published(project) == [(1, 10), (2, -2)]


def test_a_busy_duckdb_file_gives_a_plain_message(duckdb_project):
    project = set_up(duckdb_project, settings={"lock_wait_seconds": 0.5})
    deliver(project, "1.csv", "1,10")
    with duckdb.connect(project.warehouse.path):
        result = finish(project.start("run"))
    assert (result.status, landing(project)) == (2, ["1.csv"])
    assert "warehouse.duckdb is open in another process" in result.err


def test_postgres_stopped_in_the_middle_of_a_load_is_survived(postgres_project):
    project = set_up(postgres_project)
    project.write("landing/big.csv", "id,amount\n" + "".join(f"{number},1\n" for number in range(1_000_000)))
    process = project.start("run")
    with closing(project.warehouse.connect()) as connection, connection.cursor() as cursor:
        while process.poll() is None:
            cursor.execute("select 1 from pg_stat_progress_copy where tuples_processed > 0")
            if cursor.fetchone():
                break
            time.sleep(0.01)
    project.warehouse.server.stop()
    try:
        lost = finish(process)
    finally:
        project.warehouse.server.start()
    assert (lost.status, len(lost.err.splitlines()), "Nothing is lost" in lost.err) == (2, 1, True), lost.err

    assert project.dqrun("run").status == 0
    assert project.sql("select count(*), count(distinct id) from main.orders") == [(1_000_000, 1_000_000)]
    assert states(project) == [("big.csv", "PUBLISHED")]


def test_a_disk_that_cannot_take_the_file_is_survived(project):
    set_up(project)
    assert project.dqrun("run").status == 0
    project.write("landing/big.csv", "id,amount\n" + "".join(f"{number},1\n" for number in range(400_000)))
    # A limit on the size of files makes the operating system refuse writes as a full disk does.
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (6 << 20,) * 2); import dqrun.__main__"
    full = finish(project.start("run", program=("-c", limited)))
    assert (full.status, f"Errno {errno.EFBIG}" in full.err, "Traceback" in full.err) == (2, True, False), full.err
    assert states(project) == [("big.csv", "RUNNING")]

    assert project.dqrun("run").status == 0
    assert project.sql("select count(*) from main.orders") == [(400_000,)]
