"""A script may take longer than the server lets a transaction idle."""

import sys

import pytest
from support.project import rule

SCRIPT = """
import sys, time, psycopg2
with psycopg2.connect(sys.argv[1]).cursor() as cursor:
    cursor.execute("select count(*) from pg_stat_activity where datname = current_database() and state ~ 'idle in'")
    print(cursor.fetchone()[0], file=open("idle.txt", "a"))
    cursor.connection.close()
time.sleep(float(sys.argv[2]))
print("pass\\nfail")
"""


@pytest.mark.slow
def test_no_transaction_is_open_while_a_script_runs(postgres_project, monkeypatch):
    project = postgres_project
    address = "host={host} port={port} user={user} dbname={dbname}".format(**project.warehouse.output())
    feed = {"data_source": "test", "files": "landing/*", "columns": {"id": "integer"}}

    def script_takes(seconds):
        command = [sys.executable, "-c", SCRIPT, address, str(seconds)]
        project.settings(feeds={"things": feed}, scripts={"judge": {"command": command}})

    script_takes(0)
    project.rules(rule("script", "id", value="judge"), rule("script", "id", value="judge", type="PASSIVE"))
    project.write("landing/a.csv", "id\n1\n2\n")
    project.table("t", "id integer", [(1,), (2,)])
    held, checked = project.dqrun("run", "--json"), project.dqrun("check", "test", "main.t", "--json")
    assert held.counts == checked.counts == {1: ("F", 1, 1), 2: ("F", 1, 1)}
    for result in (held, checked):
        exported = project.dqrun("export", result.batch["batch_id"])
        assert exported.out.startswith("Wrote 1 rows"), exported.text
    assert (project.path / "idle.txt").read_text().split() == ["0"] * 8

    script_takes(3)
    monkeypatch.setenv("PGOPTIONS", "-c idle_in_transaction_session_timeout=2500")
    assert project.dqrun("check", "test", "main.t", "--json", "--no-sync").counts == checked.counts
