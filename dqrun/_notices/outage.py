"""Telling of an error with no ledger to record it in: dbt cannot load the project, or the warehouse is down."""

import hashlib
from contextlib import suppress
from functools import partial
from pathlib import Path

from dqrun._config.loading import fill_env_vars, load_settings
from dqrun._errors import DqrunError
from dqrun._notices.dispatch import Parcel, Route, dispatch, word_failure
from dqrun._notices.notifying import label_of, warn
from dqrun._notices.problems import data_source_of, stopped
from dqrun._options import Options, aim, project_root
from dqrun._shell import command_line


def tell_outage(options: Options, words: list[str], message: str) -> None:
    """Once for each destination until the ledger is back, which only a file on this machine can remember."""
    try:
        root = project_root(options)
        settings = load_settings(root)
    except DqrunError:
        return  # Then there is no knowing whom to tell.
    problem, routes = stopped(words, data_source_of(settings, words), message), []
    for number, destination in enumerate(settings.notify, 1):
        mark = _marks(root, options) / _digest(destination.key)
        if "error" not in destination.events or not destination.follows(problem.data_source) or mark.exists():
            continue
        done = partial(_note, mark, label_of("notify", number, destination))
        notice = problem.notice(command_line(["dqrun", *words]), aim(options).get("--target"), destination.values)
        try:
            if url := fill_env_vars(destination.url).strip():
                from dqrun._notices.channel import Channel

                request = partial(Channel(url, destination.timeout_seconds).send, notice)
                routes.append(Route(iter([Parcel([], iter([request]))]), destination.timeout_seconds, done))
        except Exception as error:
            done(None, word_failure(error))
    dispatch(routes, 0)


def end_outage(root: Path, options: Options) -> None:
    with suppress(OSError):
        for mark in _marks(root, options).iterdir():
            mark.unlink()


def _note(mark: Path, label: str, parcel: Parcel | None, failure: str | None) -> None:
    if failure:
        warn(f"The error was not sent to {label}: {failure}.")
        return
    with suppress(OSError):
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def _marks(root: Path, options: Options) -> Path:
    return root / "target" / "dqrun" / "outage" / _digest(options.get("target") or "")


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:12]
