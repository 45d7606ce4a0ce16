"""Landing folders in which files stay. A file there is new unless the latest batch from its path has its bytes.

So that old files need not be read on every run, the ledger's `delivery` table notes each version that is known to have
a batch's bytes. A note that a crash has lost costs one more reading, and never a second batch.
"""

import hashlib

from dqrun._config.feed import Feed
from dqrun._feeds import archive
from dqrun._feeds.landing import Arrival
from dqrun._files.source import file_hash
from dqrun._ledger.arrivals import ClaimedFile, claimed_files
from dqrun._ledger.records import Plan
from dqrun._stores.any_path import AnyPath, local, status_of
from dqrun._wording import storable
from dqrun._workspace import Workspace


def files_stay(workspace: Workspace, plan: Plan) -> bool:
    """Today's setting counts too, as it is the remedy for a batch that may not remove its file."""
    current = workspace.settings.feeds.get(plan.feed.name)
    return not plan.move or plan.feed.read_only or bool(current and current.read_only)


def new_arrivals(workspace: Workspace, feed: Feed, found: list[Arrival], takes_notes: bool) -> list[Arrival]:
    """To take notes, the caller must hold the lock on the feed's table."""
    if not (feed.read_only and found and workspace.ledger.sql.exists):
        return found
    claimed, notes = claimed_files(workspace.ledger, feed.name), _notes(workspace, feed)
    new = []
    for arrival in found:
        earlier = claimed.get(storable(workspace.shown(arrival.data)))
        if not earlier:
            new.append(arrival)
            continue
        versions = _versions(arrival, earlier)
        unknown = {path: each for path, each in versions.items() if _note(earlier.batch_id, path, each) not in notes}
        if not all(_has_same_bytes(workspace, path, arrival, earlier) for path in unknown):
            new.append(arrival)
        elif takes_notes:
            note_versions(workspace, feed, earlier.batch_id, unknown)
    return new


def note_versions(workspace: Workspace, feed: Feed, batch_id: str, versions: dict[AnyPath, str]) -> None:
    notes = [_note(batch_id, path, version) for path, version in versions.items()]
    workspace.macros.record_deliveries(f"landing {feed.name}", notes)


def _versions(arrival: Arrival, earlier: ClaimedFile) -> dict[AnyPath, str]:
    """A new control file may correct a held batch, but must not have a published file published again."""
    counted = [path for path in arrival.paths if earlier.is_held or path != arrival.control]
    statuses = {path: arrival.listed if path == arrival.data else status_of(path) for path in counted}
    return {path: status.version for path, status in statuses.items() if status}


def _has_same_bytes(workspace: Workspace, path: AnyPath, arrival: Arrival, earlier: ClaimedFile) -> bool:
    ledger = workspace.ledger
    members = [(each, ledger.plan_of(each)) for each in ledger.members_of(workspace.macros.batch(earlier.batch_id))]
    hashes = {plan.feed.own_file_name(arrival.data.name): each.file_hash for each, plan in members if each.file_hash}
    workspace.warehouse.session.rollback()  # Fetching takes time, and servers may end an idle transaction.
    try:
        if path.name in hashes:
            return file_hash(local(path)) == hashes[path.name]
        # A control file, or a file that its batch has not read yet.
        plan = members[0][1]
        kept = workspace.stores.path(plan.archive) / plan.feed.name / earlier.batch_id / path.name
        # With nothing to compare it with, taking it could publish it twice.
        return not kept.exists() or archive.is_copy(path, kept)
    except FileNotFoundError:
        return True  # The supplier has just cleared it away.
    finally:
        workspace.stores.copies.drop()


def _notes(workspace: Workspace, feed: Feed) -> set[str]:
    ledger = workspace.ledger
    select = (
        f"select subject from {ledger.table('delivery')} where destination = {ledger.literal(f'landing {feed.name}')}"
    )
    return {row["subject"] for row in ledger.query(select)}


def _note(batch_id: str, path: AnyPath, version: str) -> str:
    return f"{batch_id} {hashlib.sha256(storable(f'{path.name}/{version}').encode()).hexdigest()[:32]}"
