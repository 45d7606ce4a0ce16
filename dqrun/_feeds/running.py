"""`run`: finish what a dead run left, then take each waiting file."""

from dataclasses import dataclass, field
from pathlib import Path

from dqrun._checking.rule_tables import current_rules
from dqrun._config.feed import Feed
from dqrun._errors import DqrunError, Unavailable
from dqrun._feeds import landing
from dqrun._feeds.feed_batch import FeedBatch, failed_try
from dqrun._feeds.landing import Arrival, as_text
from dqrun._feeds.plan import Plan
from dqrun._feeds.turns import Turns, Wait
from dqrun._outcome import Outcome, WaitingFile
from dqrun._stewarding.reading import outcome_of
from dqrun._warehouse.warehouse import Record
from dqrun._workspace import Workspace


class RunError(str):
    """One of `Outcome.errors`. It also knows what it is about, so that a notice reaches the right people."""

    data_source: str
    batch_id: str | None
    is_overdue: bool


# After this many tries at one step a batch is set aside, so that it cannot keep other files waiting.
MAX_ATTEMPTS = 3


def run_feeds(workspace: Workspace, feed_name: str | None, file: Path | None, sync: bool) -> Outcome:
    settings = workspace.settings
    feeds = [settings.feed(feed_name)] if feed_name else list(settings.feeds.values())
    if not feeds:
        raise DqrunError("dqrun.yml declares no feed, so there is nothing to run. Add one under `feeds:`.")
    given = _given_arrival(feeds[0], file) if file else None
    run = _Run(workspace, current_rules(workspace, sync))
    for feed in feeds:
        try:
            with workspace.warehouse.lock(f"table {feed.table}"):
                run.recover(feed)
                run.take_files(feed, given)
        except DqrunError as error:
            run.complain(str(error), feed.data_source)
    return run.outcome()


def _given_arrival(feed: Feed, file: Path) -> Arrival:
    arrival = Arrival.of(feed, file)
    if not file.is_file():
        raise DqrunError(f"There is no file {file}. Check the path.")
    if arrival.control and not arrival.control.is_file():
        raise DqrunError(f"The control file {arrival.control} is missing. Put it there, then run again.")
    return arrival


@dataclass
class _Run:
    workspace: Workspace
    rule_tables: Record
    batch_ids: list[str] = field(default_factory=list)
    recovered: list[FeedBatch] = field(default_factory=list)
    waiting: list[WaitingFile] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def recover(self, feed: Feed) -> None:
        """With the lock in hand, a batch that is still running belongs to a process that has died."""
        warehouse = self.workspace.warehouse
        for listed in warehouse.call("_open_batches_of", feed_name=feed.name):
            # Publishing an earlier one may have changed it.
            batch = warehouse.call("_batch", batch_id=listed["batch_id"])
            if batch["state"] == "RUNNING" and batch["attempts"] >= MAX_ATTEMPTS:
                self._set_aside(batch)
            elif batch["state"] in ("RUNNING", "PUBLISHED"):
                if batch["state"] == "RUNNING":
                    warehouse.call("_advance", batch=batch, changes={"attempts": batch["attempts"] + 1})
                self.recovered.append(FeedBatch.stored(self.workspace, batch))
                self._go_on(self.recovered[-1])

    def take_files(self, feed: Feed, given: Arrival | None) -> None:
        workspace, settings = self.workspace, self.workspace.settings
        # The control record is not known yet, or there will be none.
        options = settings.for_macros() | {"control": None if feed.control else {}}
        checked = workspace.warehouse.call(
            "_preflight_feed", feed=feed.for_macros(), tables=self.rule_tables, options=options
        )
        turns = Turns(workspace, feed)
        if given:
            # Repeating a command that died must finish its batch, not add a second one.
            if not any(feed_batch.is_delivery_of(given) for feed_batch in self.recovered):
                self._start(feed, given, checked, turns.open_batches(), move=False)
            return
        found = turns.arrivals()
        landing.let_settle(found, settings.settle_seconds)
        for arrival in found:
            open_batches = turns.open_batches()
            if wait := turns.wait_of(arrival, open_batches):
                self._leave(feed, arrival, wait)
            elif self._start(feed, arrival, checked, open_batches, move=True)["state"] == "ERROR":
                turns.left.append(arrival)

    def complain(self, message: str, data_source: str, batch_id: str | None = None, is_overdue: bool = False) -> None:
        error = RunError(message)
        error.data_source, error.batch_id, error.is_overdue = data_source, batch_id, is_overdue
        self.errors.append(error)

    def outcome(self) -> Outcome:
        batch_ids, errors = list(dict.fromkeys(self.batch_ids)), list(dict.fromkeys(self.errors))
        try:
            batches = self.workspace.warehouse.call("_batches_by_id", batch_ids=batch_ids)
            return outcome_of(self.workspace, batches, self.waiting, errors)
        except Unavailable as error:
            return Outcome(waiting=self.waiting, errors=errors[:1] or [str(error)], exit_status=2)

    def _leave(self, feed: Feed, arrival: Arrival, wait: Wait) -> None:
        self.waiting.append(wait.file)
        if wait.blocker:
            self.batch_ids.append(wait.blocker["batch_id"])
        if wait.remedy:
            message = f"{self.workspace.shown(arrival.data)} was left where it is: {wait.file.reason}. {wait.remedy}"
            self.complain(message, feed.data_source, is_overdue=wait.file.overdue)

    def _start(self, feed: Feed, arrival: Arrival, checked: Record, open_batches: list[Record], move: bool) -> Record:
        workspace = self.workspace
        plan = Plan(feed, checked["cells"], workspace.shown(arrival.data), move, workspace.settings.archive)
        failed = failed_try(workspace, arrival, open_batches)
        if failed and failed.is_delivery_of(arrival) and failed.plan.to_stored() == plan.to_stored():
            # Nothing has changed, so a new batch would end the same way.
            self.batch_ids.append(failed.batch["batch_id"])
            self._complain_of(failed.batch, failed.batch["reason"])
            return failed.batch
        batch = workspace.warehouse.call(
            "_open_feed_batch",
            feed=feed.for_macros(),
            fields=checked["fields"] | {"file_name": arrival.name, "file_path": as_text(plan.source)},
            plan=plan.to_stored(),
            retried=failed.batch if failed else None,
        )
        self._go_on(FeedBatch(workspace, batch, plan))
        return batch

    def _go_on(self, feed_batch: FeedBatch) -> None:
        batch = feed_batch.batch
        self.batch_ids.append(batch["batch_id"])
        try:
            feed_batch.go_on()
        except DqrunError as error:
            self._complain_of(batch, str(error))

    def _set_aside(self, batch: Record) -> None:
        reason = f"It was tried {MAX_ATTEMPTS} times and never got past the same step, so it is set aside."
        self.workspace.warehouse.call("_advance", batch=batch, changes={"state": "ERROR", "reason": reason})
        self.batch_ids.append(batch["batch_id"])
        self._complain_of(batch, f"{reason} Resume or abandon it.")

    def _complain_of(self, batch: Record, message: str) -> None:
        self.complain(
            f"Batch {batch['batch_id']} ({batch['file_name']}): {message}", batch["data_source"], batch["batch_id"]
        )
