"""What the report opens with. It is plain HTML, so that it can be read where scripts do not run."""

from dataclasses import dataclass

from dqrun._outcome import Outcome, WaitingFile
from dqrun._report import limits
from dqrun._report.history import History, Row, is_held, needs_attention, rule_key

_RULES_ON_A_CARD = 5
_EXAMPLES = 3


@dataclass(frozen=True)
class Card:
    batch: Row
    blockers: list[Row]
    more_blockers: int
    reason: str | None


@dataclass(frozen=True)
class Attention:
    """`problems` are the errors that no card shows, such as a landing folder that cannot be read."""

    is_empty: bool
    held: int
    cards: list[Card]
    without_card: int
    waiting: list[WaitingFile]
    problems: list[str]
    unmatched: list[str]

    @classmethod
    def of(cls, history: History, status: Outcome) -> "Attention":
        shown = _cards(history)
        without_card = sum(map(needs_attention, history.batches.values())) - len(shown)
        waiting = sorted(status.waiting, key=lambda file: not file.overdue)
        problems = problems_in(status)
        return cls(not history.batches, history.held, shown, without_card, waiting, problems, status.unmatched)

    @property
    def verdict(self) -> tuple[str, str]:
        """The headline, and its tone."""
        if self.held:
            return f"{self.held:,} {'batch is' if self.held == 1 else 'batches are'} held", "bad"
        if self.cards or self.problems or any(file.overdue for file in self.waiting):
            return "Nothing is held, but something needs a look", "warn"
        return ("No batches yet", "idle") if self.is_empty else ("Nothing is held", "good")


def problems_in(outcome: Outcome) -> list[str]:
    """Its errors, but for those that have a place of their own: an overdue file's, and that of a batch in ERROR."""
    in_error = {batch.batch_id for batch in outcome.batches if batch.state == "ERROR"}
    placed = {error for error, about in outcome._origins.items() if about.is_overdue or about.batch_id in in_error}
    return [error for error in outcome.errors if error not in placed]


def _cards(history: History) -> list[Card]:
    wanting = [batch for batch in history.batches.values() if needs_attention(batch)][: limits.CARDS]
    wanting.sort(key=lambda batch: (is_held(batch), not batch["held_for"], batch["started_at"]), reverse=True)
    return [_card(history, batch) for batch in wanting]


def _card(history: History, batch: Row) -> Card:
    detail = history.details[batch["batch_id"]]
    blockers = []
    for position, outcome, passed, failed in batch["results"]:
        if outcome == "B":
            rule = history.rules[position]
            found = detail["measures"].get(rule_key(rule), {})
            examples = detail["failing"].get(rule_key(rule), [])[:_EXAMPLES]
            rejected = detail["rejected"][:_EXAMPLES] if rule["check"] == "layout" else []
            evidence = {"passed": passed, "failed": failed, "examples": examples, "rejected": rejected}
            blockers.append(rule | found | evidence)
    shown = blockers[:_RULES_ON_A_CARD]
    return Card(batch, shown, len(blockers) - len(shown), _reason(batch, bool(blockers)))


def _reason(batch: Row, has_blockers: bool) -> str | None:
    """What the blocking rules do not say already."""
    if batch["state"] == "RUNNING":
        return "It was running when this page was made. If that run has died, resume it."
    if batch["state"] in ("PUBLISHED", "WITHDRAWN"):
        unfinished = f"It is {batch['state'].lower()}, but the steps after that have not finished."
        return unfinished if batch["is_open"] else None
    if batch["state"] == "ERROR" or batch["abandon_only"] or batch["held_for"]:
        return batch["reason"] or "The reason is left out, as it may quote the data."
    if has_blockers:
        return None
    waits_for = "" if batch["file_name"] else " It waits for the next dbt build, which must come while that lasts."
    return f"Its failures are overridden: no rule blocks it any more.{waits_for}"
