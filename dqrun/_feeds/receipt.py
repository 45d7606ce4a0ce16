"""Keeping each delivery's receipt up to date. As with notices nothing is queued: a receipt is owed for whatever outcome
the ledger's `delivery` table has no row for, so a killed command's is written by the next."""

from datetime import timedelta

from dqrun._config.tables import fill_file_name
from dqrun._errors import DqrunError
from dqrun._ledger.ledger import IS_DELIVERY
from dqrun._ledger.records import BatchRecord, Plan
from dqrun._stores.any_path import AnyPath, written
from dqrun._workspace import Workspace

# So that a new setting does not write a receipt for every file there ever was.
_BEFORE_FIRST_USE = timedelta(hours=24)


def write_owed_receipts(workspace: Workspace, feed_name: str | None) -> None:
    """The caller holds the lock on the feed's table. One that cannot be written does not stop the others."""
    if not _pattern(workspace, feed_name):
        return
    ledger, errors = workspace.ledger, []
    since = ledger.first_use(_destination(feed_name)) - _BEFORE_FIRST_USE
    number = f"cast(event_number as {ledger.sql.types['text']})"
    rows = ledger.query(f"""
        select * from {ledger.sql.batches} as batches
        where {_deliveries_of(workspace, feed_name)} and state <> 'RUNNING' and recorded_at >= {ledger.timestamp(since)}
            and batch_id || ' ' || case when state = 'PUBLISHED' then state else {number} end not in (
                select subject from {ledger.table("delivery")}
                where destination = {ledger.literal(_destination(feed_name))}
            )
        order by started_at""")
    for batch in map(BatchRecord.of, rows):
        try:
            write_receipt(workspace, batch)
        except DqrunError as error:
            errors.append(error)
    if errors:
        raise errors[0]


def write_receipt(workspace: Workspace, batch: BatchRecord) -> None:
    """For its set as that stands, where dqrun.yml now says. The caller holds the lock, and has committed."""
    pattern = _pattern(workspace, batch.feed_name)
    if not pattern or batch.state == "RUNNING":
        return
    from dqrun._feeds.receipt_rows import write_receipt_rows  # Only now is pyarrow needed.

    ledger = workspace.ledger
    this_and_later = ledger.query(f"""
        select batch_id, file_name from {ledger.table("batch")}
        where {_deliveries_of(workspace, batch.feed_name)} and event_number = 1
            and started_at >= {ledger.timestamp(batch.started_at)}
        order by started_at""")
    path = _path(workspace, pattern, batch.file_name, batch.batch_id)
    sharing = [row["batch_id"] for row in this_and_later if _path(workspace, pattern, **row) == path]
    try:
        # Of deliveries that share a path, the supplier hears of the latest. A repair is not among them.
        if sharing[-1:] == [batch.batch_id]:
            members = ledger.members_of(batch)
            for member in members:
                keep_failed_lines(workspace, member, ledger.plan_of(member))
            workspace.progress(f"Writing {workspace.shown(path)}")
            with written(path) as file:
                write_receipt_rows(workspace, members, file)
    except DqrunError as error:
        raise DqrunError(
            f"Batch {batch.batch_id} ({batch.file_name}) is {batch.state}, but its receipt is not written. {error} "
            "The next `dqrun run` tries again."
        ) from error
    # Publishing ends with a further event, which is no news.
    outcome = batch.state if batch.state == "PUBLISHED" else batch.event_number
    workspace.macros.record_deliveries(_destination(batch.feed_name), [f"{batch.batch_id} {outcome}"])


def keep_failed_lines(workspace: Workspace, batch: BatchRecord, plan: Plan) -> None:
    """While the batch has its stage, and before its own rows are in a table that its rules may read."""
    if _pattern(workspace, batch.feed_name) and batch.progress == "CHECKED" and not batch.has_failed:
        workspace.macros.keep_failed_lines(batch, plan)


def _pattern(workspace: Workspace, feed_name: str | None) -> str | None:
    feed = workspace.settings.feeds.get(feed_name or "")
    return feed.receipt if feed else None


def _path(workspace: Workspace, pattern: str, file_name: str | None, batch_id: str) -> AnyPath:
    return workspace.stores.path(fill_file_name(pattern, file_name or "", batch_id))


def _deliveries_of(workspace: Workspace, feed_name: str | None) -> str:
    return f"kind = 'FEED' and feed_name = {workspace.ledger.literal(feed_name or '')} and {IS_DELIVERY}"


def _destination(feed_name: str | None) -> str:
    return f"receipt {feed_name}"
