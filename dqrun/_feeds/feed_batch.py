"""The steps that one table of a delivery takes by itself, and the archived file that it is read from."""

import shutil
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from dqrun._checking.checking import judge_rows
from dqrun._errors import Unavailable
from dqrun._feeds import archive
from dqrun._feeds.landing import Arrival
from dqrun._feeds.validated_file import mark_as_withdrawn, write_validated_file
from dqrun._files.source import file_hash
from dqrun._folders import work_folder
from dqrun._ledger.records import BatchRecord, Plan, Record
from dqrun._stores.any_path import local
from dqrun._workspace import Workspace

if TYPE_CHECKING:
    from dqrun._files.delivery import Delivery


class FeedBatch:
    """The caller holds the lock on the feed's table. Each step returns the batch as the macros have recorded it."""

    def __init__(self, workspace: Workspace, batch: BatchRecord, plan: Plan) -> None:
        self.workspace, self.macros, self.batch, self.plan = workspace, workspace.macros, batch, plan
        self.arrival = Arrival.of(plan.feed, workspace.stores.path(plan.source))
        self.kept = self.arrival.moved_to(workspace.stores.path(plan.archive) / plan.feed.name / batch.delivery_id)
        self.file = self.kept.data.with_name(plan.feed.own_file_name(self.kept.data.name))
        self._shown = workspace.shown(self.file)
        self._delivery: Delivery | None = None
        self._spools = ExitStack()

    @classmethod
    def stored(cls, workspace: Workspace, batch: BatchRecord) -> "FeedBatch":
        plan = workspace.ledger.plan_of(batch)
        # Only the validated file is still owed, and its path may be what was wrong.
        if batch.progress == "PUBLISHED" and (current := workspace.settings.now_of(plan.feed)):
            plan = replace(plan, feed=plan.feed.model_copy(update={"publish": current.publish}))
        return cls(workspace, batch, plan)

    def take_step(self) -> None:
        """Claiming and publishing are steps of the whole set."""
        steps = {
            "CLAIMED": self._judge_file,
            "READ": self._stage,
            "STAGED": self._judge_stage,
            "PUBLISHED": self._finish,
            "WITHDRAWING": self._take_rows_out,
            "WITHDRAWN": self._finish_withdrawal,
        }
        self.batch = steps[self.batch.progress]()

    def clear_spools(self) -> None:
        """Also one that a killed run has left."""
        self._spools.close()
        shutil.rmtree(self._spool_of(self.batch), ignore_errors=True)
        self.workspace.stores.copies.drop()

    def file_problem(self) -> str | None:
        """Why the archived file is not the one that was reviewed."""
        if not self.file.is_file():
            return (
                f"Batch {self.batch.batch_id} needs its file {self._shown}, which is not here. "
                "Go on from the machine that has it, or put it back there."
            )
        if not isinstance(self.file, Path):
            self.workspace.warehouse.session.rollback()  # As for reading it: fetching it takes time too.
        if self.batch.file_hash and file_hash(local(self.file)) != self.batch.file_hash:
            return (
                f"{self._shown} has changed since batch {self.batch.batch_id} was checked. Restore it, or "
                "abandon the batch and deliver the corrected file anew."
            )
        return None

    def has_bytes_of(self, arrival: Arrival) -> bool:
        """In every data file: the first of a set may be the same each day."""
        ours, theirs = self.kept.data_files, arrival.data_files
        return len(ours) == len(theirs) and all(map(archive.is_copy, theirs, ours))

    def load_stage(self, batch: BatchRecord) -> None:
        """Load the good rows into the stage table of `batch`."""
        if self._delivery is None and (problem := self.file_problem()):
            raise Unavailable(problem)
        with self._spools:
            delivery = self._delivery or self._read(self._new_spool(batch))
            if delivery.content_hash != self.batch.file_hash:
                raise Unavailable(f"{self._shown} changed while it was being read. Restore it.")
            rows = delivery.rows()
            self.workspace.progress(f"Staging {self.file.name}")
            self.workspace.warehouse.load(self.macros.table_to_load(batch, self.plan, "stage"), rows)

    def read_facts(self, spool: Path) -> tuple["Delivery", Record]:
        """The archived file, and what the macros are told of it."""
        from dqrun._files.control import read_control_file

        fields = read_control_file(local(self.kept.control), self.plan.feed) if self.kept.control else []
        delivery = self._read(spool)
        return delivery, {
            "content_hash": delivery.content_hash,
            "received": delivery.received,
            "rejected": delivery.rejected,
            "control": {field.name.lower(): asdict(field) for field in [*fields, *delivery.control]},
            "fault": delivery.fault,
            "undeclared": delivery.undeclared,
        }

    def _new_spool(self, batch: BatchRecord) -> Path:
        # Not in the system's temporary folder, which may be memory, and where a killed run's spool would stay.
        spool = self._spool_of(batch)
        shutil.rmtree(spool, ignore_errors=True)
        spool.mkdir(parents=True)
        self._spools.callback(shutil.rmtree, spool, ignore_errors=True)
        self._spools.callback(self.workspace.stores.copies.drop)
        return spool

    def _read(self, spool: Path) -> "Delivery":
        from dqrun._files.delivery import read_delivery

        # Servers may end a session that idles in a transaction, and nothing is uncommitted here.
        self.workspace.warehouse.session.rollback()
        if repair := self.plan.repair:
            from dqrun._files.repair_reading import read_repair

            return read_repair(local(self.file), self.plan.feed, repair.parent_batch_id, repair.taken, spool)
        doing = f"Reading {self.file.name}"
        return read_delivery(
            local(self.file),
            self.plan.feed,
            spool,
            lambda done, size: self.workspace.progress(doing, done / (size or 1)),
        )

    def _spool_of(self, batch: BatchRecord) -> Path:
        return work_folder(self.workspace.root) / "spool" / batch.batch_id

    def _judge_file(self) -> BatchRecord:
        if problem := self.file_problem():
            raise Unavailable(problem)
        self._delivery, facts = self.read_facts(self._new_spool(self.batch))
        if self._delivery.rejected:
            rejects = self.macros.table_to_load(self.batch, self.plan, "rejects")
            self.workspace.warehouse.load(rejects, self._delivery.rejects())
        return self.macros.judge_file(self.batch, self.plan, facts)

    def _stage(self) -> BatchRecord:
        self.load_stage(self.batch)
        return self.macros.note(self.batch, "staged")

    def _judge_stage(self) -> BatchRecord:
        return judge_rows(self.workspace, self.macros.rows_of(self.batch, self.plan))

    def _finish(self) -> BatchRecord:
        write_validated_file(self.workspace, self.batch, self.plan)
        return self.macros.note(self.batch, "finished")

    def _take_rows_out(self) -> BatchRecord:
        return self.macros.note(self.batch, "withdrawing")

    def _finish_withdrawal(self) -> BatchRecord:
        mark_as_withdrawn(self.workspace, self.batch, self.plan)
        return self.macros.note(self.batch, "finished")
