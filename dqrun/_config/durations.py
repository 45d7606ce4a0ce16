"""A length of time in dqrun.yml, such as 30m."""

import re
from datetime import timedelta
from typing import Any

from pydantic import BeforeValidator

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
# Longer is as good as for ever, and could carry a date out of the calendar.
_MOST_SECONDS = 10_000 * _SECONDS["d"]


def _check_duration(text: Any) -> str:
    if not isinstance(text, str) or not re.fullmatch(r"\d+(\.\d+)? ?[smhd]", text):
        raise ValueError(f"{text!r} is not a duration; write a number and s, m, h or d, as in 30m")
    return text


DURATION = BeforeValidator(_check_duration)


def duration(text: str) -> timedelta:
    return timedelta(seconds=min(float(text[:-1]) * _SECONDS[text[-1]], _MOST_SECONDS))
