"""Keeping the snapshot up to date and, with --watch, running the feeds. It connects only when there may be news."""

import math
import time
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from dqrun._api.batches import run
from dqrun._api.reporting import notify
from dqrun._clock import utc_now
from dqrun._config.console import Console
from dqrun._config.loading import load_settings
from dqrun._config.settings import Settings
from dqrun._config.urls import parse_url
from dqrun._console.snapshot import Snapshot, ledger_stamp, take_snapshot
from dqrun._console.worker import Worker
from dqrun._errors import DqrunError, Unavailable
from dqrun._feeds import landing
from dqrun._files.source import last_change
from dqrun._outcome import Outcome
from dqrun._stores.any_path import status_of
from dqrun._stores.stores import Stores
from dqrun._wording import changed_rule

# With no request for this long, nobody is looking.
_ATTENTION_SECONDS = 30
# Time alone makes a file overdue, or an override lapse.
_SNAPSHOT_SECONDS = 60


class Lookout:
    """`trouble` is why the snapshot is no newer than `as_of`."""

    def __init__(self, worker: Worker, root: Path, settings: Console, watch: bool) -> None:
        self.root, self.settings, self.watch, self._worker = root, settings, watch, worker
        self.snapshot: Snapshot | None = None
        self.as_of: datetime | None = None
        self.trouble: str | None = None
        self._asked_at = self._looked_at = self._taken_at = self._ran_at = -math.inf
        self._landed: set[object] = set()
        self._last_run = Outcome()
        self._database: list[Path] = []
        self._database_when_read: object = None
        self._database_when_seen: object = None

    def note_request(self) -> None:
        self._asked_at = time.monotonic()

    def look_first(self) -> None:
        """A project that is wrong stops the start. A warehouse that is away does not."""
        try:
            self._read(is_due=True)
        except Unavailable as error:
            self._set_trouble(str(error))

    def after_decision(self) -> None:
        self._ran_at = -math.inf  # Files may have waited for it.
        self._refresh(is_due=True)

    def tend(self) -> None:
        now = time.monotonic()
        is_watched = now - self._asked_at < _ATTENTION_SECONDS
        if now - self._looked_at < self.settings.refresh_seconds or not (is_watched or self.watch):
            return
        try:
            self._look(now, is_watched)
        except Exception as error:
            self._set_trouble(self._worker.worded(error))
        self._looked_at = time.monotonic()

    def _look(self, now: float, is_watched: bool) -> None:
        settings, before = load_settings(self.root), self._landed
        self._landed = _settled_files(self.root, settings)
        if self.watch and (self._landed - before or now - self._ran_at >= self.settings.run_every_seconds):
            self._run(settings)
        is_due = self._landed != before or now - self._taken_at >= _SNAPSHOT_SECONDS or bool(self.trouble)
        if is_due:
            self._taken_at = -math.inf
        if is_watched and self._may_read(is_due):
            self._refresh(is_due)

    def _may_read(self, is_due: bool) -> bool:
        """A database file is one process's at a time, so it is left alone while it is the same, or still changing."""
        seen, self._database_when_seen = self._database_when_seen, _marks_of(self._database)
        if not self._database or is_due:
            return True
        if self._database_when_seen == self._database_when_read:
            self.as_of = utc_now()
            return False
        return self._database_when_seen == seen

    def _run(self, settings: Settings) -> None:
        earlier = self._last_run.errors
        try:
            if settings.feeds:
                self._last_run = outcome = run(**self._worker.options)
                for line in dict.fromkeys(map(changed_rule, outcome.rule_changes)):
                    self._worker.on_news(f"Deployed: {line}")
                for batch in outcome.batches:
                    if not any(batch.batch_id in file.reason for file in outcome.waiting):
                        self._worker.on_news(f"{batch.state}  {batch.file_name}  batch {batch.batch_id}")
            else:
                self._last_run = Outcome(errors=notify(**self._worker.options).errors)
        except Exception as error:
            self._last_run = Outcome(errors=[self._worker.worded(error)])
        for message in self._last_run.errors:
            if message not in earlier:
                self._worker.on_news(f"Error: {message}")
        self._ran_at = time.monotonic()
        if self._last_run.batches or self._last_run.errors != earlier:
            self._taken_at = -math.inf

    def _refresh(self, is_due: bool) -> None:
        try:
            self._read(is_due)
        except Exception as error:
            self._set_trouble(self._worker.worded(error))

    def _read(self, is_due: bool) -> None:
        # Before connecting, so that a write which comes meanwhile is not taken for read.
        marks, began = _marks_of(self._database), utc_now()
        with self._worker.workspace() as workspace:
            self._database, stamp = workspace.warehouse.files(), ledger_stamp(workspace)
            if is_due or not self.snapshot or stamp != self.snapshot.stamp:
                self.snapshot = take_snapshot(workspace, self.settings, stamp, self._last_run)
                self._taken_at = time.monotonic()
        self._database_when_read, self.as_of, self.trouble = marks, began, None

    def _set_trouble(self, message: str) -> None:
        if not self.trouble:
            self._worker.on_news(f"Error: {message}")
        self.trouble = message


def _settled_files(root: Path, settings: Settings) -> set[object]:
    """Those in local landing folders that have stopped changing. A run says what is wrong with a folder.

    A store is left to the regular runs: signing in to a supplier's server every few seconds would get one shut out.
    """
    found: set[object] = set()
    with closing(Stores(root)) as stores:
        for feed in (each for each in settings.feeds.values() if not parse_url(each.files or "")):
            with suppress(DqrunError, OSError):
                paths = [path for arrival in landing.arrivals(stores, feed, settings) for path in arrival.paths]
                settled = [path for path in paths if (landing.age_of(path) or 0) >= settings.settle_seconds]
                found |= {(str(path), status_of(path)) for path in settled}
    return found


def _marks_of(paths: list[Path]) -> list[object]:
    marks: list[object] = []
    for path in paths:
        with suppress(OSError):
            marks.append(last_change(path))
    return marks
