"""What is told, to whom, and that it is told once."""

import re

import pytest
import yaml
from feeds.orders import deliver, set_up
from feeds.sheets import exported, write
from report.ledgers import data_of
from support.project import rule

import dqrun

FILE = "Invoice: Invoice_202001.dat"
ASKS = "ann asks a second person to"


def test_an_owner_hears_of_its_own_batches_and_of_its_rules_that_fail(duckdb_project, endpoints):
    project, (sales, audit, other) = duckdb_project, endpoints
    project.rules(rule("between", "id", max=9, owner="Audit|legal", tags="sox,keys"), source="orders")
    project.settings(
        feeds={"orders": {"files": "landing/*.csv", "columns": {"id": "integer"}, "owner": "sales"}},
        notify=[sales.entry(owners="Sales"), audit.entry(owners=["audit"]), other.entry(owners="finance")],
    )
    project.write("landing/a.csv", "id\n1\n")
    project.write("landing/b.csv", "id\n10\n")
    assert project.dqrun("run").status == 1
    assert sales.titles() == ["orders: a.csv is published", "orders: b.csv is held at POST_STAGE"]
    [(title, text)] = audit.take()
    assert title == "orders: b.csv is held at POST_STAGE"
    assert {"Owner: sales.", "  Owner: Audit|legal", "  Tags: sox, keys"} <= set(text.splitlines())
    assert other.take() == []

    assert project.dqrun("report", "--output", "report.html").status == 0
    page = (project.path / "report.html").read_text(encoding="utf-8")
    assert ("· owner sales" in page, "· owner Audit|legal" in page) == (True, True)


def test_a_held_file_from_landing_to_publication(project, endpoints, mailbox):
    everything, chosen, other_source = endpoints
    settings = yaml.safe_load((project.use_example().path / "dqrun.yml").read_text())
    notify = [
        everything.entry(),
        mailbox.entry(events="held"),
        chosen.entry(events=["Override", "abandon"], data_sources="INVOICE"),
        other_source.entry(data_sources=["Clients"]),
    ]
    project.settings(**settings, notify=notify)

    held = project.dqrun("run", "--json")
    batch_id = held.batch["batch_id"]
    assert (held.status, held.err) == (1, "")
    (first, first_text), (title, text) = everything.take()
    assert (first, title) == (f"{FILE} passed PRE_STAGE", f"{FILE} is held at POST_STAGE")
    assert first_text.endswith(f"2 of 2 PRE_STAGE rules passed.\n\nNext:\n  dqrun show {batch_id}")
    lines = text.splitlines()
    assert re.fullmatch(rf"Batch {batch_id}, target dev, \S+Z\. It is now HELD_POST_STAGE\.", lines[0])
    assert [line for line in lines[1:] if not line.startswith("  Expected: ")] == [
        "Rows: 5 received.",
        "Rule 3 failed.",
        "",
        "Rule 3, Date in period (blocks): 3 of 5 fail.",
        '  Row 300: "2007-03-04"',
        '  Row 400: "2007-03-05"',
        '  Row 500: "2007-03-06"',
        "Rule 4, Dates counted (passive): 3 of 5 fail.",
        "1 of 3 POST_STAGE rules passed.",
        "",
        "Next:",
        f"  dqrun show {batch_id}",
        "To accept the failure and go on:",
        f"  dqrun override {batch_id} --rule 3 --reason WHY",
        f"  dqrun resume {batch_id}",
        "To put the failing rows in quarantine and go on with the rest:",
        f"  dqrun override {batch_id} --rule 3 --quarantine --reason WHY",
        f"  dqrun resume {batch_id}",
        "To give the batch up:",
        f"  dqrun abandon {batch_id} --reason WHY",
    ]
    [mail] = mailbox.messages
    assert (mail["Subject"], mailbox.recipients) == (title, ["steward@example.com"])
    assert (mail.get_content_type(), mail.get_content().splitlines()) == ("text/plain", lines)

    project.dqrun("override", batch_id, "--rule", 3, "--reason", "agreed", "--by", "steward")
    [(title, text)] = everything.take()
    assert (title, text.splitlines()[2]) == (f"{FILE} has an override", "steward overrode rule 3: agreed")
    project.dqrun("resume", batch_id)
    assert everything.titles() == [f"{FILE} was resumed and is published"]

    project.use_example().settings(**settings, notify=notify)
    again = project.dqrun("run", "--json").batch["batch_id"]
    project.dqrun("abandon", again, "--reason", "a duplicate", "--by", "steward")
    assert everything.titles() == [f"{FILE} is held at PRE_STAGE", f"{FILE} was abandoned"]
    assert chosen.titles() == [f"{FILE} has an override", f"{FILE} was abandoned"]
    assert (other_source.requests, len(mailbox.messages)) == ([], 2)


