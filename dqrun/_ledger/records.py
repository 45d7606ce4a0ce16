"""What the runner and the macros hand each other. None of it changes once it is made."""

from dataclasses import dataclass, field, fields
from datetime import date, datetime
from pathlib import Path
from typing import Any, Self

from dqrun._config.feed import Feed, stored_feed
from dqrun._errors import Location

# Plain data: a row of a query, or a value that only the macros look into.
Record = dict[str, Any]


@dataclass(frozen=True)
class BatchRecord:
    """A batch's latest event in the ledger. macros/ledger/states.sql has the states and the steps of `progress`."""

    batch_id: str
    event_number: int
    kind: str
    data_source: str
    feed_name: str | None
    model_name: str | None
    table_name: str
    relation_name: str
    file_name: str | None
    file_path: str | None
    file_hash: str | None
    processing_date: date
    state: str
    progress: str
    attempts: int
    reason: str | None
    abandon_only: bool
    rows_received: int
    rows_published: int
    rows_quarantined: int
    rows_rejected: int
    rules_left_out: int
    left_out_reason: str | None
    started_at: datetime
    recorded_at: datetime
    owner: str | None
    user_name: str | None
    parent_batch_id: str | None
    first_batch_id: str | None
    builds: int | None
    overwrote_unknown_rows: bool | None
    set_id: str | None
    # The batch of its set for whose sake alone it has stopped.
    held_for: str | None

    @classmethod
    def of(cls, row: Record) -> Self:
        """A ledger of another format may have fewer columns, or more."""
        values: Record = {each.name: row.get(each.name) for each in fields(cls)}
        return cls(**values)

    @property
    def is_open(self) -> bool:
        return self.progress != "DONE"

    @property
    def has_steps_left(self) -> bool:
        """It can go on without a person."""
        return self.is_open and self.state in ("RUNNING", "PUBLISHED", "WITHDRAWN")

    @property
    def item_id(self) -> str:
        """The builds of a gate that is closed on one failure share this."""
        return self.first_batch_id or self.batch_id

    @property
    def delivery_id(self) -> str:
        """The batches of a set share this, and their folder in the archive."""
        return self.set_id or self.batch_id

    @property
    def is_first_of_set(self) -> bool:
        """Any other batch is a set of one."""
        return self.delivery_id == self.batch_id

    @property
    def rows_staged(self) -> int:
        return self.rows_received - self.rows_rejected

    @property
    def has_failed(self) -> bool:
        """It met a fault in its rules or data. It is open for its archived file's sake, and has no stage table."""
        return self.state == "ERROR" and self.abandon_only


@dataclass(frozen=True)
class Repair:
    """What a repair does with the rows in its file, which go by their lines in the parent's file."""

    parent_batch_id: str
    taken: list[int]
    discarded: list[int]
    passed_over: int
    overridden: list[str]


@dataclass(frozen=True)
class Plan:
    """What a feed's batch started with. It is stored in the ledger, so later releases must go on reading it.

    Paths are relative to the project where they can be, so that another checkout finds them.
    """

    feed: Feed
    cells: list[Record]
    source: str
    move: bool
    archive: str
    repair: Repair | None = None

    @classmethod
    def of(cls, stored: Record) -> Self:
        feed = stored_feed(stored["feed"])
        repair = Repair(**stored["repair"]) if stored.get("repair") else None
        return cls(feed, stored["cells"], stored["source"], stored["move"], stored["archive"], repair)

    def to_stored(self) -> Record:
        # No verdict rests on these two, so they are always taken from dqrun.yml.
        feed = self.feed.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"expect", "receipt"})
        is_dated = self.feed.is_dated(Path(self.source).name)
        return vars(self) | {"feed": feed, "is_dated": is_dated, "repair": self.repair and vars(self.repair)}


@dataclass(frozen=True)
class Job:
    """Rules, and the rows to run them on. `batch` names its work tables, and need not be recorded."""

    batch: BatchRecord
    cells: list[Record]
    scope: Record
    has_scripts: bool


@dataclass(frozen=True)
class ScriptQuestion:
    """`sql` selects each row's line and its `names`. The lines that fail are to be loaded into `answers`."""

    rule_id: int
    rule_name: str
    script: str
    names: list[str]
    sql: str
    answers: str


@dataclass(frozen=True)
class Marking:
    """How an export shows failures. `style` is annotated, masked or flags."""

    style: str
    only_invalid: bool
    marker: str
    mask: str


@dataclass(frozen=True)
class LedgerSql:
    """How a query names the ledger's tables, its current batches and summaries, and the warehouse's types."""

    exists: bool
    awaiting: str | None  # The actions that await a second person. A ledger of format 1 has no actions.
    tables: dict[str, str]
    batches: str
    summaries: str
    quick_summaries: str  # Right for any batch but a held gate's, whose overrides can lapse.
    arrivals: str
    types: dict[str, str]


@dataclass(frozen=True)
class Place:
    """Where rules run: a feed, a gate with its `node`, or a check, whose table is named only when it runs.

    `feed` is as the macros take it, and None if it has a fault. A gate takes the rules of all its `sources`.
    """

    data_source: str
    kind: str = "check"
    name: str | None = None
    table: str = "checked_table"
    at: Location | None = None
    has_control: bool = True
    trailer_fields: list[str] = field(default_factory=list)
    feed: Record | None = None
    node: Record | None = None
    sources: list[str] = field(default_factory=list)
    needs_a_rule: bool = True
    adds_rows: bool = False
    merge_key: list[str] = field(default_factory=list)

    def takes(self, source: str) -> bool:
        """`source` is in lower case."""
        names = self.sources or [self.data_source.lower()]
        return source in names or (source.startswith("column:") and "column:" in names)

    def is_named(self, name: str) -> bool:
        return name.lower() in (self.table.lower(), str(self.name).lower())


@dataclass(frozen=True)
class Survey:
    """`assigned` is the two rule tables joined, and `names` are those of the project's models and seeds."""

    assigned: Record
    gates: list[Place]
    names: list[str]
    models: list[Record]
    checked_sources: list[str]
    relation: Record | None


@dataclass(frozen=True)
class PreparedRule:
    """`cells` are as written, and the rest as a run reads them. Of a rule with `faults`, some are None."""

    id: int
    step: str
    cells: Record
    faults: list[Record]
    check_name: str
    about: Record
    expected: str | None
    rule_type_code: str
    rule_script_type_code: str
    null_policy: str | None
    threshold_pass_percent: str
    operator: str
    verdict_if_true: str
    write: str
    is_gating: bool
    control_cells: list[str]
    sql: str | None


@dataclass(frozen=True)
class MartSql:
    """The selects of the views data_quality_<name>, and two expressions of the dialect with {} for the text."""

    views: dict[str, str]
    valid_text: str
    by_code_point: str


@dataclass(frozen=True)
class TrialPlace:
    """Where batches come from: a FEED, a GATE with its `node`, or a CHECK of a `relation`."""

    kind: str
    data_source: str
    table: str
    name: str | None
    feed: Record | None = None
    has_control: bool = False
    node: Record | None = None
    relation: str | None = None

    @property
    def label(self) -> str:
        return self.name or self.table


@dataclass(frozen=True)
class PastBatch:
    """`stored` are its summaries, by step and id. One that `is_table` stands for its whole table as that is now."""

    batch: BatchRecord
    stored: Record
    plan: Plan | None = None
    control: Record = field(default_factory=dict)
    may_have_rows: bool = False
    is_table: bool = False
