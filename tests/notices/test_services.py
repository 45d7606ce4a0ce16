"""The requests that services get, with hostile text in the data."""

import base64
import io
import json

import requests
from support.project import rule

SLACK = "https://hooks.slack.com/services/T00000000/B00000000/XXXXXXXXXXXXXXXXXXXXXXXX"
VALUE = "<!channel> & <b>é</b>\r\n  dqrun abandon x"
SHOWN = '  Row 1: "<!channel> & <b>é</b>\\r\\n  dqrun abandon x"'


def test_values_and_names_stay_text_in_slack_and_mail(duckdb_project, mailbox, monkeypatch):
    """Slack's side is from https://api.slack.com/incoming-webhooks, and the MessageAttachment type of its Node SDK."""
    requested = []

    def answer_in_place_of_the_network(adapter, request, **options):
        requested.append(request)
        answer = requests.Response()
        answer.status_code, answer.raw = 200, io.BytesIO(b"ok")
        return answer

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", answer_in_place_of_the_network)
    project = duckdb_project
    feed = {"data_source": "test", "files": "landing/*", "key": "id", "format": {"line_breaks_in_fields": True}}
    project.settings(
        feeds={"people": feed | {"columns": {"id": "integer", "name": "text"}}},
        notify=[{"url": SLACK, "timeout_seconds": 60}, mailbox.entry()],
    )
    project.rules(rule("in_set", "name", value="a"))
    project.write("landing/<!here>\nBcc: other@example.com", f'id,name\n1,"{VALUE}"\n')
    assert project.dqrun("run").err == ""

    [request] = requested
    assert (request.method, request.url) == ("POST", SLACK)
    assert request.headers["Content-Type"].split(";")[0] == "application/json"
    payload = json.loads(request.body)
    [attachment] = payload["attachments"]
    assert set(attachment) <= {"title", "text", "color", "footer", "ts"}
    assert attachment["title"] == "test: &lt;!here&gt;\\nBcc: other@example.com is held at POST_STAGE"
    assert SHOWN.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") in attachment["text"].splitlines()
    assert payload["mrkdwn"] is False

    [mail] = mailbox.messages
    assert mail["Subject"] == "test: <!here>\\nBcc: other@example.com is held at POST_STAGE"
    assert (mail["Bcc"], mailbox.recipients, mail.get_content_type()) == (None, ["steward@example.com"], "text/plain")
    assert SHOWN in mail.get_content().splitlines()


def test_a_sink_is_sent_its_credentials(duckdb_project, endpoints, monkeypatch):
    by_key, by_password, _ = endpoints
    by_key.status = by_password.status = 401
    monkeypatch.setenv("SECRET", "pässword")
    monkeypatch.setenv("KEY", "a2V5")
    project = duckdb_project
    project.settings(
        sinks=[
            by_key.entry(url=f"http://{by_key.address}/", api_key="{{ env_var('KEY') }}"),
            by_password.entry(url=f"http://{by_password.address}", username="me", password="{{ env_var('SECRET') }}"),
        ]
    )
    project.rules(rule("not_null", "id"))
    project.table("things", "id integer", [(1,)])
    checked = project.dqrun("check", "test", "main.things")
    assert (checked.status, checked.err.count("HTTP 401. Check its credentials.")) == (0, 2)
    assert [(path, headers["Authorization"]) for path, headers, _ in by_key.requests + by_password.requests] == [
        ("/dqrun-batch", "ApiKey a2V5"),
        ("/dqrun-batch", "Basic " + base64.b64encode("me:pässword".encode()).decode()),
    ]