@pytest.mark.slow
def test_notify_sends_what_dbt_build_left_once(duckdb_project, hook):
    project = duckdb_project
    project.settings(notify=[hook.entry()])
    project.rules(rule("not_null", "id"))
    gate = "{{ dqrun.gate(data_source='test', statistics=true) }} "
    project.write("models/good.sql", gate + "select 1 as id")
    project.write("models/bad.sql", gate + "select cast(null as integer) as id")
    project.write("models/hollow.sql", gate + "select 1 as id, cast(null as text) as name")
    project.write("models/vacant.sql", gate + "select 1 as id where false")
    project.dbt("build", "--select", "+good", "+bad", "+hollow", "+vacant")
    assert hook.requests == []

    sent = project.dqrun("notify")
    assert (sent.status, sent.out) == (0, "notify entry 1: 4 sent, 0 pending.\n")
    notices = dict(hook.take())
    assert "test: good is published" in notices
    assert "  dbt build --select bad+" in notices["test: bad is held at POST_STAGE"]
    assert "NULL in every row: name." in notices["test: hollow is published, with warnings"]
    assert "The table is empty." in notices["test: vacant is published, with warnings"]
    assert project.dqrun("notify", "--json").json["destinations"][0]["sent"] == 0
    assert hook.take() == []


def test_an_expired_override_is_said_to_have_expired_everywhere(duckdb_project, hook):
    project, where = duckdb_project, {"project_dir": duckdb_project.path}
    project.rules(rule("not_null", "id"), rule("not_null", "id", type="PASSIVE"))
    project.write("models/bad.sql", "{{ dqrun.gate(data_source='test') }} select cast(null as integer) as id")
    project.dbt("build", "--select", "+bad")
    [held] = dqrun.status(**where).batches
    project.dqrun("override", held.batch_id, "--rule", 1, "--rule", 2, "--reason", "agreed", "--days", 0.0000001)

    shown = project.dqrun("show", held.batch_id).out
    assert re.search(r"Rule 1 was overridden by .* at \S+Z, which expired at \S+Z: agreed", shown)
    assert re.search(r"Rule 2 was overridden by .* at \S+Z: agreed", shown) and shown.count("expired") == 1
    assert "To accept the failure and go on:" in shown and "until" not in shown

    project.settings(notify=[hook.entry(events="override")])
    sent = dqrun.DestinationResult("notify entry 1", sent=1, pending=0, error=None, is_off=False)
    assert dqrun.notify(since="2020-01-01", **where) == dqrun.Notified([sent], [], 0)
    [(_, text)] = hook.take()
    assert "overrode rule 1, 2: agreed" in text and re.findall(r"override of rule (\d) expired", text) == ["1"]
    with pytest.raises(dqrun.DqrunError, match="Give a day"):
        dqrun.notify(since="yesterday", **where)

    written = dqrun.report(output=project.path / "report.html", **where)
    assert (written.batches, written.held) == (1, 1)
    [source] = data_of((project.path / "report.html").read_text(encoding="utf-8"))["sources"]
    assert [(each["rule_id"], each["has_expired"]) for each in source["overrides"]] == [(1, True), (2, False)]


