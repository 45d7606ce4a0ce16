"""Sending what is pending: at the end of each command that changes batches, and as `dqrun notify`."""

import math
import sys
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from functools import partial

from dqrun._config.destinations import Notify, Sink
from dqrun._errors import DqrunError
from dqrun._notices.arrivals import arrival_notices
from dqrun._notices.dispatch import Queue, dispatch, word_failure
from dqrun._notices.documents import VIEWS, documents_of
from dqrun._notices.notice import NoticeWriter
from dqrun._notices.pending import Event, pending_events
from dqrun._notices.problems import record_problems
from dqrun._outcome import DestinationResult, Notified, Outcome
from dqrun._workspace import Workspace

# How long the end of a command may go on sending to destinations that answer.
_SECONDS_AFTER_A_COMMAND = 30
# `dqrun notify` has nothing else to do.
_LEAST_TIMEOUT_OF_NOTIFY = 30
_LOCK = "the notices"


def send_now(workspace: Workspace, since: datetime | None) -> Notified:
    if not (workspace.settings.notify or workspace.settings.sinks):
        return Notified([], [], 0)
    with workspace.ledger.locked(_LOCK):
        return _send(workspace, since, math.inf, _LEAST_TIMEOUT_OF_NOTIFY)


def send_after(workspace: Workspace, words: list[str] | None, ending: Outcome | DqrunError) -> bool:
    """Never raises, and returns whether the ledger could be used."""
    settings = workspace.settings
    try:
        if isinstance(ending, DqrunError):
            workspace.warehouse.connect()  # A failed build of the rules leaves the connection closed.
        with workspace.ledger.locked(_LOCK, wait_seconds=min(5, settings.lock_wait_seconds)):
            if words and settings.notify:
                record_problems(workspace, words, ending)
            notified = _send(workspace, None, _SECONDS_AFTER_A_COMMAND, 0)
    except Exception as error:
        warn(f"Notices and results were not sent: {word_failure(error)}.")
        with suppress(Exception):
            return workspace.macros.open_ledger(to_write=False).exists
        return False
    for message in notified.errors:
        warn(f"{message} The next command, or `dqrun notify`, tries again.")
    return True


def warn(message: str) -> None:
    with suppress(OSError):
        print(f"Warning: {message}", file=sys.stderr)


def _send(workspace: Workspace, since: datetime | None, seconds: float, least_timeout: float) -> Notified:
    workspace.progress("Sending notices and results")
    writer, record, queues = NoticeWriter(workspace), workspace.macros.record_deliveries, []
    for section in (workspace.settings.notify, workspace.settings.sinks):
        for number, destination in enumerate(section, 1):
            queue = Queue(destination, number, partial(record, destination.key), least_timeout)
            queues.append(queue)
            events = [] if queue.is_off else pending_events(workspace, destination, since)
            if isinstance(destination, Notify) and not queue.is_off:
                arrivals = arrival_notices(workspace, destination, since)
                notices = writer.notices(events, destination) | {key: each for key, each in arrivals.items() if each}
                subjects = [*(event.subject for event in events), *arrivals]
                # On record, so that they are not read again, nor sent late when its `events` are widened.
                record(destination.key, [each for each in subjects if each not in notices], "unwanted")
                queue.add_notices(notices)
            elif events and isinstance(destination, Sink):
                _add_batches(workspace, queue, destination, events)
    dispatch(queues, seconds)
    results = [DestinationResult(q.label, q.sent, q.pending, q.error, q.is_off) for q in queues]
    errors = [
        f"Not everything was sent to {each.destination}: {each.error or 'there was no time left'}."
        for each in results
        if each.pending
    ]
    return Notified(results, errors, 2 if errors else 0)


def _add_batches(workspace: Workspace, queue: Queue, sink: Sink, events: list[Event]) -> None:
    """A delivery for each batch, whole. Its rows are read only as they are sent."""
    from dqrun._notices.search_index import SearchIndex

    subjects = defaultdict(list)
    for event in events:
        subjects[event.batch_id].append(event.subject)
    read = partial(documents_of, workspace.ledger, workspace.macros.mart_sql(*VIEWS).views, sink.values)
    with queue.preparing(len(subjects)):
        index = SearchIndex(sink, queue.timeout_seconds)
        queue.deliveries = [(of_batch, index.requests_for(read(batch_id))) for batch_id, of_batch in subjects.items()]
