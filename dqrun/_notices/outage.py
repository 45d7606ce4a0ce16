"""The notice of an error with no ledger to record it in: dbt cannot load the project, or the warehouse is down."""

import hashlib
from contextlib import suppress
from functools import partial
from pathlib import Path

from dqrun._config.loading import load_settings
from dqrun._errors import DqrunError
from dqrun._folders import work_folder
from dqrun._notices.dispatch import Queue, dispatch
from dqrun._notices.notice import problem_notice
from dqrun._notices.problems import failed_command
from dqrun._notices.sending import warn
from dqrun._options import Options, aim, project_root
from dqrun._shell import command_line


def notify_outage(options: Options, words: list[str], message: str) -> None:
    """Once for each destination until the ledger is back, which only a file on this machine can remember."""
    try:
        root = project_root(options)
        settings = load_settings(root)
    except DqrunError:
        return  # Then there is no knowing whom to notify.
    problem, queues = failed_command(settings, words, message), []
    command, target = command_line(["dqrun", *words]), aim(options).get("--target")
    for number, destination in enumerate(settings.notify, 1):
        mark = _marks(root, options) / _digest(destination.key)
        queue = Queue(destination, number, partial(_mark, mark))
        is_wanted = "error" in destination.events and problem.concerns(destination, settings)
        if is_wanted and not queue.is_off and not mark.exists():
            queue.add_notices({"outage": problem_notice(problem, command, target, destination.values)})
            queues.append(queue)
    dispatch(queues, 0)
    for queue in queues:
        if queue.error:
            warn(f"The error was not sent to {queue.label}: {queue.error}.")


def end_outage(root: Path, options: Options) -> None:
    with suppress(OSError):
        for mark in _marks(root, options).iterdir():
            mark.unlink()


def _mark(mark: Path, subjects: list[str], failure: str | None, delivered: bool) -> None:
    if delivered:
        with suppress(OSError):
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()


def _marks(root: Path, options: Options) -> Path:
    return work_folder(root) / "outage" / _digest(aim(options).get("--target", ""))


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:12]
