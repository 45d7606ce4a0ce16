"""What a steward does with a held batch: override, resume, abandon."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from dqrun._errors import DqrunError
from dqrun._feeds.feed_batch import FeedBatch
from dqrun._outcome import Outcome
from dqrun._stewarding.reading import outcome_of, read_batch
from dqrun._warehouse.warehouse import Record
from dqrun._workspace import Workspace


def override_rules(
    workspace: Workspace, batch_id: str, rule_ids: Sequence[int], reason: str, by: str | None, days: float
) -> Outcome:
    with _locked(workspace, batch_id):
        workspace.warehouse.call(
            "_override", batch_id=batch_id, rule_ids=list(rule_ids), reason=_storable(reason), by=by, days=days
        )
    return read_batch(workspace, batch_id)


def abandon_batch(workspace: Workspace, batch_id: str, reason: str, by: str | None) -> Outcome:
    with _locked(workspace, batch_id):
        workspace.warehouse.call("_abandon", batch_id=batch_id, reason=_storable(reason), by=by)
    return read_batch(workspace, batch_id)


def resume_batch(workspace: Workspace, batch_id: str) -> Outcome:
    warehouse = workspace.warehouse
    with _locked(workspace, batch_id) as batch:
        _require_resumable(workspace, batch)
        is_blocked = batch["abandon_only"] or warehouse.call("_blocking_rules", batch=batch)
        if batch["progress"] != "DONE" and not is_blocked:
            feed_batch = FeedBatch.stored(workspace, batch)
            if batch["progress"] in ("CLAIMED", "READ"):
                feed_batch.require_reviewed_file()
            if batch["state"] != "PUBLISHED":
                warehouse.call("_advance", batch=batch, changes={"state": "RUNNING", "reason": None, "attempts": 1})
            feed_batch.go_on()
    return outcome_of(workspace, [batch])


@contextmanager
def _locked(workspace: Workspace, batch_id: str) -> Iterator[Record]:
    """The batch as it stands once no other run can change it."""
    warehouse = workspace.warehouse
    warehouse.call("_upgrade_to_read")
    with warehouse.lock(f"table {warehouse.call('_batch', batch_id=batch_id)['table_name']}"):
        warehouse.call("_ensure_ledger")
        yield warehouse.call("_batch", batch_id=batch_id)


def _require_resumable(workspace: Workspace, batch: Record) -> None:
    name, state = f"Batch {batch['batch_id']}", batch["state"]
    if batch["progress"] == "DONE" and state != "PUBLISHED":
        raise DqrunError(f"{name} is {state}, which is final, so it cannot be resumed. {batch['reason'] or ''}".strip())
    if state == "ERROR" and batch["abandon_only"]:
        raise DqrunError(f"{name} would end in the same error, so it cannot be resumed. {batch['reason']}")
    if batch["kind"] == "GATE" and state != "PUBLISHED":
        build = workspace.command("dbt", "build", "--select", f"{batch['model_name']}+")
        raise DqrunError(f"{name} is a dbt model's, and goes on with its next build: {build}")


def _storable(text: str) -> str:
    """No warehouse stores NUL, or bytes of the command line that were not text."""
    return text.replace("\0", "").encode(errors="replace").decode()
