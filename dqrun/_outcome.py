"""What commands return. The public fields are those of the JSON output."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from dqrun._errors import DqrunError, GateClosed, Location

# The id of the built-in warning in macros/feed/judge.sql.
UNDECLARED_COLUMNS_RULE = -1
# A batch that a run both held and superseded was stopped by a gate all the same.
CLOSED_STATES = ("HELD_PRE_STAGE", "HELD_POST_STAGE", "FAILED", "SUPERSEDED")


@dataclass(frozen=True)
class RowCounts:
    received: int
    published: int
    quarantined: int
    rejected: int


@dataclass(frozen=True)
class FailingRow:
    row: str | None
    value: str | None


@dataclass(frozen=True)
class RuleResult:
    rule_id: int
    rule_name: str
    step: str
    verdict: str
    blocking: bool
    pass_count: int
    fail_count: int
    rule_type: str
    check_name: str
    data_name: str | None
    expected: str | None
    actual: str | None
    threshold: float
    capped: bool
    failing_rows: list[FailingRow]
    owner: str | None = None
    tags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class RejectedRecord:
    line: int
    column: str | None
    value: str | None
    reason: str
    text: str | None


@dataclass(frozen=True)
class Override:
    rule_id: int
    reason: str
    by: str
    at: str
    expires_at: str | None
    quarantine: bool = False
    approved_by: str | None = None
    _has_expired: bool = field(default=False, repr=False, compare=False)
    _is_new_normal: bool = field(default=False, repr=False, compare=False)


@dataclass(frozen=True)
class Action:
    """A person's word on a batch. `by` is the name that they gave, and `login` and `warehouse_user` were not typed.

    `action` is OVERRIDE, SET_ASIDE, ACCEPT, RESUME, ABANDON, REPAIR or WITHDRAW. The first of two people has not `done`
    it, and is `awaiting` the second until that one comes, or for a week.
    """

    action: str
    rule_id: int | None
    reason: str
    by: str
    login: str
    warehouse_user: str
    at: str
    done: bool
    awaiting: bool


@dataclass(frozen=True)
class NextSteps:
    """The commands about a batch. Those from `new_normal` on are for a closed one too."""

    accept: str | None = None
    go_on: str | None = None
    give_up: str | None = None
    set_aside: str | None = None
    new_normal: str | None = None
    agree: str | None = None
    repair: str | None = None
    run_again: tuple[str, ...] = ()

    @property
    def commands(self) -> list[str]:
        """What lets the batch go on as it is, in order, and last what gives it up."""
        return list(filter(None, [self.accept, self.go_on, self.give_up]))

    @property
    def for_people(self) -> dict[str, list[str]]:
        going_on = "To accept the failure and go on:" if self.accept else "To go on:"
        giving_up = (
            "To give the batch up:" if self.go_on else "This cannot be overridden. Put it right, and give it up:"
        )
        setting_aside = [self.set_aside, self.go_on] if self.set_aside else []
        steps: dict[str, Sequence[str | None]] = {
            going_on: [self.accept, self.go_on],
            "To put the failing rows in quarantine and go on with the rest:": setting_aside,
            giving_up: [self.give_up],
            "If this is the new normal:": [self.new_normal],
            "To agree, as the second person:": [self.agree],
            "To correct the rows that were left out:": [self.repair],
            "It had taken the place of files that were held. To run those again:": list(self.run_again),
        }
        return {heading: list(filter(None, commands)) for heading, commands in steps.items() if any(commands)}

    @property
    def lines(self) -> list[str]:
        return [line for heading, each in self.for_people.items() for line in (heading, *map("  {}".format, each))]


@dataclass(frozen=True)
class Batch:
    """`kind` is FEED, GATE or CHECK. Times are ISO 8601, in UTC."""

    batch_id: str
    data_source: str
    file_name: str | None
    state: str
    rows: RowCounts
    rules: list[RuleResult]
    kind: str
    feed_name: str | None
    model_name: str | None
    table_name: str
    started_at: str
    reason: str | None
    rules_left_out: int
    left_out_reason: str | None
    rejected_records: list[RejectedRecord]
    overrides: list[Override]
    next_commands: list[str]
    superseded_batch_ids: list[str] = field(default_factory=list)
    owner: str | None = None
    parent_batch_id: str | None = None
    builds: int = 1
    actions: list[Action] = field(default_factory=list)
    quarantine_command: str | None = None
    set_id: str | None = None
    _next_steps: NextSteps = field(default=NextSteps(), repr=False, compare=False)

    @property
    def is_held(self) -> bool:
        return self.state in ("HELD_PRE_STAGE", "HELD_POST_STAGE")


@dataclass(frozen=True)
class WaitingFile:
    """A file that is still in the landing folder, and why. With `due_at`, it is one that has not come."""

    feed_name: str
    file_name: str
    reason: str
    overdue: bool = False
    due_at: str | None = None


@dataclass(frozen=True)
class RuleChange:
    """One cell of a rule table. `change_type` is what became of its row: ADDED, CHANGED or REMOVED."""

    rule_table: str
    rule_id: int | None
    data_source: str | None
    step: str | None
    change_type: str
    column_name: str
    value_before: str | None
    value_after: str | None


@dataclass(frozen=True)
class ErrorOrigin:
    """What an error is about, so that its notice reaches the right people, once."""

    data_source: str
    batch_id: str | None = None
    is_overdue: bool = False


@dataclass(frozen=True)
class Outcome:
    """`errors` are those of single files or feeds, which did not stop the others. `exit_status` is the CLI's."""

    batches: list[Batch] = field(default_factory=list)
    waiting: list[WaitingFile] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    exit_status: int = 0
    rule_changes: list[RuleChange] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    _origins: dict[str, ErrorOrigin] = field(default_factory=dict, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda pairs: {name: each for name, each in pairs if name[0] != "_"})

    def raise_for_status(self) -> None:
        """Fail an orchestrator's task: GateClosed for exit status 1, DqrunError for 2."""
        if self.exit_status == 2:
            raise DqrunError("\n".join(self.errors))
        if self.exit_status == 1:
            closed = [batch for batch in self.batches if batch.state in CLOSED_STATES]
            raise GateClosed("\n".join(f"Batch {each.batch_id} is {each.state}. {each.reason}" for each in closed))


