"""Sending to all destinations at once, without letting any of them hold the command up."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from dqrun._errors import DqrunError

# One refusal may be about that parcel alone; this many in a row are about the destination.
_MOST_FAILURES_IN_A_ROW = 3

Request = Callable[[], None]


class Undelivered(DqrunError):
    """Its message is shown and stored, so it never has a URL, or text that a server or a library wrote."""


@dataclass(frozen=True)
class Parcel:
    """Its `subjects` are delivered once all its requests have been made. The requests run on another thread, but are
    drawn on the caller's, so drawing them may read the warehouse."""

    subjects: list[str]
    requests: Iterator[Request]


class Route:
    """One destination's parcels, in order. `patience` is the seconds that its failures may take in all."""

    def __init__(self, parcels: Iterator[Parcel], patience: float, on_done: Callable[[Parcel, str | None], None]):
        self._parcels, self._patience, self._on_done = parcels, patience, on_done
        self.deadline = 0.0

    def travel(self, stop_at: float) -> Iterator[Future[str | None]]:
        """Yields each request under way, and is resumed when that has ended or `deadline` has passed."""
        failures_in_a_row = 0
        for parcel in self._parcels:
            failure = None
            for request in parcel.requests:
                self.deadline = time.monotonic() + self._patience
                yield (answer := _begin(request))
                if failure := answer.result() if answer.done() else "it did not answer in time":
                    self._patience = self.deadline - time.monotonic()
                    break
            self._on_done(parcel, failure)
            failures_in_a_row = failures_in_a_row + 1 if failure else 0
            if failures_in_a_row >= _MOST_FAILURES_IN_A_ROW or self._patience <= 0 or time.monotonic() >= stop_at:
                return


def dispatch(routes: list[Route], seconds: float) -> None:
    """After `seconds` no further parcel is begun."""
    stop_at = time.monotonic() + seconds
    journeys = {route: route.travel(stop_at) for route in routes}
    under_way = {route: answer for route in routes if (answer := next(journeys[route], None))}
    while under_way:
        wait(under_way.values(), min(route.deadline for route in under_way) - time.monotonic(), FIRST_COMPLETED)
        for route in list(under_way):
            if under_way[route].done() or time.monotonic() >= route.deadline:
                del under_way[route]
                if answer := next(journeys[route], None):
                    under_way[route] = answer


def _begin(request: Request) -> Future[str | None]:
    """Gives the failure, if any. A socket's timeout does not cover a name lookup or an answer that trickles in, and
    Python waits for a pool's threads at exit, so each request has a daemon thread that can be left behind."""
    answer: Future[str | None] = Future()

    def make() -> None:
        try:
            request()
            answer.set_result(None)
        except Exception as error:
            answer.set_result(word_failure(error))

    threading.Thread(target=make, name="dqrun delivery", daemon=True).start()
    return answer


def word_failure(error: Exception) -> str:
    return str(error).rstrip(".") if isinstance(error, DqrunError) else f"sending raised {type(error).__name__}"
