"""Faults that make no batch, such as a wrong rule or an overdue control file. Every run meets them again, so the
ledger keeps each as open until a run no longer does, and it is told once."""

import json
from dataclasses import asdict, dataclass
from uuid import uuid4

from dqrun._clock import utc_now
from dqrun._config.destinations import EventName
from dqrun._config.settings import Settings
from dqrun._feeds.running import RunError
from dqrun._ledger.records import Record
from dqrun._notices.notice import Notice, problem_notice
from dqrun._outcome import Outcome
from dqrun._workspace import Workspace


@dataclass(frozen=True)
class Problem:
    event: EventName
    data_source: str | None
    title: str
    message: str

    def notice(self, command: str, target: str | None, values: bool) -> Notice:
        return problem_notice(self.event, self.title, self.message, command, target, values)


def stopped(words: list[str], data_source: str | None, message: str) -> Problem:
    return Problem("error", data_source, f"{data_source + ': ' if data_source else ''}dqrun {words[0]} failed", message)


def data_source_of(settings: Settings, words: list[str]) -> str | None:
    """The one data source that a `run` or a `check` is about, if it is about one."""
    if words[0] == "check":
        return words[1]
    sources = {f.data_source for f in settings.feeds.values() if len(words) == 1 or f.name.lower() == words[1].lower()}
    return sources.pop() if len(sources) == 1 else None


def problems_in(outcome: Outcome, settings: Settings, words: list[str]) -> list[Problem]:
    overdue = [waiting for waiting in outcome.waiting if waiting.overdue]
    problems = []
    for waiting in overdue:
        source = settings.feed(waiting.feed_name).data_source
        message = f"{waiting.file_name} of feed {waiting.feed_name} was left in landing: {waiting.reason}."
        problems.append(
            Problem("overdue", source, f"{source}: the control file of {waiting.file_name} is overdue", message)
        )
    # A batch in ERROR has a notice of its own.
    told = {batch.batch_id for batch in outcome.batches if batch.state == "ERROR"}
    for error in outcome.errors:
        if not isinstance(error, RunError):
            problems.append(stopped(words, data_source_of(settings, words), error))
        elif not error.is_overdue and error.batch_id not in told:
            problems.append(stopped(words, error.data_source, error))
    return problems


def record_problems(workspace: Workspace, words: list[str], problems: list[Problem], ran_through: bool) -> None:
    """`words` are the command's. One that stopped early cannot say that other problems are gone."""
    now = utc_now()
    seen = {problem.message: problem for problem in problems}
    new, rows = dict(seen), []
    for row in workspace.warehouse.call("_open_problems"):
        problem, found_by = stored_problem(row["message"])
        if problem.message in seen:
            new.pop(problem.message, None)
        elif ran_through and _covers(words, found_by):
            rows.append({"subject": row["subject"], "delivered": True})
    for problem in new.values():
        message = json.dumps(asdict(problem) | {"words": words})
        rows.append({"subject": f"problem {uuid4().hex[:16]}", "delivered": False, "message": message})
    if rows:
        shared: Record = {"destination": "problem", "recorded_at": now}
        workspace.macros.record_deliveries([row | shared for row in rows])


def stored_problem(message: str) -> tuple[Problem, list[str]]:
    fields = json.loads(message)
    return Problem(*(fields[name] for name in Problem.__dataclass_fields__)), fields["words"]


def _covers(words: list[str], found_by: list[str]) -> bool:
    """Whether this command would have met the problem: `run` covers `run invoice`, and not the other way round."""
    return [word.lower() for word in found_by[: len(words)]] == [word.lower() for word in words]
