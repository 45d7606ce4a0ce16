"""Taking past batches through one set of rules. The macros judge; this fetches the rows that they ask for.

Nothing is committed, and each batch's work is rolled back before the next. So a trial that is killed leaves nothing,
and none holds a lock or disk space for longer than one batch takes.
"""

import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from dqrun._checking.checking import answer_script_rules
from dqrun._checking.outcomes import SAMPLE_ROWS
from dqrun._errors import DqrunError, Unavailable
from dqrun._feeds.feed_batch import FeedBatch
from dqrun._folders import work_folder
from dqrun._ledger.records import Job, PastBatch, Plan, Record
from dqrun._stores.any_path import local
from dqrun._workspace import Workspace

_NOT_KEPT = "Its rows are not kept, and its stored counts are not enough for these rules."


@dataclass(frozen=True)
class Replay:
    workspace: Workspace
    trial_id: str
    has_transactions: bool

    def results(self, pasts: list[PastBatch], trial: Record) -> list[Record]:
        """One for each batch, oldest first, with the `basis` that it was judged on. See macros/trial/batch.sql."""
        results: list[Record] = []
        trial = trial | {"id": self.trial_id, "sample_rows": SAMPLE_ROWS}
        while left := pasts[len(results) :]:
            if not self._takes_rows(left[0], trial, results):
                found = self.workspace.macros.try_batches(left, trial | {"earlier": results}, None)
                results += [each | {"basis": "counts"} for each in found if "needs" not in each]
            if left := pasts[len(results) :]:
                try:
                    results.append(self._on_rows(left[0], trial | {"earlier": results}))
                finally:
                    self._tidy()
        return results

    def _tidy(self) -> None:
        self.workspace.warehouse.session.rollback()
        self.workspace.stores.copies.drop()
        if not self.has_transactions:
            with suppress(Unavailable):  # The error that led here is the one to report.
                self.workspace.macros.drop_trial_tables(self.trial_id)

    @staticmethod
    def _takes_rows(past: PastBatch, trial: Record, results: list[Record]) -> bool:
        """A guess that saves asking: where a feed's rules have changed, every file is needed."""
        return bool(past.plan and results and results[-1]["basis"] == "file" and trial["changed_ids"])

    def _on_rows(self, past: PastBatch, trial: Record) -> Record:
        macros, batch = self.workspace.macros, past.batch
        self.workspace.progress(f"Trying {batch.file_name or batch.table_name}")
        rows = self._file_of(past, past.plan) if past.plan else self._table_of(past)
        try:
            (result,) = macros.try_batches([past], trial, rows)
            if result.get("needs") == "answers":
                job = Job(replace(batch, batch_id=self.trial_id), result["cells"], result["scope"], has_scripts=True)
                answer_script_rules(self.workspace, job, commits=False)
                (result,) = macros.try_batches([past], trial, rows | {"scope": job.scope, "is_answered": True})
        except Unavailable:
            raise
        except DqrunError as error:
            (result,) = macros.try_batches([past], trial, {"error": f"The rules do not run on its rows. {error}"})
        return result | {"basis": "counts" if "missing" in rows else "file" if past.plan else "table"}

    def _file_of(self, past: PastBatch, plan: Plan) -> Record:
        """Stages the archived file under the trial's id."""
        workspace, feed_batch = self.workspace, FeedBatch(self.workspace, past.batch, plan)
        for path in feed_batch.kept.paths:
            if not path.is_file():
                return {"missing": f"{workspace.shown(path)} is not in the archive."}
            local(path)  # A store that fails here is an error, and not a file that cannot be read.
        spools = work_folder(workspace.root) / "spool"
        spools.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=spools) as spool:
            try:
                delivery, facts = feed_batch.read_facts(Path(spool))
            except DqrunError as error:
                return {"missing": str(error)}
            if past.batch.file_hash not in (None, delivery.content_hash):
                return {"missing": f"{workspace.shown(feed_batch.file)} has changed since it was checked."}
            stage = workspace.macros.table_to_load(replace(past.batch, batch_id=self.trial_id), plan, "stage")
            workspace.warehouse.load(stage, delivery.rows())
        # The hash of a control file is not kept, but its values are.
        return {"file": facts | ({"control": past.control} if past.batch.file_hash else {})}

    def _table_of(self, past: PastBatch) -> Record:
        """A held build has its stage. The last published one has its table, unless that has other builds' rows."""
        batch = past.batch
        if not past.may_have_rows:
            return {"missing": _NOT_KEPT}
        try:
            # For a check, the macros take the table as it stands.
            asked = replace(batch, kind="CHECK") if past.is_table else batch
            return {"scope": self.workspace.macros.rows_of(asked, None, replace(batch, batch_id=self.trial_id)).scope}
        except Unavailable:
            raise
        except DqrunError as error:
            return {"missing": str(error) if past.is_table else _NOT_KEPT}
