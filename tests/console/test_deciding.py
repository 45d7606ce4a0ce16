"""Decisions through the console, beyond those of the week in tests/browser."""

import csv
import io
from datetime import UTC, datetime, timedelta

import pytest
from console.consoles import Caller, aside, eventually, serving, with_sign_in
from feeds import timetable
from feeds.orders import deliver, published, set_up, states
from feeds.sheets import assert_adds_up
from support.project import rule

from dqrun._console import snapshot
from dqrun._console.deciding import STALE

pytestmark = pytest.mark.slow


def run(project):
    return [batch["batch_id"] for batch in project.dqrun("run", "--json").json["batches"]]


def actions(project):
    with aside():
        return project.sql(
            "select action_code, given_name, login_name, is_done from main_dq.data_quality_action order by acted_at"
        )


def test_a_double_click_and_a_stale_page_do_nothing_twice_and_pages_do_not_wait(duckdb_project, issuer):
    settings = with_sign_in(issuer)
    project = set_up(
        duckdb_project, [rule("between", "amount", min=0, approvers="ann@example.com")], {"console": settings}
    )
    for number in (1, 2):
        deliver(project, f"{number}.csv", f"{number},-1")
    first, second = run(project)
    with serving(project, settings) as address:
        ann, bob = Caller(address, "ann"), Caller(address, "bob")
        click = ann.decision(first, ann.offer(first, "override"))
        other_tab, late = click | {"key": "another-tab"}, bob.decision(first, bob.offer(first, "abandon"))
        with aside():
            for caller, decision in ((ann, click), (ann, click), (ann, other_tab), (bob, late)):
                caller.send(decision)
            # After a reload, the work is still there.
            assert [job["message"] for job in Caller(address, "ann").get("state")["jobs"]] == [None, None]
            assert "2 batches are held" in bob.get("inbox")["html"] and len(bob.get("history")["sources"]) == 1
        assert ann.outcome(click) == ("done", "1.csv is published: 1 row in orders.")
        assert ann.outcome(other_tab) == bob.outcome(late) == ("refused", STALE)

        # Somebody with a terminal comes between.
        shown = bob.offer(second, "abandon")
        assert project.dqrun("override", second, "--rule", 1, "--reason", "fine", "--by", "ann@example.com").status == 0
        assert bob.decide(second, shown) == ("refused", STALE)
        assert bob.offer(second, "resume")["statement"] == ["1 row will be published to orders."]
        assert bob.decide(second, "resume", reason="=1+1") == ("done", "2.csv is published: 1 row in orders.")

        today = datetime.now(UTC).date()
        days = {"from": today - timedelta(1), "to": today + timedelta(1), "kind": "decisions"}
        trail = list(
            csv.DictReader(io.StringIO(bob.call("GET", "/api/audit.csv", params=days).content.decode("utf-8-sig")))
        )
        assert [(row["what"], row["by"], row["about"], row["detail"]) for row in trail] == [
            ("Resumed", "bob@example.com", "2.csv", "'=1+1"),
            ("Override", "ann@example.com", "2.csv", "fine"),
            ("Override", "ann@example.com", "1.csv", "because"),
        ]
        assert [bool(row["rule_name"]) for row in trail] == [False, True, True]
        assert (
            bob.get("audit", to=today - timedelta(2))["total"]
            == bob.get("audit", **{"from": "2999-01-01"})["total"]
            == 0
        )
        assert [each["what"] for each in bob.get("audit", kind="rules")["entries"]] == [
            "Assignment added",
            "Rule added",
        ]
    assert published(project) == [(1, -1), (2, -1)]
    assert [action[0] for action in actions(project)] == ["OVERRIDE", "OVERRIDE", "RESUME"]


