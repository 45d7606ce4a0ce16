"""Errors that make no batch, such as a wrong rule or an overdue control file. Every run meets them again, so the
ledger keeps each as open until a run no longer does, and it has one notice."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Self
from uuid import uuid4

from dqrun._config.destinations import EventName, Notify
from dqrun._config.settings import Settings
from dqrun._errors import DqrunError
from dqrun._outcome import Outcome
from dqrun._workspace import Workspace


@dataclass(frozen=True)
class Problem:
    """`words` are those of the command that met it."""

    event: EventName
    data_source: str | None
    title: str
    message: str
    words: list[str]

    @classmethod
    def stored(cls, text: str | None) -> Self:
        return cls(**json.loads(text or ""))

    def concerns(self, destination: Notify, settings: Settings) -> bool:
        """With no owner to tell, it concerns them all."""
        source = (self.data_source or "").lower()
        owners = [feed.owner for feed in settings.feeds.values() if feed.owner and feed.data_source.lower() == source]
        return destination.follows(self.data_source) and (not owners or destination.is_for(owners))


def failed_command(settings: Settings, words: list[str], message: str, data_source: str | None = None) -> Problem:
    source = data_source or _data_source_of(settings, words)
    return Problem("error", source, f"{source + ': ' if source else ''}dqrun {words[0]} failed", message, words)


def record_problems(workspace: Workspace, words: list[str], ending: Outcome | DqrunError) -> None:
    record = workspace.macros.record_deliveries
    met = {problem.message: problem for problem in _problems_in(ending, workspace.settings, words)}
    of_problems = f"{workspace.ledger.table('delivery')} where destination = 'problem'"
    rows = workspace.ledger.query(f"""
        select subject, message from {of_problems} and not delivered
            and subject not in (select subject from {of_problems} and delivered)""")
    known = {row["subject"]: Problem.stored(row["message"]) for row in rows}
    if isinstance(ending, Outcome):  # A command that stopped early cannot say that other problems are gone.
        gone = [subject for subject, each in known.items() if each.message not in met and _covers(words, each.words)]
        record("problem", gone)
    for message, problem in met.items():
        if all(each.message != message for each in known.values()):
            record("problem", [f"problem {uuid4().hex[:16]}"], json.dumps(asdict(problem)), delivered=False)


def _problems_in(ending: Outcome | DqrunError, settings: Settings, words: list[str]) -> Iterator[Problem]:
    if isinstance(ending, DqrunError):
        yield failed_command(settings, words, str(ending))
        return
    for file in ending.waiting:
        if file.overdue and not file.due_at:  # A missed arrival is in the ledger, and has a notice of its own.
            source = settings.feed(file.feed_name).data_source
            title = f"{source}: the control file of {file.file_name} is overdue"
            message = f"{file.file_name} of feed {file.feed_name} was left in landing: {file.reason}."
            yield Problem("overdue", source, title, message, words)
    # A batch in ERROR has a notice of its own.
    in_error = {batch.batch_id for batch in ending.batches if batch.state == "ERROR"}
    for message in ending.errors:
        origin = ending._origins.get(message)
        if not (origin and (origin.is_overdue or origin.batch_id in in_error)):
            yield failed_command(settings, words, message, origin.data_source if origin else None)


def _data_source_of(settings: Settings, words: list[str]) -> str | None:
    """The one data source that a `run` or a `check` is about, if it is about one."""
    if words[0] == "check":
        return words[1]
    sources = {f.data_source for f in settings.feeds.values() if len(words) == 1 or f.name.lower() == words[1].lower()}
    return sources.pop() if len(sources) == 1 else None


def _covers(words: list[str], found_by: list[str]) -> bool:
    """Whether this command would have met the problem: `run` covers `run invoice`, and not the other way round."""
    return [word.lower() for word in found_by[: len(words)]] == [word.lower() for word in words]
