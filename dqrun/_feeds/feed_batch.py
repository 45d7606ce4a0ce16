"""Taking one file from wherever its batch stands to publication, or to a hold."""

import shutil
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from dqrun import _files
from dqrun._checking.judging import judge_table
from dqrun._errors import DqrunError, SqlError, Unavailable
from dqrun._feeds import archive
from dqrun._feeds.landing import Arrival, as_text
from dqrun._feeds.plan import Plan
from dqrun._feeds.validated_file import write_validated_file
from dqrun._warehouse.warehouse import Record
from dqrun._workspace import Workspace

if TYPE_CHECKING:
    from dqrun._files import Delivery


class FeedBatch:
    """The caller holds the lock on the feed's table. `batch` is kept up to date by the macros."""

    def __init__(self, workspace: Workspace, batch: Record, plan: Plan) -> None:
        self.workspace, self.warehouse, self.batch, self.plan = workspace, workspace.warehouse, batch, plan
        self.feed = plan.feed.for_macros()
        self.kept = plan.kept(workspace.root, batch["batch_id"])
        self._delivery: Delivery | None = None
        self._control: Record | None = None
        self._spools = ExitStack()

    @classmethod
    def stored(cls, workspace: Workspace, batch: Record) -> "FeedBatch":
        plan = Plan.from_stored(workspace.warehouse.call("_plan_of", batch=batch))
        # Only the validated file is still owed, and its path may be what was wrong.
        if batch["progress"] == "PUBLISHED" and (current := workspace.settings.feeds.get(plan.feed.name)):
            plan = replace(plan, feed=plan.feed.model_copy(update={"publish": current.publish}))
        return cls(workspace, batch, plan)

    @property
    def has_failed(self) -> bool:
        """It met a fault in its rules or data. It is open for its archived file's sake, and has no stage table."""
        return bool(self.batch["state"] == "ERROR" and self.batch["abandon_only"])

    def go_on(self) -> None:
        """Do the remaining steps. One that fails leaves the batch where the next run can take it up, unless the fault
        lies in the batch's own rules or data: then it is left in ERROR, and its file goes back for a new batch."""
        steps = {
            "OPENED": self._claim,
            "CLAIMED": self._judge_file,
            "READ": self._stage,
            "STAGED": self._judge_stage,
            "CHECKED": self._publish,
            "PUBLISHED": self._finish,
        }
        with self._spools:
            self._spools.callback(shutil.rmtree, self._spool_of(self.batch), ignore_errors=True)
            while self.batch["state"] in ("RUNNING", "PUBLISHED") and self.batch["progress"] != "DONE":
                progress = self.batch["progress"]
                try:
                    steps[progress]()
                except OSError as error:
                    raise Unavailable(f"{error}. Nothing is lost: put that right, then run again.") from error
                except DqrunError as error:
                    can_be_retried = isinstance(error, Unavailable | SqlError) or isinstance(error.__cause__, OSError)
                    if can_be_retried or progress == "PUBLISHED":
                        raise
                    raise self._end_in_error(error) from error

    def require_reviewed_file(self) -> None:
        shown = self.workspace.shown(self.kept.data)
        if not self.kept.data.is_file():
            raise Unavailable(
                f"Batch {self.batch['batch_id']} needs its file {shown}, which is not here. "
                "Go on from the machine that has it, or put it back there."
            )
        if self.batch["file_hash"] and _files.file_hash(self.kept.data) != self.batch["file_hash"]:
            raise Unavailable(
                f"{shown} has changed since batch {self.batch['batch_id']} was checked. Restore it, or "
                "abandon the batch and deliver the corrected file anew."
            )

    def came_from(self, arrival: Arrival) -> bool:
        return self.plan.arrival(self.workspace.root).data == arrival.data

    def is_delivery_of(self, arrival: Arrival) -> bool:
        return self.plan.arrival(self.workspace.root) == arrival and all(
            map(archive.is_copy, arrival.paths, self.kept.paths)
        )

    def options(self) -> Record:
        if self._control is None:
            self._control = self.warehouse.call("_stored_control", batch=self.batch)
        return self.workspace.settings.for_macros() | {"control": self._control}

    def load_stage(self, batch: Record) -> None:
        """Load the good rows into the stage table of `batch`."""
        if self._delivery is None:
            self.require_reviewed_file()
        with self._spools:
            delivery = self._delivery or self._read(batch)
            if delivery.content_hash != self.batch["file_hash"]:
                raise Unavailable(
                    f"{self.workspace.shown(self.kept.data)} changed while it was being read. Restore it."
                )
            rows = delivery.rows()
            self.workspace.progress(f"Staging {self.kept.data.name}")
            self.warehouse.load(
                self.warehouse.call("_table_to_load", batch=batch, purpose="stage", feed=self.feed), rows
            )

    def _claim(self) -> None:
        try:
            archive.claim(self.plan.arrival(self.workspace.root), self.kept, self.plan.move)
        except FileNotFoundError as error:
            raise DqrunError(f"{error.filename} went away before it was claimed. Deliver it again.") from None
        self.warehouse.call("_advance", batch=self.batch, changes={"progress": "CLAIMED"})

    def _read(self, batch: Record) -> "Delivery":
        # Not in the system's temporary folder, which may be memory, and where a killed run's spool would stay.
        spool = self._spool_of(batch)
        shutil.rmtree(spool, ignore_errors=True)
        spool.mkdir(parents=True)
        self._spools.callback(shutil.rmtree, spool, ignore_errors=True)
        # Servers may end a session that idles in a transaction, and nothing is uncommitted here.
        self.warehouse.session.rollback()
        doing = f"Reading {self.kept.data.name}"
        return _files.read_delivery(
            self.kept.data,
            self.plan.feed,
            spool,
            lambda done, size: self.workspace.progress(doing, done / (size or 1)),
        )

    def _spool_of(self, batch: Record) -> Path:
        return self.workspace.root / "target" / "dqrun" / "spool" / batch["batch_id"]

    def _judge_file(self) -> None:
        self.require_reviewed_file()
        fields = _files.read_control_file(self.kept.control, self.plan.feed) if self.kept.control else []
        self._delivery = delivery = self._read(self.batch)
        self._control = {field.name.lower(): asdict(field) for field in [*fields, *delivery.control]}
        self.batch.update(
            file_hash=delivery.content_hash, rows_received=delivery.received, rows_rejected=delivery.rejected
        )
        if delivery.rejected:
            rejects = self.warehouse.call("_table_to_load", batch=self.batch, purpose="rejects", feed=self.feed)
            self.warehouse.load(rejects, delivery.rejects())
        self.warehouse.call(
            "_judge_file",
            batch=self.batch,
            feed=self.feed,
            cells=self.plan.cells,
            options=self.options(),
            file_fault=delivery.fault,
        )

    def _stage(self) -> None:
        self.load_stage(self.batch)
        self.warehouse.call("_mark_staged", batch=self.batch)

    def _judge_stage(self) -> None:
        scope = self.warehouse.call(
            "_feed_scope", batch=self.batch, feed=self.feed, options=self.options(), staged=True
        )
        judge_table(self.workspace, "_judge_stage", self.plan.post_stage_cells, scope)

    def _publish(self) -> None:
        self.workspace.progress(f"Publishing {self.kept.data.name}")
        self.warehouse.call(
            "_publish_feed",
            batch=self.batch,
            feed=self.feed,
            cells=self.plan.cells,
            options=self.options(),
            run_again=self._run_again(),
        )

    def _run_again(self) -> str:
        path = self.workspace.shown(self.kept.data) if not self.workspace.options.get("project_dir") else self.kept.data
        return self.workspace.command("dqrun", "run", self.plan.feed.name, as_text(str(path)))

    def _finish(self) -> None:
        write_validated_file(self.workspace, self.batch, self.plan)
        self.warehouse.call("_finish_feed_batch", batch=self.batch, state="PUBLISHED", reason=self.batch["reason"])

    def _end_in_error(self, error: DqrunError) -> DqrunError:
        arrival = self.plan.arrival(self.workspace.root)
        message = str(error).replace(f"{self.kept.data.parent}/", "")
        goes_back = archive.can_put_back(arrival, self.kept, self.plan.move)
        if goes_back:
            message += (
                f"\n{self.workspace.shown(arrival.data)} is still there. It is tried again once it, its control file, "
                "the rules or the feed change, or this batch is abandoned."
            )
        elif self.kept.data.exists():
            message += f"\nThe file is kept as {self.workspace.shown(self.kept.data)}."
        # The failed step may have changed the batch in memory without committing it.
        self.batch.update(self.warehouse.call("_batch", batch_id=self.batch["batch_id"]))
        if self.batch["progress"] == "OPENED" and not self.kept.data.exists():
            self.warehouse.call("_finish_feed_batch", batch=self.batch, state="ERROR", reason=message)
        else:
            self.warehouse.call("_fail_feed_batch", batch=self.batch, reason=message)
        # Only now: with the file back and its batch still running, a crash would let both be published.
        if goes_back and self.plan.move:
            archive.put_back(arrival, self.kept)
        return DqrunError(message)


def failed_try(workspace: Workspace, arrival: Arrival, open_batches: list[Record]) -> FeedBatch | None:
    """The batch in which these very bytes, from this place, met a fault in the rules or the data."""
    for batch in open_batches:
        if batch["state"] == "ERROR" and batch["file_name"] == arrival.name:
            tried = FeedBatch.stored(workspace, batch)
            if tried.has_failed and tried.came_from(arrival) and archive.is_copy(arrival.data, tried.kept.data):
                return tried
    return None