@dataclass(frozen=True)
class ExcusedArrival:
    """`due` is `due_at` as people read it, in the feed's zone."""

    feed_name: str
    due_at: str
    due: str
    reason: str
    by: str


@dataclass(frozen=True)
class Excused(Outcome):
    """`waiting` has the feed's files that are still missed."""

    excused: list[ExcusedArrival] = field(default_factory=list)


@dataclass(frozen=True)
class Exported:
    """`rejected` counts the batch's records that are not in the file, as they do not fit the layout."""

    file: str
    rows: int
    rejected: int = 0
    next_commands: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class LearntRule:
    """`days` counts those with rows. `last_rows` is how many rows or values the last of them was measured on."""

    rule_id: int
    rule_name: str
    days: int
    last_date: str | None
    last_rows: int | None


@dataclass(frozen=True)
class Learnt:
    rules: list[LearntRule]
    notes: list[str]
    rule_changes: list[RuleChange]


@dataclass(frozen=True)
class Pruned:
    dry_run: bool
    before: str
    results: int
    rejected_records: int
    group_statistics: int
    archive_folders: list[str]


@dataclass(frozen=True)
class DestinationResult:
    """`sent` and `pending` count notices, or for a sink batches."""

    destination: str
    sent: int
    pending: int
    error: str | None
    is_off: bool


@dataclass(frozen=True)
class Notified:
    destinations: list[DestinationResult]
    errors: list[str]
    exit_status: int


@dataclass(frozen=True)
class Reported:
    file: str
    bytes: int
    data_sources: int
    batches: int
    held: int
    left_out: list[str]


@dataclass(frozen=True)
class Finding:
    file: str | None
    line: int | None
    rule_id: int | None
    message: str

    def __str__(self) -> str:
        return f"{Location.of(self.file, self.line)}: {self.message}" if self.file else self.message


@dataclass(frozen=True)
class RuleDescription:
    """A rule with a fault is not put into words."""

    rule_id: int
    rule_name: str
    rule_type: str
    step: str
    check_name: str
    says: str | None = None
    consequence: str | None = None
    sql: str | None = None
    rule_description: str | None = None


@dataclass(frozen=True)
class RuleSet:
    """`kind` is feed, gate, or check for a data source that has neither."""

    kind: str
    name: str | None
    data_source: str
    rules: list[RuleDescription]


@dataclass(frozen=True)
class Review:
    """A note is worth a look, but is no fault."""

    faults: list[Finding]
    notes: list[Finding]


@dataclass(frozen=True)
class RuleListing:
    places: list[RuleSet]
    faults: list[Finding]
    notes: list[Finding]


@dataclass(frozen=True)
class Suggestion:
    """`rows` has the new rows of each rule table, and `columns` its columns. A relation has no `feed`."""

    data_source: str
    row_count: int
    notes: list[str]
    feed: dict[str, Any] | None
    rows: dict[str, list[dict[str, str]]]
    columns: dict[str, list[str]]
    written: list[str] = field(default_factory=list)
    next_commands: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Initialised:
    project_dir: str
    written: list[str]
    next_commands: list[str]


@dataclass(frozen=True)
class SelfTestProblem:
    message: str
    sql: str | None


@dataclass(frozen=True)
class SelfTestItem:
    """A check or a step. `outcome` is right, wrong or not supported."""

    name: str
    outcome: str
    problems: list[SelfTestProblem]


@dataclass(frozen=True)
class SelfTested:
    target: str
    adapter: str
    items: list[SelfTestItem]
    exit_status: int
