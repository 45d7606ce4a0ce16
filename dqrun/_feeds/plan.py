"""What a feed's batch started with. It is stored in the ledger, so later releases must go on reading it."""

from dataclasses import dataclass
from pathlib import Path

from dqrun._config.feed import Feed
from dqrun._feeds.archive import kept_under
from dqrun._feeds.landing import Arrival
from dqrun._warehouse.warehouse import Record


@dataclass(frozen=True)
class Plan:
    """Paths are relative to the project where they can be, so that another checkout finds them."""

    feed: Feed
    cells: list[Record]
    source: str
    move: bool
    archive: str

    @classmethod
    def from_stored(cls, stored: Record) -> "Plan":
        feed = Feed.model_validate(stored["feed"])
        return cls(feed, stored["cells"], stored["source"], stored["move"], stored["archive"])

    def to_stored(self) -> Record:
        feed = self.feed.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        paths = {"source": self.source, "move": self.move, "archive": self.archive}
        return {"feed": feed, "cells": self.cells, "is_dated": self.feed.is_dated(Path(self.source).name)} | paths

    @property
    def post_stage_cells(self) -> list[Record]:
        return [rule for rule in self.cells if rule["rule_process_step_code"] == "POST_STAGE"]

    def arrival(self, root: Path) -> Arrival:
        return Arrival.of(self.feed, root / self.source)

    def kept(self, root: Path, batch_id: str) -> Arrival:
        return kept_under(root / self.archive / self.feed.name / batch_id, self.arrival(root))
