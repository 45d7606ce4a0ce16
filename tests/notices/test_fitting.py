"""Chat services' limits and markup. Each request goes to a loopback endpoint, so no service's rendering is tested."""

import json

import pytest
import requests

from dqrun._notices.channel import Channel
from dqrun._notices.notice import Notice

DISCORD = f"discord://{'1' * 18}/{'t' * 64}"
TEAMS = "workflows://teams.invalid:443/workflow/signature"
COMMANDS = "Next:\n  dqrun show k7m2x9q4tb\nTo give the batch up:\n  dqrun abandon k7m2x9q4tb --reason WHY"
MENTIONS = ["@everyone", "@here", "@channel", "@all", "<@123>", "<@&123>", "<!channel>", "<at>x</at>", "<users/all>"]


@pytest.fixture
def sent(hook, monkeypatch):
    send = requests.adapters.HTTPAdapter.send

    def to_loopback(adapter, request, **options):
        request.url = f"http://{hook.address}/"
        return send(adapter, request, timeout=60)

    def deliver(url, details, title="a.csv is held"):
        hook.accepted.clear()
        Channel(url, 60).send(Notice("held", title, details.splitlines(), COMMANDS.splitlines()))
        return [json.loads(body) for body in hook.accepted]

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", to_loopback)
    return deliver


def test_a_long_notice_fits_and_keeps_its_commands(sent):
    details = "\n".join(f"Row {number}: {'😀_' * 30}" for number in range(200))
    [discord] = sent(DISCORD, details)
    assert 1800 < len(discord["content"].encode("utf-16-le")) // 2 <= 2000
    assert discord["content"].startswith("a.csv is held\r\nRow 0: 😀\\_")
    assert discord["content"].endswith(f"(Shortened to fit.)\n\n{COMMANDS}")
    [chat] = sent("gchat://workspace/key/token", details)
    assert len(chat["text"]) <= 4000 and chat["text"].endswith("abandon k7m2x9q4tb --reason WHY")


def test_commands_that_fit_no_one_message_take_several(sent, hook, monkeypatch):
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 60)
    parts = [part["message"] for part in sent(f"json://{hook.address}", "Rule 3 failed.")]
    assert max(map(len, parts)) <= 60 and " ".join(parts).split()[-11:] == COMMANDS.split()[-11:]


@pytest.mark.parametrize(
    "url", [DISCORD, DISCORD + "?format=markdown", TEAMS, "mmost://chat.invalid/token", "gchat://workspace/key/token"]
)
def test_a_value_calls_nobody(sent, url):
    [payload] = sent(url, " ".join([*MENTIONS, "ann@example.com"]), title="@everyone.csv")
    text = json.dumps(payload, ensure_ascii=False).replace("\\\\", "")
    assert [mention for mention in MENTIONS if mention in text] == []
    assert "@\N{ZERO WIDTH SPACE}everyone" in text and "ann@example.com" in text


def test_teams_gets_each_line_as_a_paragraph(sent):
    [payload] = sent(TEAMS, "Rows: 5 received\nRule 3 failed")
    text = payload["attachments"][0]["content"]["body"][-1]["text"].replace("\\", "")
    assert text.split("\n\n") == ["Rows: 5 received", "Rule 3 failed", *COMMANDS.split("\n")]