def test_rows_are_searched_and_two_people_repair_them_from_a_workbook(postgres_project, issuer, monkeypatch):
    import openpyxl

    monkeypatch.setattr(snapshot, "_READY_BATCHES", 1)  # So that the older batch is read when it is asked for.
    settings = with_sign_in(issuer)
    rules = [
        rule("between", "amount", min=0, name="Positive", policy="TWO", approvers="ann@example.com|group:Risk"),
        rule("between", "id", max=129, name="Known", type="DROP"),
    ]
    project = set_up(postgres_project, rules, {"console": settings})
    project.write("dbt_project.yml", (project.path / "dbt_project.yml").read_text() + "vars: {dq_identity: login}\n")
    deliver(project, "1.csv", "1,1", *(f"{number},-{number}" for number in range(101, 131)), "2,x")
    project.rules(*rules, rule("layout", step="PRE_STAGE", threshold=50), source="orders")
    deliver(project, "2.csv", "3,3")
    held, _ = run(project)
    with serving(project, settings) as address:
        ann, bob = Caller(address, "ann"), Caller(address, "bob")
        rows = f"batches/{held}/rows"
        assert [
            (page["total"], len(page["rows"])) for page in (ann.get(f"{rows}/failing", start=at) for at in (0, 25))
        ] == [(30, 25), (30, 5)]
        (found,) = ann.get(f"{rows}/failing", search="KNOWN")["rows"]
        assert (found["cells"], found["bad"], found["problem"]) == (["130", "-130"], [0, 1], "Positive; Known")
        assert [row["cells"] for row in ann.get(f"{rows}/rejected")["rows"]] == [["33", "amount", "x", "2,x"]]

        offer = ann.offer(held, "set_aside")
        assert (
            offer["statement"][0] == "0 to 1 rows will be published to orders, and 30 to 31 rows will go to quarantine."
        )
        assert "until a second person approves" in ann.decide(held, offer)[1]
        assert [each["name"] for each in ann.get(f"batches/{held}")["offers"]] == ["override", "abandon"]
        assert bob.decide(held, "approve") == ("done", "1.csv is published: 1 row in orders, and 30 in quarantine.")
        assert [row["cells"] for row in ann.get(f"{rows}/failing", search="-130")["rows"]] == [
            ["130", "amount", "-130"]
        ]
        assert [(row["cells"], row["bad"]) for row in ann.get(f"{rows}/open", start=30)["rows"]] == [(["2", "x"], [1])]

        book = openpyxl.load_workbook(io.BytesIO(ann.call("GET", f"/api/batches/{held}/open-rows.xlsx").content))
        book.active.delete_rows(4, 28)
        book.active["B2"], book.active["B4"] = "101", "2"
        book.save(content := io.BytesIO())
        draft = ann.call("POST", f"/api/batches/{held}/corrections?name=Mine.XLSX", data=content.getvalue()).json()
        assert [row["changes"] for row in draft["rows"]] == [[["amount", "-101", "101"]], [], [["amount", "x", "2"]]]
        assert "until a second person" in ann.decide(held, "repair", file=draft["file"], choices=["1"])[1]
        approval = bob.offer(held, "approve")
        assert bob.get(f"batches/{held}/corrections/{approval['file']}") == draft
        assert bob.decide(held, approval, choices=[]) == ("done", "3 corrected rows published.")
        assert ann.offer(held, "withdraw")["statement"][0] == "4 rows, 3 of them repaired, will leave orders."
        assert ann.offer(held, "withdraw")["statement"][-1].startswith("It takes two people")
    assert published(project) == [(1, 1), (2, 2), (3, 3), (101, 101), (102, -102)]
    assert_adds_up(project)
    assert list((project.path / "target/dqrun/corrections").iterdir()) == []
    assert sorted(actions(project)) == sorted(
        (code, f"{name}@example.com", f"{name}@example.com", name == "bob")
        for code, name in (
            ("SET_ASIDE", "ann"),
            ("SET_ASIDE", "bob"),
            ("REPAIR", "ann"),
            ("REPAIR", "bob"),
            ("OVERRIDE", "bob"),
        )
    )


def test_a_gate_and_mine_first_and_an_identity_that_all_would_share(duckdb_project, issuer):
    settings, project = with_sign_in(issuer), duckdb_project
    set_up(project, [], {"console": settings})
    project.rules(
        rule("between", "id", min=0, owner="risk", source="test"), rule("between", "amount", min=0), source="orders"
    )
    project.write(
        "models/people.sql", "{{ dqrun.gate(data_source='test', key='id') }} select -1 as id union all select 1"
    )
    assert project.dbt("build", "--select", "+people").nodes["people"] == "error"
    deliver(project, "1.csv", "1,-1")
    (file,) = run(project)
    with serving(project, settings) as address:
        ann, bob = Caller(address, "ann"), Caller(address, "bob")
        for caller, is_mine in ((ann, False), (bob, True)):
            html = caller.get("inbox")["html"]
            assert (html.index(">people</a>") < html.index(">1.csv</a>"), ">Yours<" in html) == (is_mine, is_mine)
        (gate,) = set(bob.get("inbox")["offers"]) - {file}
        assert [row["cells"] for row in bob.get(f"batches/{gate}/rows/failing")["rows"]] == [["-1"]]
        assert bob.decide(gate, "set_aside") == ("done", "people goes on with its next dbt build.")
        with aside():
            assert project.dbt("build", "--select", "people").status == 0
        eventually(lambda: "1 batch is held" in bob.get("inbox")["html"] and bob.get("state"))

        project.write(
            "dbt_project.yml", (project.path / "dbt_project.yml").read_text() + "vars: {dq_identity: warehouse_user}\n"
        )
        project.rules(rule("between", "amount", min=0, policy="TWO"), source="orders")
        assert ann.decide(file, "abandon") == ("done", "That is recorded. 1.csv is abandoned.")
        deliver(project, "2.csv", "2,-1")
        (later,) = run(project)
        state, message = ann.decide(later, "override")
        assert (state, "all who sign in to the console share one" in message) == ("refused", True)
    assert project.sql("select id from main.people") == [(1,)]
    assert [each for each in states(project) if each[0]] == [("1.csv", "ABANDONED"), ("2.csv", "HELD_POST_STAGE")]


def test_a_set_is_counted_and_decided_as_a_whole(duckdb_project):
    project = timetable.set_up(duckdb_project)
    timetable.deliver(project, 1, routes=["1,Harbour line"])
    route, _, departure = run(project)
    with serving(project) as address:
        me = Caller(address)
        assert (me.get("inbox")["offers"][route], f"It waits for batch {departure}" in me.get("inbox")["html"]) == (
            [],
            True,
        )
        assert me.offer(departure, "set_aside")["statement"][:3] == [
            "1 row will be published to departure, and 1 row will go to quarantine.",
            "1 row will be published to route.",
            "2 rows will be published to stop.",
        ]
        _, outcome = me.decide(departure, "set_aside")
        assert outcome.endswith(
            "is published: 1 row in departure, and 1 in quarantine; 1 row in route; 2 rows in stop."
        )
        leaving = [line.partition(".")[0] for line in me.offer(route, "withdraw")["statement"][:3]]
        assert leaving == ["1 row will leave route", "2 rows will leave stop", "1 row will leave departure"]
        assert me.decide(route, "withdraw")[0] == "done"
    assert timetable.published(project) == [[], [], []]
