"""One Apprise URL."""

import logging
import re

from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType, OverflowMode

from dqrun._notices.dispatch import Undelivered
from dqrun._notices.fitting import fit
from dqrun._notices.notice import Notice

_TYPES = {
    "passed": NotifyType.SUCCESS,
    "resumed": NotifyType.SUCCESS,
    "warning": NotifyType.WARNING,
    "overdue": NotifyType.WARNING,
    "held": NotifyType.FAILURE,
    "error": NotifyType.FAILURE,
}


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
        title, body, is_one_message = fit(notice, self._service)
        if not is_one_message:  # Not even the commands fit, as in an SMS.
            self._service.overflow_mode = OverflowMode.SPLIT
        with self._apprise.notify(body, title, kind, body_format=NotifyFormat.TEXT) as result:
            if result:
                return
            logged = " ".join(str(entry) for entry in result.logs())
        if status := re.search(r"error=(\d{3})\b", logged):
            raise Undelivered(f"it answered HTTP {status[1]}")
        raise Undelivered("it could not be reached, or refused the notice. Check its url and credentials")
