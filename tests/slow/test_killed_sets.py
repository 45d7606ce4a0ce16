"""A run that is killed at any moment leaves all the tables of a set as they were, or all of them new."""

import signal
from itertools import count

import pytest
from feeds.orders import landing, work_tables
from slow.dying_dqrun import killed_at
from support.project import rule

pytestmark = pytest.mark.not_on("spark", reason="A local Spark cannot be shared with another process.")

TABLES = {"head": {"columns": {"id": "integer"}}, "line": {"columns": {"id": "integer"}, "file": "line_*.csv"}}


def test_a_set_is_published_once_and_whole(project, pytestconfig):
    project.rules(rule("not_null", "id"), rule("references", "id", value="head.id", table_name="line"), source="pair")
    project.settings(feeds={"pair": {"files": "landing/head_*.csv", "tables": TABLES}})

    def deliver(number):
        for table in TABLES:
            project.write(f"landing/{table}_{number}.csv", f"id\n{number}\n")

    def published():
        return [project.sql(f"select id from main.{table} order by 1") for table in TABLES]

    deliver(0)
    assert project.dqrun("run").status == 0
    expected = [(0,)]
    for moment in count(1, 7 if pytestconfig.getoption("quick") else 1):
        deliver(moment)
        killed = killed_at(project, moment, "run")
        assert killed.status in (0, -signal.SIGKILL), killed.text
        before, expected = expected, [*expected, (moment,)]
        assert published() in ([before] * 2, [expected] * 2), moment
        assert project.dqrun("run").status == 0, moment
        assert (published(), landing(project), work_tables(project)) == ([expected] * 2, [], []), moment
        if not killed.status:
            break
    assert moment > 20
    assert project.sql("select distinct state from main_dq.data_quality_batch") == [("PUBLISHED",)]
