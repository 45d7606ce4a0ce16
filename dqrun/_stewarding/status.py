"""`status`: the open and recent batches, the files that wait, and what needs a person."""

from dqrun._checking.outcomes import describe
from dqrun._errors import DqrunError, Unavailable
from dqrun._feeds.feed_batch import FeedBatch
from dqrun._feeds.turns import Turns, Wait
from dqrun._feeds.unmatched import unmatched_files
from dqrun._feeds.validated_file import collision_of
from dqrun._feeds.watching import watch_of
from dqrun._ledger.records import BatchRecord
from dqrun._outcome import ErrorOrigin, Outcome, WaitingFile
from dqrun._workspace import Workspace


def read_status(workspace: Workspace, data_source: str | None, limit: int) -> Outcome:
    records = workspace.macros.recent_batches(limit, data_source)
    waiting = []
    errors: dict[str, ErrorOrigin] = {}
    for record in records:
        if error := _standing_error(workspace, record):
            message = f"Batch {record.batch_id} ({record.file_name or record.table_name}): {error}"
            errors[message] = ErrorOrigin(record.data_source, record.batch_id)
    declared = workspace.settings.feeds.values()
    feeds = [feed for feed in declared if not data_source or data_source.lower() == feed.data_source.lower()]
    for feed in feeds:
        if watch := watch_of(workspace, feed):
            waiting += watch.waiting
            errors |= dict.fromkeys(watch.errors(workspace), ErrorOrigin(feed.data_source, is_overdue=True))
        turns = Turns(workspace, feed)
        try:
            arrivals = turns.arrivals()
        except DqrunError as unreadable:
            errors[str(unreadable)] = ErrorOrigin(feed.data_source)
            continue
        open_batches = turns.open_batches() if arrivals else []
        for arrival in arrivals:
            wait = turns.wait_of(arrival, open_batches)
            if not wait:
                failed = turns.failed_try(arrival, open_batches)
                wait = Wait(
                    f"batch {failed.batch.batch_id} met an error in it" if failed else "it is ready for the next run"
                )
            waiting.append(WaitingFile(feed.name, arrival.name, wait.reason, wait.overdue))
            if wait.remedy:
                errors[f"{arrival.name} waits: {wait.reason}. {wait.remedy}"] = ErrorOrigin(feed.data_source)
    batches = describe(workspace, records, sample_rows=0)
    exit_status = 1 if any(batch.is_held for batch in batches) else 2 if errors else 0
    unmatched = unmatched_files(workspace, feeds)
    return Outcome(batches, waiting, list(errors), exit_status, unmatched=unmatched, _origins=errors)


def _standing_error(workspace: Workspace, record: BatchRecord) -> str | None:
    """Why an open batch that is not held will not go on without a person."""
    if record.progress == "PUBLISHED" and record.kind == "FEED":
        try:
            return collision_of(workspace, record, FeedBatch.stored(workspace, record).plan)
        except Unavailable as error:
            return str(error)
    return record.reason if record.state == "ERROR" and record.is_open and not record.held_for else None
