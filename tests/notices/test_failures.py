"""Destinations that fail, hang or are set up wrongly."""

import json
import logging

import pytest
from support.project import finish, rule
from support.warehouses import free_port

from dqrun._config.loading import SettingsError, load_settings

SECRET = "s3cr3tw0rd"


@pytest.mark.slow
def test_failed_deliveries_change_nothing_keep_secrets_and_are_tried_again(people, endpoints, monkeypatch, caplog):
    failing, working, _ = endpoints
    failing.status, failing.answer = 500, SECRET.encode()
    caplog.set_level(logging.INFO)
    monkeypatch.setenv("TOKEN", SECRET)
    token = "{{ env_var('TOKEN') }}"
    notify = [
        failing.entry(name="chat", url=f"json://user:{token}@{failing.address}/{token}"),
        working.entry(),
        f"mailto://user:{token}@127.0.0.1:{free_port()}?from=a@example.com&to=b@example.com",
        f"nosuchservice://{token}",
        "{{ env_var('NOT_SET') }}",
        "{{ env_var('NOT_SET', '') }}",
    ]
    sinks = [failing.entry(url=f"http://user:{token}@{failing.address}"), f"http://u:{token}@127.0.0.1:{free_port()}"]
    project = people(notify=notify, sinks=sinks)
    project.rules(rule("not_null", "name"))
    for number in range(4):
        project.write(f"landing/{number}.csv", "id,name\n1,a\n")
    titles = [f"test: {number}.csv is published" for number in range(4)]

    run = project.dqrun("run", "--json")
    assert (run.status, run.json["errors"], working.titles()) == (0, [], titles)
    assert [
        line.removeprefix("Warning: Not everything was sent to ").split(". ")[0] for line in run.err.splitlines()
    ] == [
        "notify 'chat': it answered HTTP 500",
        "notify entry 3: it could not be reached, or refused the notice",
        "notify entry 4: its url is not one that Apprise knows",
        "notify entry 5: the environment variable NOT_SET is not set",
        "sinks entry 1: it answered HTTP 500",
        "sinks entry 2: it could not be reached",
    ]
    assert [path for path, _, _ in failing.requests].count(f"/{SECRET}") == 3

    failing.status = 200
    retried = project.dqrun("notify", "--json", "--verbose")
    assert (retried.status, len(retried.json["errors"])) == (2, 5)
    assert [(each["sent"], each["pending"]) for each in retried.json["destinations"]] == [
        (4, 0), (0, 0), (0, 4), (0, 4), (0, 4), (0, 0), (0, 4), (0, 4),
    ]  # fmt: skip
    assert "not that of the bulk API" in retried.json["destinations"][6]["error"]
    assert [json.loads(body)["title"] for path, _, body in failing.requests if path == f"/{SECRET}"][3:] == titles
    ledger = project.sql("select * from main_dq.dqrun_ledger_delivery")
    assert SECRET not in run.text + retried.text + caplog.text + str(ledger)


@pytest.mark.slow
def test_a_process_ends_while_its_endpoints_still_hang(people, endpoints):
    """They never finish answering, so a process that waited for them would never end."""
    hung, hung_sink, working = endpoints
    hung.status = hung_sink.status = None
    notify = [{"url": hung.entry()["url"]}, working.entry()]
    project = people(notify=notify, sinks=[f"http://{hung_sink.address}"])
    project.rules(rule("not_null", "name"))
    project.write("landing/a.csv", "id,name\n1,a\n")
    project.write("landing/b.csv", "id,name\n1,\n")
    titles = ["test: a.csv is published", "test: b.csv is held at POST_STAGE"]

    run = finish(project.start("run"))
    assert (run.status, working.titles()) == (1, titles)
    assert run.err.count("it did not answer in time") == 2
    assert (len(hung.requests), len(hung_sink.requests)) == (1, 1)

    hung.status = 200
    people(notify=notify).dqrun("notify")
    assert (hung.titles(), working.titles()) == (titles, [])


def test_without_destinations_no_sending_code_is_loaded(people):
    project = people()
    project.rules(rule("not_null", "name"))
    project.write("landing/a.csv", "id,name\n1,a\n")
    is_for_sending = "'apprise' in m or m.startswith('dqrun._notices.') and not m.endswith('.commands')"
    script = f"import dqrun, sys; dqrun.run(); print([m for m in sys.modules if {is_for_sending}])"
    run = finish(project.start(program=("-c", script)))
    assert (run.status, run.out.splitlines()[-1]) == (0, "[]")
    assert project.sql("select count(*) from main_dq.dqrun_ledger_delivery") == [(0,)]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (
            f"notify:\n  - url: json://{SECRET}\n    events: [hold]",
            "line 3: notify.0.events.0: Input should be 'passed'",
        ),
        (f"notify:\n  - json://{SECRET}\n  - json://{SECRET}", "give each its own `name`"),
        (f"notify: json://{SECRET}", "line 1: notify: Input should be a valid list"),
        (f"sinks:\n  - url: http://{SECRET}\n    index: Upper", "line 3: sinks.0.index"),
    ],
)
def test_wrong_settings_are_named_without_the_url(tmp_path, text, fault):
    (tmp_path / "dqrun.yml").write_text(text)
    with pytest.raises(SettingsError) as raised:
        load_settings(tmp_path)
    assert fault in str(raised.value)
    assert SECRET not in str(raised.value)


@pytest.mark.slow
def test_two_commands_at_once_send_a_notice_once(postgres_project, hook):
    project = postgres_project
    project.rules(rule("not_null", "id"))
    project.table("things", "id integer", [(1,)])
    project.dqrun("check", "test", "main.things")
    project.settings(notify=[hook.entry()], lock_wait_seconds=0)
    hook.may_answer.clear()

    first = project.start("notify")
    assert hook.was_asked.wait(300)
    second = project.dqrun("check", "test", "main.things")
    assert (second.status, "Another dqrun is working on the notices" in second.err) == (0, True)
    assert len(hook.requests) == 1
    hook.may_answer.set()
    assert finish(first).status == 0

    project.dqrun("notify")
    assert len({text for _, text in hook.take()}) == len(hook.requests) == 2
