"""A feed's due times. Moments are in UTC and without a zone, as in the ledger; days are those of the feed's zone."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

from dqrun._clock import utc_now
from dqrun._config.durations import duration
from dqrun._config.expect import Expect, days_off
from dqrun._feeds.landing import Arrival

# CronSim counts by the wall clock, which can show an hour twice. So a search starts further off than clocks ever move.
_MARGIN = timedelta(hours=3)
_TICK = timedelta(seconds=1)


def now() -> datetime:
    """The only clock that `expect` reads."""
    return utc_now()


def arrival_time(arrival: Arrival) -> datetime:
    """By that clock."""
    arrived_at = arrival.arrived_at()
    return now() - (utc_now() - arrived_at)


@dataclass(frozen=True)
class Schedule:
    expect: Expect

    @property
    def name(self) -> str:
        return f"{self.expect.cron} {self.expect.timezone}"

    @property
    def grace(self) -> timedelta:
        return duration(self.expect.grace)

    def local(self, moment: datetime) -> datetime:
        return moment.replace(tzinfo=UTC).astimezone(ZoneInfo(self.expect.timezone))

    def day_of(self, moment: datetime) -> date:
        return self.local(moment).date()

    def label(self, moment: datetime) -> str:
        return self.local(moment).strftime("%a %Y-%m-%d %H:%M %Z")

    def is_due(self, moment: datetime) -> bool:
        """Whether a file is owed at one of the cron's times."""
        day = self.day_of(moment)
        return day >= (self.expect.start or day) and not any(day in days_off(name) for name in self.expect.holidays)

    def due_between(self, after: datetime, until: datetime) -> list[datetime]:
        return list(filter(self.is_due, takewhile(lambda moment: moment <= until, self._times_after(after))))

    def due_on(self, day: date) -> list[datetime]:
        return self.due_between(self._start_of(day) - _TICK, self._start_of(day + timedelta(days=1)) - _TICK)

    def first_due_day_after(self, day: date) -> date | None:
        moments = self._times_after(self._start_of(day + timedelta(days=1)) - _TICK)
        within_years = takewhile(lambda moment: moment.year <= day.year + 4, moments)
        return next((self.day_of(moment) for moment in within_years if self.is_due(moment)), None)

    def time_before(self, moment: datetime) -> datetime:
        """The cron's latest time up to a moment, be it due or not."""
        return next(each for each in self._times(moment + _MARGIN, reverse=True) if each <= moment)

    def time_for(self, arrived_at: datetime) -> datetime:
        """The cron's time that a file is for, going only by when it came."""
        before, after = self.time_before(arrived_at), next(self._times_after(arrived_at))
        if self.expect.early:
            return after if after - arrived_at <= duration(self.expect.early) else before
        if self.day_of(before) < self.day_of(arrived_at) == self.day_of(after) and arrived_at > before + self.grace:
            return after
        return before if arrived_at - before <= after - arrived_at else after

    def _start_of(self, day: date) -> datetime:
        return _in_utc(datetime.combine(day, time(), ZoneInfo(self.expect.timezone)))

    def _times_after(self, moment: datetime) -> Iterator[datetime]:
        return (each for each in self._times(moment - _MARGIN) if each > moment)

    def _times(self, start: datetime, reverse: bool = False) -> Iterator[datetime]:
        from cronsim import CronSim

        return map(_in_utc, CronSim(self.expect.cron, self.local(start), reverse))


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)
