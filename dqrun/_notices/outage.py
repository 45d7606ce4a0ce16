"""The notice of an error with no ledger to record it in: dbt cannot load the project, or the warehouse is down."""

import hashlib
from contextlib import suppress
from functools import partial
from pathlib import Path

from dqrun._config.loading import fill_env_vars, load_settings
from dqrun._errors import DqrunError
from dqrun._notices.dispatch import Queue, dispatch
from dqrun._notices.notice import problem_notice
from dqrun._notices.problems import failed_command
from dqrun._notices.sending import label_of, warn
from dqrun._options import Options, aim, project_root
from dqrun._shell import command_line


def notify_outage(options: Options, words: list[str], message: str) -> None:
    """Once for each destination until the ledger is back, which only a file on this machine can remember."""
    try:
        root = project_root(options)
        settings = load_settings(root)
    except DqrunError:
        return  # Then there is no knowing whom to notify.
    problem, queues = failed_command(settings, words, message), {}
    command, target = command_line(["dqrun", *words]), aim(options).get("--target")
    for number, destination in enumerate(settings.notify, 1):
        mark = _marks(root, options) / _digest(destination.key)
        if "error" not in destination.events or not destination.follows(problem.data_source) or mark.exists():
            continue
        with suppress(DqrunError):  # A variable that is not set is reported below.
            if not fill_env_vars(destination.url).strip():
                continue
        queue = Queue(destination.timeout_seconds, partial(_mark, mark))
        queue.add_notices(destination, {"outage": problem_notice(problem, command, target, destination.values)})
        queues[queue] = label_of("notify", number, destination)
    dispatch(list(queues), 0)
    for queue, label in queues.items():
        if queue.error:
            warn(f"The error was not sent to {label}: {queue.error}.")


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
    return root / "target" / "dqrun" / "outage" / _digest(aim(options).get("--target", ""))


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:12]