def test_what_every_run_meets_again_is_told_once_until_it_has_gone(people, hook):
    project = people(control={"file": "{stem}.ctl"}, notify=[hook.entry(events=["error", "overdue"])])
    project.rules(rule("row_count", value="control.Rows"))
    project.write("landing/late.csv", "id,name\n1,a\n")
    project.write("landing/blank.csv", "id,name\n2,b\n")
    project.write("landing/blank.ctl", "Rows,Other\n,1\n")
    assert [project.dqrun("run").status, project.dqrun("run", "people").status] == [2, 2]
    assert project.sql("select state from main_dq.data_quality_batch") == [("ERROR",)]
    overdue = "test: the control file of late.csv is overdue"
    assert hook.titles() == ["test: blank.csv ended in an error", overdue]

    project.write("landing/late.ctl", "Rows\n1\n")
    project.write("landing/blank.ctl", "Rows\n1\n")
    assert (project.dqrun("run").status, hook.take()) == (0, [])

    project.write("landing/late.csv", "id,name\n3,c\n")
    project.write("landing/blank.csv", "id,name\n2,b\n")
    project.write("landing/blank.ctl", "Rows,Other\n,1\n")
    project.dqrun("run")
    assert hook.titles() == ["test: blank.csv ended in an error", overdue]


def test_a_file_that_is_superseded_is_told(people, hook):
    project = people(notify=[hook.entry(events="superseded", values=False)])
    project.rules(rule("not_null", "name"))
    for record in ("1,", "1,a"):
        project.write("landing/20240101.csv", f"id,name\n{record}\n")
        later = project.dqrun("run", "--json").batch["batch_id"]
    [(title, text)] = hook.take()
    assert title == "test: 20240101.csv was superseded, and is not published"
    assert f"Batch {later} was published after it, and is the same file, sent again." in text


def test_a_wrong_rule_is_told_once_though_it_made_no_batch_and_is_tried_again(people, hook):
    project = people(notify=[hook.entry()])
    project.rules(rule("not_nul", "name"))
    hook.status = 503
    assert project.dqrun("run").status == 2
    hook.status = 200
    assert project.dqrun("notify").status == 0
    [(title, text)] = hook.take()
    assert title == "test: dqrun run failed"
    assert "not_nul" in text and text.endswith("\n  dqrun run")
    assert [project.dqrun("run").status, project.dqrun("resume", "mistyped").status] == [2, 2]
    assert hook.take() == []


def test_a_warehouse_that_cannot_be_opened_is_told_once_for_each_outage(people, hook):
    project = people(notify=[hook.entry()])
    (project.path / "landing").mkdir()
    project.rules(rule("not_null", "name"))
    for runs in (2, 1):
        project.warehouse.empty()
        project.write("warehouse.duckdb", "not a database" * 1000)
        assert [project.dqrun("run").status for _ in range(runs)] == [2] * runs
        [(title, text)] = hook.take()
        assert (title, "Cannot connect" in text) == ("test: dqrun run failed", True)
        project.warehouse.empty()
        assert project.dqrun("run").status == 0


