"""A notice as one service needs it: within its limits, calling nobody, and with its lines apart."""

import re

from apprise import NotifyBase, NotifyFormat, OverflowMode
from apprise.conversion import convert_between

from dqrun._notices.notice import Notice

_TEAMS = "Power Automate / Workflows (for MSTeams)"
_TAKE_TEXT_AS_IT_IS = ("E-Mail", "JSON", "XML", "Form")
# Apprise sends these plain text, which they then read as Markdown.
_READ_TEXT_AS_MARKDOWN = ("Discord", "Guilded", "Mattermost")
_JOIN_SINGLE_LINES = (_TEAMS, "Cisco Webex Teams")
# Apprise says 1,000 characters, but a card may have 28 kB.
_TEAMS_CHARACTERS = 4000
_AT_MENTION = re.compile(r"(?<!\w)@|@(?=everyone|here|&?\d)")
_TAG_MENTION = re.compile(r"(?i)<(?=[!@#]|at>|users/)")
_SHORTENED = "(Shortened to fit.)"


def fit(notice: Notice, service: NotifyBase) -> tuple[str, str, bool]:
    """The title, the body, and whether they fit one message. The last paragraph has the commands, and stays whole."""
    title = _escaped(notice.title, service)
    details, _, commands = notice.body.rpartition("\n\n")
    lines = details.split("\n")
    body = _escaped(notice.body, service)
    while lines and service.overflow_mode != OverflowMode.SPLIT and not _fits(title, body, service):
        lines.pop()
        body = _escaped("\n".join([*lines, _SHORTENED, "", commands]), service)
    return title, body, _fits(title, body, service)


def _escaped(text: str, service: NotifyBase) -> str:
    name = str(service.service_name)
    if name in _TAKE_TEXT_AS_IT_IS:
        return text
    if name != "Slack":  # Apprise escapes its tags.
        text = _TAG_MENTION.sub("<\N{ZERO WIDTH SPACE}", text)
    text = _AT_MENTION.sub("@\N{ZERO WIDTH SPACE}", text)
    if name in _READ_TEXT_AS_MARKDOWN and service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.TEXT:
        text = re.sub(r"[\\*_~`|\[]", r"\\\g<0>", text)
    return re.sub(r"\n+", "\n\n", text) if name in _JOIN_SINGLE_LINES else text


def _fits(title: str, body: str, service: NotifyBase) -> bool:
    """The title is counted too, with room for its markup, as many services put it in the body."""
    text, form = f"{title}\r\n{body}", service.resolve_format(NotifyFormat.TEXT)
    sent = service.dialect_convert(convert_between(NotifyFormat.TEXT, form, text), form)
    limit = _TEAMS_CHARACTERS if str(service.service_name) == _TEAMS else service.body_maxlen
    has_too_many_lines = 0 < service.body_max_line_count <= text.count("\n")
    # Services count an emoji as two characters.
    return len(sent.encode("utf-16-le")) // 2 + 20 <= limit and not has_too_many_lines
