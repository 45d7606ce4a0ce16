"""Two dbt processes that build one append gate on PostgreSQL."""

import time
from contextlib import closing

import pytest
from gates.gating import gate, rows, states
from gates.test_publishing import NEWER
from support.project import finish, rule

WAITING = "select count(*) from pg_stat_activity where wait_event_type = 'Lock'"


def overlap(project):
    """The first build to have its turn is kept at its select until the other is waiting too."""
    with closing(project.warehouse.connect()) as connection:
        connection.cursor().execute("begin; lock table main.incoming")
        builds = [
            project.start("run", "--select", "newer", "--target-path", f"target/{name}", program=("-m", "dbt.cli.main"))
            for name in ("one", "other")
        ]
        while project.sql(WAITING) != [(2,)] and all(build.poll() is None for build in builds):
            time.sleep(0.1)
    return sorted((finish(build) for build in builds), key=lambda result: result.status)


@pytest.mark.not_on("dbt2", reason="dbt 2 is run on DuckDB only.")
@pytest.mark.slow
def test_overlapping_builds_publish_each_row_once(postgres_project):
    project = postgres_project
    project.rules(rule("not_null", "id"))
    project.table("incoming", "id integer, amount integer", [(1, 10)])
    gate(project, "newer", "'test', publish='append'", NEWER)
    assert project.dbt("build", "--select", "+newer", "--exclude", "newer").status == 0

    first, late = overlap(project)
    assert (first.status, "Another build published newer" in late.out) == (0, True), first.text + late.text

    project.sql("insert into main.incoming values (2, 20)")
    assert [result.status for result in overlap(project)] == [0, 0]
    assert rows(project, "newer") == [(1, 10), (2, 20)]
    assert states(project, "newer") == ["PUBLISHED", "ERROR", "PUBLISHED", "PUBLISHED"]
