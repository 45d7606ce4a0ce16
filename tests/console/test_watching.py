"""`dqrun serve --watch` as a whole installation."""

import json
import re
import signal

import pytest
from console.consoles import Caller, aside, eventually, serving
from feeds.orders import deliver, published, set_up
from notices.conftest import Endpoint
from support.project import finish, rule
from support.warehouses import PostgresServer, PostgresWarehouse, free_port

pytestmark = pytest.mark.slow


def states_in(caller):
    return [batch["state"] for source in caller.get("history")["sources"] for batch in source["batches"]]


def test_one_process_takes_files_tells_people_shares_duckdb_and_stops_cleanly(duckdb_project, request):
    hook, port = Endpoint(), free_port()
    request.addfinalizer(hook.close)
    console = {"url": f"http://127.0.0.1:{port}", "refresh_seconds": 0.2, "run_every_seconds": 3600}
    settings = {"console": console, "notify": [hook.entry(events="held")], "lock_wait_seconds": 120}
    project = set_up(duckdb_project, settings=settings)
    process = project.start("serve", "--watch", "--json")
    request.addfinalizer(process.kill)
    address = json.loads(process.stdout.readline())["address"]
    assert re.fullmatch(rf"http://127.0.0.1:{port}/sign-in\?token=[\w-]{{32}}", address)
    assert Caller(address[:-1]).call("GET", "/api/state").status_code == 401
    me = Caller(address)
    assert me.call("GET", "/api/state", headers={"Host": f"other.example:{port}"}).status_code == 421

    deliver(project, "1.part", "1,-1").rename(project.path / "landing/1.csv")
    eventually(lambda: states_in(me) == ["HELD_POST_STAGE"])
    (held,) = me.get("inbox")["offers"]
    ((_, notice),) = hook.take()
    assert f"In the console:\n  http://127.0.0.1:{port}/#/batch/{held}\n" in notice

    # Another process gets its turn at the file, and the console sees what it did.
    assert project.dqrun("override", held, "--rule", 3, "--reason", "fine").status == 0
    me.send(me.decision(held, me.offer(held, "resume")))
    process.send_signal(signal.SIGTERM)
    ended = finish(process)
    assert (ended.status, ended.out, ended.err) == (0, "", f"HELD_POST_STAGE  1.csv  batch {held}\n")
    assert published(project) == [(1, -1)]


def test_it_outlives_a_warehouse_that_goes_away(duckdb_project, request):
    server = PostgresServer()
    request.addfinalizer(server.remove)
    warehouse, news = PostgresWarehouse(server, "watched"), []
    project = set_up(duckdb_project, settings={"console": {"refresh_seconds": 0.2, "run_every_seconds": 1}})
    project.write_yaml("profiles.yml", {"invoices": {"target": "dev", "outputs": {"dev": warehouse.output()}}})
    deliver(project, "1.csv", "1,1")
    server.stop()
    with serving(project, watch=True, on_news=news.append) as address:
        me = Caller(address)
        assert (me.get("state")["version"], "Cannot connect" in me.get("state")["trouble"]) == (None, True)
        server.start()
        eventually(lambda: states_in(me) == ["PUBLISHED"])

        with aside():
            server.stop()
            deliver(project, "2.csv", "2,2")
        eventually(lambda: me.get("state")["trouble"])
        assert (states_in(me), me.call("GET", "/health").status_code) == (["PUBLISHED"], 200)
        server.start()
        eventually(lambda: states_in(me) == ["PUBLISHED"] * 2 and not me.get("state")["trouble"])
    assert warehouse.sql("select id from main.orders order by 1") == [(1,), (2,)]
    assert [line.split()[1] for line in news if line.startswith("PUBLISHED")] == ["1.csv", "2.csv"]


def test_it_says_when_it_deploys_a_saved_rule(duckdb_project):
    project, news = set_up(duckdb_project, [rule("between", "amount", max=1000)]), []
    assert project.dqrun("run").status == 0
    project.rules(rule("between", "amount", max=250), source="orders")
    with serving(project, watch=True, on_news=news.append):
        eventually(lambda: news)
    assert news == ["Deployed: Rule 1: max_value from 1000 to 250"]


def test_an_error_after_publishing_is_in_the_inbox(duckdb_project):
    project, news = set_up(duckdb_project, receipt="in the way/{stem}.csv"), []
    project.write("in the way", "a file, where the folder should be")
    deliver(project, "1.csv", "1,1")
    with serving(project, watch=True, on_news=news.append) as address:
        me = Caller(address)
        eventually(lambda: "but its receipt is not written" in me.get("inbox")["html"])
        assert "something needs a look</h1>" in me.get("inbox")["html"]
    assert published(project) == [(1, 1)]
