"""Sending what is pending: at the end of each command that changes batches, and as `dqrun notify`."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from dqrun._clock import utc_now
from dqrun._config.destinations import Destination, Notify, Sink
from dqrun._config.loading import fill_env_vars
from dqrun._errors import DqrunError
from dqrun._ledger.records import Record
from dqrun._notices.dispatch import Parcel, Route, dispatch, word_failure
from dqrun._notices.parcels import Packer
from dqrun._notices.problems import data_source_of, problems_in, record_problems, stopped
from dqrun._outcome import Outcome
from dqrun._workspace import Workspace

# How far back a new destination is told, and how long anything is tried again.
_BEFORE_FIRST_USE = timedelta(hours=24)
_RETRIED_FOR = timedelta(days=7)
# How long the end of a command may go on sending to destinations that answer.
_SECONDS_AFTER_A_COMMAND = 30
# `dqrun notify` has nothing else to do.
_LEAST_PATIENCE_OF_NOTIFY = 30
_LOCK = "the notices"


@dataclass
class Sending:
    """How one destination fared. `sent` and `pending` count notices, or for a sink batches."""

    destination: str
    sent: int = 0
    pending: int = 0
    error: str | None = None
    is_off: bool = False

    def complaint(self) -> str:
        return f"Not everything was sent to {self.destination}: {self.error or 'there was no time left'}."


def send_now(workspace: Workspace, since: datetime | None) -> list[Sending]:
    with workspace.ledger.locked(_LOCK):
        return _send(workspace, since, math.inf, _LEAST_PATIENCE_OF_NOTIFY)


def send_after(workspace: Workspace, words: list[str] | None, ending: Outcome | DqrunError) -> bool:
    """Never raises, and returns whether the ledger could be used. `words` are those of a command whose errors are
    worth a notice: a steward who mistypes a batch id is there to read the answer."""
    warehouse, settings = workspace.warehouse, workspace.settings
    try:
        if isinstance(ending, DqrunError):
            warehouse.connect()  # A failed build of the rules leaves the connection closed.
        with workspace.ledger.locked(_LOCK, wait_seconds=min(5, settings.lock_wait_seconds)):
            if words and settings.notify and isinstance(ending, Outcome):
                record_problems(workspace, words, problems_in(ending, settings, words), ran_through=True)
            elif words and settings.notify:
                problem = stopped(words, data_source_of(settings, words), str(ending))
                record_problems(workspace, words, [problem], ran_through=False)
            sendings = _send(workspace, None, _SECONDS_AFTER_A_COMMAND, 0)
    except Exception as error:
        warn(f"Notices and results were not sent: {word_failure(error)}.")
        return _has_ledger(workspace)
    for sending in sendings:
        if sending.pending or sending.error:
            warn(f"{sending.complaint()} The next command, or `dqrun notify`, tries again.")
    return True


def warn(message: str) -> None:
    with suppress(OSError):
        print(f"Warning: {message}", file=sys.stderr)


def label_of(section: str, number: int, destination: Destination) -> str:
    return f"{section} {destination.name!r}" if destination.name else f"{section} entry {number}"


def _has_ledger(workspace: Workspace) -> bool:
    try:
        return workspace.macros.open_ledger(to_write=False).exists
    except Exception:
        return False


def _send(workspace: Workspace, since: datetime | None, seconds: float, least_patience: float) -> list[Sending]:
    workspace.progress("Sending notices and results")
    packer, sendings, routes = Packer(workspace), [], []
    for section in ("notify", "sinks"):
        for number, destination in enumerate(getattr(workspace.settings, section), 1):
            sending = Sending(label_of(section, number, destination))
            patience = max(destination.timeout_seconds, least_patience)
            parcels = _pack(workspace, packer, destination, sending, since, patience)
            sendings.append(sending)
            routes.append(Route(iter(parcels), patience, partial(_note, workspace, destination, sending)))
    dispatch(routes, seconds)
    return sendings


def _pack(
    workspace: Workspace,
    packer: Packer,
    destination: Notify | Sink,
    sending: Sending,
    since: datetime | None,
    patience: float,
) -> list[Parcel]:
    with suppress(DqrunError):  # A variable that is not set is reported below, if there is anything to send.
        sending.is_off = not fill_env_vars(destination.url).strip()
    events = [] if sending.is_off else _pending_events(workspace, destination, since)
    pack: Callable[[str, float], list[Parcel]]
    if isinstance(destination, Notify):
        notices = packer.notices(events, destination)
        # On record, so that they are not read again, nor sent late when the destination's `events` are widened.
        _record(workspace, destination, [e["subject"] for e in events if e["subject"] not in notices], True, "unwanted")
        sending.pending, pack = len(notices), partial(packer.of_notices, notices)
    else:
        sending.pending = len({event["batch_id"] for event in events})
        pack = partial(packer.of_documents, events, destination)
    try:
        return pack(fill_env_vars(destination.url).strip(), patience) if sending.pending else []
    except Exception as error:
        sending.error = word_failure(error)
        return []


def _pending_events(workspace: Workspace, destination: Destination, since: datetime | None) -> list[Record]:
    first_use = workspace.warehouse.call("_first_use", destination=destination.key)
    return workspace.warehouse.call(
        "_pending_events",
        destination=destination.key,
        since=since or max(first_use - _BEFORE_FIRST_USE, utc_now() - _RETRIED_FOR),
        data_sources=destination.data_sources,
        for_sink=isinstance(destination, Sink),
    )


def _note(
    workspace: Workspace, destination: Destination, sending: Sending, parcel: Parcel, failure: str | None
) -> None:
    """At once, so that an interrupted command does not send it again."""
    _record(workspace, destination, parcel.subjects, failure is None, failure)
    if failure:
        sending.error = sending.error or failure
    else:
        sending.sent, sending.pending = sending.sent + 1, sending.pending - 1


def _record(
    workspace: Workspace, destination: Destination, subjects: list[str], delivered: bool, message: str | None
) -> None:
    row = {"destination": destination.key, "delivered": delivered, "message": message, "recorded_at": utc_now()}
    if subjects:
        workspace.macros.record_deliveries([row | {"subject": subject} for subject in subjects])