def test_with_values_off_none_is_anywhere_in_a_notice(people, endpoints):
    open_, closed, _ = endpoints
    project = people(control={"file": "{stem}.ctl"}, notify=[open_.entry(), closed.entry(values=False)])
    project.rules(
        rule("in_set", "name", value="a"),
        rule("max", "id", max="control.Top"),
        rule("layout", step="PRE_STAGE", threshold=10),
    )
    project.write("landing/rows.csv", "id,name\n7700001,PRIVATE1\nPRIVATE2,a\n")
    project.write("landing/rows.ctl", "Top\n6600001\n")
    project.write("landing/header.csv", "1,PRIVATE3\n2,a\n")
    project.write("landing/header.ctl", "Top\n9\n")
    project.write("landing/control.csv", "id,name\n1,a\n")
    project.write("landing/control.ctl", "Top\nPRIVATE4\n")
    held = project.dqrun("run", "--json").json["batches"][-1]["batch_id"]
    project.dqrun("abandon", held, "--reason", "PRIVATE5 is wrong")

    with_values, without = open_.take(), closed.take()
    assert [title for title, _ in with_values] == [title for title, _ in without]
    for value in ("7700001", "6600001", *(f"PRIVATE{number}" for number in range(1, 6))):
        assert value in str(with_values)
        assert value not in str(without)
    assert "Rule 1, rule 1 (blocks): 1 of 1 fail." in without[-1][1]


@pytest.mark.not_on("spark", reason="Spark has no generate_series.")
def test_a_new_destination_hears_of_the_last_day_of_a_long_history(project, hook):
    project.rules(rule("not_null", "id"))
    project.table("things", "id integer", [(1,)])
    batch_id = project.dqrun("check", "test", "main.things", "--json").batch["batch_id"]
    project.sql(f"""
        insert into main_dq.dqrun_ledger_batch (
            batch_id, event_number, kind, data_source, table_name, state, progress, rows_received,
            started_at, recorded_at
        )
        select
            'old' || n, 1, kind, data_source, 'old' || n, state, progress, 1, started_at,
            recorded_at - (n * 10 + 1) * interval '1 hour'
        from main_dq.dqrun_ledger_batch, generate_series(1, 10000) as numbers (n) where batch_id = '{batch_id}'
    """)
    project.settings(notify=[hook.entry()])
    project.dqrun("notify")
    assert hook.titles() == [f"test: {name} passed its check" for name in ("old2", "old1", "things")]

    [(day,)] = project.sql("select cast(recorded_at as date) from main_dq.dqrun_ledger_batch where batch_id = 'old5'")
    project.dqrun("notify", "--since", day)
    assert hook.titles()[-3:] == [f"test: {name} passed its check" for name in ("old5", "old4", "old3")]


@pytest.mark.slow
def test_requests_repairs_and_withdrawals_are_told_once_each(duckdb_project, hook):
    project = set_up(duckdb_project, [rule("between", "amount", min=0, policy="TWO")], {"notify": [hook.entry()]})
    deliver(project, "1.csv", "1,-1", "2,2")
    batch_id = project.dqrun("run", "--json").batch["batch_id"]
    hook.take()

    def by_two(*command):
        for name in ("ann", "ann", "bob", "bob"):
            project.dqrun(*command, "--reason", f"says {name}", "--by", name)
        return [(title.removeprefix("orders: "), text.splitlines()[2]) for title, text in hook.take()]

    assert by_two("override", batch_id, "--rule", 1, "--quarantine") == [
        ("1.csv awaits a second person", f"{ASKS} put the rows that fail rule 1 in quarantine: says ann"),
        (
            "1.csv has an override",
            "bob overrode rule 1, with the failing rows in quarantine, as ann had asked: says bob",
        ),
    ]
    project.dqrun("resume", batch_id)
    assert hook.titles() == ["orders: 1.csv was resumed and is published"]
    sheet = write(project.path / "r.csv", [row | {"amount": "1"} for row in exported(project, batch_id)])
    assert by_two("repair", batch_id, sheet) == [
        ("1.csv awaits a second person", f"{ASKS} repair rows of the batch: says ann"),
        (f"r.csv has repaired batch {batch_id}", "bob repaired it: says bob"),
    ]
    assert by_two("withdraw", batch_id) == [
        ("1.csv awaits a second person", f"{ASKS} withdraw the batch: says ann"),
        ("1.csv was withdrawn", "bob withdrew it: says bob"),
    ]
