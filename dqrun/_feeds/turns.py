"""Whether it is a waiting file's turn, given the files before it and the feed's batches."""

from dataclasses import dataclass, field

from dqrun._config.feed import Feed
from dqrun._feeds import archive, landing
from dqrun._feeds.feed_batch import FeedBatch
from dqrun._feeds.landing import Arrival
from dqrun._ledger.records import BatchRecord
from dqrun._outcome import WaitingFile
from dqrun._workspace import Workspace


@dataclass(frozen=True)
class Wait:
    """`remedy` is set when nothing will happen until a person acts, and `blocker` when the cause is a batch."""

    file: WaitingFile
    remedy: str | None = None
    blocker: BatchRecord | None = None


@dataclass
class Turns:
    """Ask about each arrival in name order. `left` are those that stayed in the landing folder."""

    workspace: Workspace
    feed: Feed
    left: list[Arrival] = field(default_factory=list)

    def arrivals(self) -> list[Arrival]:
        return landing.arrivals(self.workspace.root, self.feed, self.workspace.settings.archive)

    def open_batches(self) -> list[BatchRecord]:
        return self.workspace.ledger.open_batches(self.feed.name)

    def wait_of(self, arrival: Arrival, open_batches: list[BatchRecord]) -> Wait | None:
        """None when the file can be claimed."""
        wait = (
            self._for_upload(arrival)
            or self._for_batch(arrival, open_batches)
            or self._for_file(arrival)
            or self._overtaken(arrival)
        )
        if wait:
            self.left.append(arrival)
        return wait

    def _for_upload(self, arrival: Arrival) -> Wait | None:
        file = landing.why_waiting(self.feed, arrival, self.workspace.settings.settle_seconds)
        remedy = (
            "Put that beside it and run again. If it often comes later, allow for that with control.wait in dqrun.yml."
        )
        return Wait(file, remedy if file.overdue else None) if file else None

    def _for_batch(self, arrival: Arrival, batches: list[BatchRecord]) -> Wait | None:
        unpublished = [batch for batch in batches if batch.state != "PUBLISHED"]
        # A batch that has not finished claiming this file still owns it.
        blockers = [
            batch
            for batch in unpublished
            if batch.progress == "OPENED" and not batch.abandon_only and self._is_from(batch, arrival)
        ]
        if self.feed.on_hold == "block" and unpublished and not self._is_sent_again(unpublished[0], arrival):
            blockers.append(unpublished[0])
        if not blockers:
            return None
        batch = blockers[0]
        remedy = f"See why: {self.workspace.command('dqrun', 'show', batch.batch_id)}"
        deed = "abandoned" if batch.abandon_only else "resumed or abandoned"
        file = self._file(arrival, f"batch {batch.batch_id} must be {deed} first")
        return Wait(file, remedy if batch.state == "ERROR" else None, batch)

    def _is_from(self, batch: BatchRecord, arrival: Arrival) -> bool:
        return batch.file_name == arrival.name and FeedBatch.stored(self.workspace, batch).came_from(arrival)

    def _is_sent_again(self, batch: BatchRecord, arrival: Arrival) -> bool:
        """Under a fixed name, other bytes may be the next day's file."""
        return self._is_from(batch, arrival) and (
            self.feed.is_dated(arrival.name)
            or archive.is_copy(arrival.data, FeedBatch.stored(self.workspace, batch).kept.data)
        )

    def _for_file(self, arrival: Arrival) -> Wait | None:
        if self.feed.on_hold == "block" and self.left:
            return Wait(self._file(arrival, f"{self.left[0].name} comes before it, and is not published"))
        return None

    def _overtaken(self, arrival: Arrival) -> Wait | None:
        if self.feed.publish.mode == "append":
            return None
        later = self.workspace.ledger.overtaken_by(self.feed.name, arrival.name, arrival.arrived_at())
        if not later:
            return None
        anyway = self.workspace.command("dqrun", "run", self.feed.name, self.workspace.shown(arrival.data))
        return Wait(
            self._file(arrival, f"{later} was published while it waited, so it could bring back older data"),
            f"Remove it. To publish it all the same, first run: {anyway}",
        )

    def _file(self, arrival: Arrival, reason: str) -> WaitingFile:
        return WaitingFile(self.feed.name, arrival.name, reason)
