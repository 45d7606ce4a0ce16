"""The files that wait in a feed's landing folder."""

import glob
import time
from dataclasses import dataclass
from pathlib import Path

from dqrun._config.feed import Feed, fill_file_name
from dqrun._outcome import WaitingFile
from dqrun._warehouse.warehouse import Record

# What upload tools call a file until it is complete.
_UNFINISHED_SUFFIXES = (".tmp", ".part", ".partial", ".filepart", ".crdownload")
# A longer settling time is left to the next run.
_LONGEST_PAUSE_SECONDS = 3


@dataclass(frozen=True)
class Arrival:
    data: Path
    control: Path | None

    @classmethod
    def of(cls, feed: Feed, data: Path) -> "Arrival":
        pattern = feed.control.file if feed.control else None
        return cls(data, data.parent / fill_file_name(pattern, data.name) if pattern else None)

    @property
    def paths(self) -> list[Path]:
        return [self.data, self.control] if self.control else [self.data]


def arrivals(root: Path, feed: Feed) -> list[Arrival]:
    """In name order. A control file is no arrival, even when the feed's pattern matches it."""
    if not feed.files:
        return []
    paths = [root / match for match in glob.glob(feed.files, root_dir=root, recursive=True)]  # noqa: PTH207
    pattern = feed.control.file if feed.control else None
    control_glob = fill_file_name(glob.escape(pattern), "*") if pattern else None
    return [
        Arrival.of(feed, path)
        for path in sorted(paths, key=lambda path: (path.name, path))
        if path.is_file() and not (control_glob and path.match(control_glob))
    ]


def let_settle(found: list[Arrival], settle_seconds: float) -> None:
    """Wait a moment for files that have only just been written, so that they need not wait for the next run."""
    ages = [_age(path) for arrival in found for path in arrival.paths]
    pauses = [settle_seconds - age for age in ages if age is not None and age < settle_seconds]
    time.sleep(max((pause for pause in pauses if pause <= _LONGEST_PAUSE_SECONDS), default=0))


def why_waiting(feed: Feed, arrival: Arrival, settle_seconds: float) -> WaitingFile | None:
    """None when the file can be claimed."""
    name = arrival.data.name
    ages = [_age(path) for path in arrival.paths]
    if ages[0] is None:
        return WaitingFile(feed.name, name, "it has just been moved away")
    if name.lower().endswith(_UNFINISHED_SUFFIXES) or any(age is not None and age < settle_seconds for age in ages):
        return WaitingFile(feed.name, name, "it may still be uploading")
    if arrival.control and feed.control and ages[1] is None:
        reason = f"its control file {arrival.control.name} is missing"
        return WaitingFile(feed.name, name, reason, overdue=ages[0] >= feed.control.wait_seconds)
    return None


def blocked_by(feed: Feed, arrival: Arrival, open_batches: list[Record]) -> Record | None:
    """The unpublished batch that an `on_hold: block` feed waits for. A new delivery of its file may pass."""
    unpublished = [batch for batch in open_batches if batch["state"] != "PUBLISHED" and feed.on_hold == "block"]
    return unpublished[0] if unpublished and unpublished[0]["file_name"] != arrival.data.name else None


def behind(feed: Feed, arrival: Arrival, blocker: Record) -> WaitingFile:
    return WaitingFile(feed.name, arrival.data.name, f"batch {blocker['batch_id']} must be resumed or abandoned first")


def _age(path: Path) -> float | None:
    """Seconds since it last changed; None if it is not there."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    now = time.time()
    # An upload may set the supplier's own time, which can lie ahead of this clock.
    return now - (status.st_mtime if status.st_mtime <= now else min(status.st_ctime, now))
