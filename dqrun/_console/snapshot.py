"""What the pages show, read in one go. Readers get it from memory, so none of them waits for a run."""

import hashlib
from dataclasses import dataclass, replace
from datetime import timedelta

from dqrun._clock import utc_now
from dqrun._config.console import Console
from dqrun._console.offers import Case, Offer, excuses, read_cases
from dqrun._outcome import Outcome
from dqrun._report.attention import Attention, problems_in
from dqrun._report.front import compressed
from dqrun._report.history import History, Row
from dqrun._report.queries import Reader
from dqrun._stewarding.status import read_status
from dqrun._wording import names_in
from dqrun._workspace import Workspace

# What needs attention, and then each table's latest. The page of any other batch is read when it is asked for.
_READY_BATCHES = 60
# They are only appended to, and nothing that a page shows changes without a row in one of them.
_STAMPED = ("batch", "action", "override", "arrival", "rule_change")


@dataclass(frozen=True)
class Edition:
    """The pages with or without values from the data. `history` is compressed JSON, and `batches` are by id."""

    attention: Attention
    history: bytes
    batches: dict[str, Row]


@dataclass(frozen=True)
class Snapshot:
    """`editions` are by whether they have values. `version` changes only if a page does."""

    stamp: str
    version: str
    target: str
    editions: dict[bool, Edition]
    cases: dict[str, Case]
    excuses: dict[str, Offer]
    feed_owners: dict[str, list[str]]


def ledger_stamp(workspace: Workspace) -> str:
    ledger = workspace.ledger
    if not ledger.sql.exists:
        return ""
    counts = ", ".join(f"(select count(*) from {ledger.table(name)}) as {name}_rows" for name in _STAMPED)
    return str(ledger.query(f"select {counts}"))


def take_snapshot(workspace: Workspace, settings: Console, stamp: str, last_run: Outcome) -> Snapshot:
    workspace.progress("Reading the history")
    status = read_status(workspace, None, limit=0)
    status = replace(status, errors=list(dict.fromkeys([*status.errors, *problems_in(last_run)])))
    since = utc_now() - timedelta(days=settings.history_days)
    kinds = [True, False] if settings.viewers_without_values else [True]
    histories = {values: Reader(workspace, values).history(since, None, _READY_BATCHES) for values in kinds}
    editions = {values: _edition(history, status, values) for values, history in histories.items()}
    cases = read_cases(workspace, workspace.ledger.batches(histories[True].details), histories[True])
    offers = excuses(workspace, status.waiting)
    shown = repr((stamp, editions[True].attention, cases, offers)).encode(errors="replace") + editions[True].history
    target = workspace.warehouse.session.target_name
    owners = {feed.name: sorted(names_in(feed.owner)) for feed in workspace.settings.feeds.values()}
    return Snapshot(stamp, hashlib.sha256(shown).hexdigest()[:16], target, editions, cases, offers, owners)


def read_batch(workspace: Workspace, batch_id: str, values: bool) -> tuple[Row, Case]:
    """The page of a batch of any age, and what can be decided about it."""
    record = workspace.macros.batch(batch_id)
    history = Reader(workspace, values).history_of(record)
    return history.document_of(record.batch_id), read_cases(workspace, [record], history)[record.batch_id]


def _edition(history: History, status: Outcome, values: bool) -> Edition:
    attention = Attention.of(history, status)
    if attention.problems and not values:
        attention = replace(attention, problems=["Something is wrong. It is left out, as it may quote the data."])
    batches = {batch_id: history.document_of(batch_id) for batch_id in history.details}
    return Edition(attention, compressed(history.document(len(history.batches), 0)), batches)
