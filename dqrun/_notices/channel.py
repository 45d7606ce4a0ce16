"""Sending to one Apprise URL as its service needs: within its limits, calling nobody, and with the lines apart."""

import logging
import re

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType, OverflowMode
from apprise.conversion import convert_between

from dqrun._notices.dispatch import Undelivered
from dqrun._notices.notice import Notice

_TYPES = {
    "passed": NotifyType.SUCCESS,
    "resumed": NotifyType.SUCCESS,
    "warning": NotifyType.WARNING,
    "overdue": NotifyType.WARNING,
    "held": NotifyType.FAILURE,
    "error": NotifyType.FAILURE,
}
_TEAMS = "Power Automate / Workflows (for MSTeams)"
_TAKE_TEXT_AS_IT_IS = ("E-Mail", "JSON", "XML", "Form")
# Apprise sends these plain text, which they then read as Markdown.
_READ_TEXT_AS_MARKDOWN = ("Discord", "Guilded", "Mattermost")
_JOIN_SINGLE_LINES = (_TEAMS, "Cisco Webex Teams")
# Apprise says 1,000 characters, but a card may have 28 kB.
_TEAMS_CHARACTERS = 4000
_AT_MENTION = re.compile(r"(?<!\w)@|@(?=everyone|here|&?\d)")
_TAG_MENTION = re.compile(r"(?i)<(?=[!@#]|at>|users/)")


class Channel:
    def __init__(self, url: str, timeout_seconds: float) -> None:
        # Apprise logs URLs that it cannot parse, and an orchestrator keeps whatever reaches the root logger.
        logging.getLogger("apprise").propagate = False
        # With its own timeout or async mode, Apprise sends on threads that a hung server keeps from ending.
        asset = AppriseAsset(
            app_id="dqrun", app_desc="dqrun", image_url_mask="", image_url_logo="", async_mode=False, service_timeout=0
        )
        service = Apprise.instantiate(url, asset=asset)
        if service is None:
            raise Undelivered("its url is not one that Apprise knows. See docs/notices.md for the forms")
        service.socket_connect_timeout = service.socket_read_timeout = timeout_seconds + 1
        self._service, self._overflow = service, service.overflow_mode
        self._apprise = Apprise(service, asset=asset)

    def send(self, notice: Notice) -> None:
        kind = _TYPES.get(notice.event, NotifyType.INFO)
        self._service.overflow_mode = self._overflow
        title, body, is_one_message = _fitted(notice, self._service)
        if not is_one_message:  # Not even the commands fit, as in an SMS.
            self._service.overflow_mode = OverflowMode.SPLIT
        with self._apprise.notify(body, title, kind, body_format=NotifyFormat.TEXT) as result:
            if result:
                return
            logged = " ".join(str(entry) for entry in result.logs())
        if status := re.search(r"error=(\d{3})\b", logged):
            raise Undelivered(f"it answered HTTP {status[1]}")
        raise Undelivered("it could not be reached, or refused the notice. Check its url and credentials")


def _fitted(notice: Notice, service: NotifyBase) -> tuple[str, str, bool]:
    """The title, the body, and whether they fit one message. The commands stay whole."""
    title, lines = _escaped(notice.title, service), notice.details
    ending: list[str] = []
    while True:
        body = _escaped("\n".join([*lines, *ending, "", *notice.commands]), service)
        fits = _fits(title, body, service)
        if fits or not lines or service.overflow_mode == OverflowMode.SPLIT:
            return title, body, fits
        lines, ending = lines[:-1], ["(Shortened to fit.)"]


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
