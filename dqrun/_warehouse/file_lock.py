"""The lock of warehouses that have none. It keeps out only processes that run from the same project folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from filelock import FileLock

from dqrun._folders import work_folder

if TYPE_CHECKING:
    from dqrun._warehouse.dbt_session import DbtSession


def file_lock(session: "DbtSession", name: str, wait_seconds: float) -> FileLock:
    folder = work_folder(session.root) / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / quote(f"{session.credentials.schema} {name}.lock", safe=" "), timeout=wait_seconds)


@contextmanager
def file_lock_after_writes(
    session: "DbtSession", name: str, wait_seconds: float, await_writes: Callable[[datetime], None]
) -> Iterator[None]:
    """For a warehouse whose statements go on when their process dies: what they write late would be written twice.

    So a run that does not end well leaves a note, and the next calls `await_writes` with the time that it began.
    """
    with file_lock(session, name, wait_seconds) as held:
        note = Path(held.lock_file).with_suffix(".unfinished")
        if note.exists():
            await_writes(datetime.fromtimestamp(note.stat().st_mtime, UTC))
        note.touch()
        yield
        note.unlink()
