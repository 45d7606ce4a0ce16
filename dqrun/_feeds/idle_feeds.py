"""Which of many feeds a run can pass over, without a lock or a question to the warehouse for each.

A run also finds faults in a feed's rules while no file waits. That a feed had none is noted in `target`, and stands for
an hour, or until the rules or the settings change. A fault is never noted, so every run reports it.
"""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from dqrun._config.feed import Feed
from dqrun._config.urls import parse_url
from dqrun._folders import work_folder
from dqrun._ledger.records import Record
from dqrun._stores.listing import files_matching
from dqrun._workspace import Workspace

_STANDS_SECONDS = 3600


class IdleFeeds:
    def __init__(self, workspace: Workspace, rule_tables: Record) -> None:
        self._workspace = workspace
        self._unfinished = workspace.ledger.feeds_with_steps_left()
        target = workspace.warehouse.session.target_name
        self._shared = _digest(repr([rule_tables, workspace.settings.for_macros(), workspace.options.get("vars")]))
        self._folder = work_folder(workspace.root) / "sound_feeds" / _digest(target)

    def __contains__(self, feed: Feed) -> bool:
        # A receipt may be owed for any batch, and a store is too slow to list twice.
        if feed.name in self._unfinished or feed.receipt or parse_url(feed.files or ""):
            return False
        with suppress(OSError):
            note = self._note_of(feed)
            is_sound = note.read_text() == self._state_of(feed) and time.time() - note.stat().st_mtime < _STANDS_SECONDS
            return is_sound and not (feed.files and files_matching(self._workspace.stores, feed.files))
        return False

    def note(self, feed: Feed, is_sound: bool) -> None:
        with suppress(OSError):  # A note that cannot be written costs only time.
            self._folder.mkdir(parents=True, exist_ok=True)
            self._note_of(feed).write_text(self._state_of(feed) if is_sound else "")

    def _note_of(self, feed: Feed) -> Path:
        return self._folder / feed.name

    def _state_of(self, feed: Feed) -> str:
        return _digest(self._shared + feed.model_dump_json(exclude_defaults=True))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
