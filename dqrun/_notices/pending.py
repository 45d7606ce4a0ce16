"""What a destination has still to be sent. Nothing is queued: pending is whatever the ledger has recorded and its
`delivery` table has no delivered row for, so batches from `dbt build` need no Python to be found.

Besides a row for each try, `delivery` has the subject 'first use', which bounds how far back a destination is told,
and the destination 'problem', whose rows are undelivered while a problem lasts and delivered once it is gone.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from dqrun._clock import utc_now
from dqrun._config.destinations import Destination, Sink
from dqrun._ledger.ledger import IS_FIRST_OF_SET, Ledger
from dqrun._workspace import Workspace

_BEFORE_FIRST_USE = timedelta(hours=24)
_RETRIED_FOR = timedelta(days=7)
# People hear of the table that stops a set, and of the first table when all end alike.
_ONCE_FOR_A_SET = f"""held_for is null
    and (state not in ('ABANDONED', 'SUPERSEDED', 'WITHDRAWN') or {IS_FIRST_OF_SET})"""


@dataclass(frozen=True)
class Event:
    """A batch at some moment. Besides a batch's states there are OVERRIDE, and APPROVAL for a request that
    takes a second person. A problem has PROBLEM, and no batch."""

    subject: str
    batch_id: str
    data_source: str
    state: str
    progress: str | None
    abandon_only: bool
    reason: str | None
    user_name: str
    recorded_at: datetime


def pending_events(workspace: Workspace, destination: Destination, since: datetime | None) -> list[Event]:
    """Oldest first."""
    ledger, is_sink = workspace.ledger, isinstance(destination, Sink)
    since = told_since(workspace, destination, since)
    start, delivery = ledger.timestamp(since), ledger.table("delivery")
    chosen = "select batch_id, event_number from recent where state <> 'RUNNING'" if is_sink else _news(ledger, since)
    told = "true" if is_sink else _ONCE_FOR_A_SET
    followed = ledger.among("lower(data_source)", destination.data_sources) if destination.data_sources else "true"
    rows = ledger.query(f"""
        with recent as (select * from {ledger.table("batch")} where recorded_at >= {start} and ({told})),
        chosen as ({chosen}),
        events as (
            select
                batch_id || ' ' || cast(event_number as {ledger.sql.types["text"]}) as subject,
                batch_id, data_source, state, progress, abandon_only, reason, user_name, recorded_at
            from recent join chosen using (batch_id, event_number)
            union all
            select
                batch_id || ' ' || min(override_id),
                batch_id, data_source, 'OVERRIDE', null, false, reason, overridden_by, overridden_at
            from {ledger.table("override")} where overridden_at >= {start}
            group by batch_id, data_source, reason, overridden_by, overridden_at
            union all
            select
                batch_id || ' ' || min(action_id),
                batch_id, data_source, 'APPROVAL', null, false, reason, given_name, recorded_at
            from {ledger.table("action")} where {not is_sink} and not is_done and recorded_at >= {start}
            group by batch_id, data_source, reason, given_name, recorded_at
            union all
            select subject, null, null, 'PROBLEM', null, false, message, null, recorded_at from {delivery}
            where {not is_sink} and destination = 'problem' and not delivered and recorded_at >= {start}
        )
        select * from events
        where (data_source is null or {followed}) and not exists (
            select 1 from {delivery} as sent
            where {ledger.among("destination", [destination.key, "problem"])}
                and delivered and sent.subject = events.subject
        )
        order by recorded_at, subject""")
    return [Event(**row) for row in rows]


def told_since(workspace: Workspace, destination: Destination, since: datetime | None) -> datetime:
    first_use = workspace.ledger.first_use(destination.key)
    return since or max(first_use - _BEFORE_FIRST_USE, utc_now() - _RETRIED_FOR)


def _news(ledger: Ledger, since: datetime) -> str:
    """The events in `recent` that people hear of: a verdict, a step that let the batch through (a resume or a retry
    records the same progress again), a publication after a hold or of a repair, a withdrawal, and an error that is no
    repeat. A gate that stays closed on one failure is heard of once, and again if an override has not opened it.

    An error repeats when a file is tried again, a model is built again, or a new batch takes the file over. Looking
    further back than `since` keeps the oldest repeat in the window from passing for the first.
    """
    earlier = f"""exists (
        select 1 from {ledger.table("batch")} as earlier
        where earlier.batch_id = event.batch_id and earlier.event_number < event.event_number"""
    chosen = "select batch_id, event_number from recent as event where"
    return f"""
        {chosen} state in ('HELD_PRE_STAGE', 'PASSED', 'FAILED', 'ABANDONED')
            or (state = 'HELD_POST_STAGE' and builds is null)
            or (state = 'SUPERSEDED' and kind = 'FEED')
            or (progress = 'WITHDRAWING' or progress = 'PUBLISHED' and parent_batch_id is not null)
        union all
        {chosen} state = 'HELD_POST_STAGE' and exists (
            select 1 from {ledger.table("batch")} as former
            join {ledger.table("override")} as given on given.batch_id = former.batch_id
            where coalesce(former.first_batch_id, former.batch_id) = event.first_batch_id
                and coalesce(former.builds, 1) = event.builds - 1
        )
        union all
        {chosen} state = 'RUNNING' and progress in ('READ', 'CHECKED') and parent_batch_id is null
            and not {earlier} and earlier.progress = event.progress)
        union all
        {chosen} state = 'PUBLISHED' and progress = 'PUBLISHED' and {earlier} and earlier.state like 'HELD%'
            and earlier.held_for is null)
        union all
        select batch_id, event_number from (
            select
                batch_id, event_number, state, ending,
                lag(ending) over (partition by data_source, relation_name, file_name order by recorded_at) as previous
            from (
                select *, state || replace(coalesce(reason, ''), batch_id, '') as ending from {ledger.table("batch")}
                where state not in ('RUNNING', 'SUPERSEDED', 'ABANDONED')
                    and recorded_at >= {ledger.timestamp(since - _RETRIED_FOR)}
            ) as endings
        ) as event
        where state = 'ERROR' and (previous is null or previous <> ending)
            and not {earlier} and earlier.state = 'ERROR' and earlier.abandon_only)"""
