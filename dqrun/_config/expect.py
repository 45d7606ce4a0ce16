"""When a feed's files are due. The libraries are loaded only for a feed that says so."""

import difflib
import re
from collections.abc import Container
from datetime import UTC, date, datetime
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import field_validator

from dqrun._config.durations import DURATION
from dqrun._config.section import ANY_CASE, Section

_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


class Expect(Section):
    cron: str
    timezone: str = "UTC"
    grace: Annotated[str, DURATION] = "0s"
    early: Annotated[str | None, DURATION] = None
    holidays: list[str] = []
    start: date | None = None
    date_in_name: Annotated[Literal["due", "previous", "ignore"], ANY_CASE] = "due"

    @field_validator("cron", mode="before")
    @classmethod
    def _check_cron(cls, cron: Any) -> str:
        from cronsim import CronSim, CronSimError

        remedy = 'write minute, hour, day, month and weekday, as in "0 7 * * 1-5"'
        if not isinstance(cron, str) or len(cron.split()) != 5:
            raise ValueError(f"{cron!r} does not have five fields; {remedy}")
        try:
            next(CronSim(cron, datetime.now(UTC)))
        except (CronSimError, ValueError) as error:
            raise ValueError(f"{cron!r} is not a schedule ({str(error).lower()}); {remedy}") from None
        except StopIteration:
            raise ValueError(f"{cron!r} is never due; {remedy}") from None
        return " ".join(cron.split())

    @field_validator("timezone")
    @classmethod
    def _check_timezone(cls, name: str) -> str:
        import zoneinfo

        try:
            zoneinfo.ZoneInfo(name)
        except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            close = difflib.get_close_matches(name.title(), zoneinfo.available_timezones(), 1)
            example = close[0] if close else "Europe/London"
            raise ValueError(f"{name!r} is not a time zone; write a name such as {example}") from None
        return name

    @field_validator("holidays", mode="before")
    @classmethod
    def _check_holidays(cls, given: Any) -> list[str]:
        entries = given if isinstance(given, list) else [] if given is None else [given]
        if any(entry is False for entry in entries):
            raise ValueError('YAML reads NO as false; write "NO", in quotes, for Norway')
        names = [str(entry).upper() for entry in entries]
        for name in names:
            days_off(name)
        return names

    @field_validator("start", mode="before")
    @classmethod
    def _check_start(cls, start: Any) -> Any:
        if not _DAY.fullmatch(str(start)):
            raise ValueError(f"{str(start)!r} is not a day; write it as YYYY-MM-DD")
        return start


@cache
def days_off(name: str) -> Container[date]:
    """`name` is a day, a market, or a country with perhaps a part of it."""
    if _DAY.fullmatch(name):
        try:
            return {date.fromisoformat(name)}
        except ValueError:
            raise ValueError(f"there is no day {name}; correct it") from None
    import holidays
    from holidays.registry import EntityLoader

    code, _, part = name.partition("-")
    if code not in {*EntityLoader.get_country_codes(), *EntityLoader.get_financial_codes()}:
        raise ValueError(f"{name!r} is no country, market or day; write one such as US, GB-ENG, XNYS or 2024-12-24")
    calendar = getattr(holidays, code)
    parts = {each.upper(): each for each in calendar().subdivisions}
    if part and part not in parts:
        raise ValueError(f"{code} has no part {part!r}; its parts: {', '.join(parts) or 'none'}")
    return calendar(subdiv=parts.get(part))
