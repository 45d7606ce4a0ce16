"""The real CLI, in a process that sends itself a signal at a chosen moment.

A moment is just before or after a commit, a rename or a bulk load. It is chosen by its name, or by its number, counted
from when the feed's lock is taken. Each one that is passed is named on standard error.
"""

import os
import re
import signal
import sys
from pathlib import Path

from dbt.adapters.sql.connections import SQLConnectionManager
from support.forks import forked

from dqrun._cli import main
from dqrun._ledger.ledger import Ledger
from dqrun._warehouse.warehouse import Warehouse


def killed_at(project, moment, *arguments, by=signal.SIGKILL):
    return forked(project, _die_at, moment, by, [str(argument) for argument in arguments])


def _die_at(chosen, by, arguments):
    passed, locked = [], Ledger.locked

    def reach(moment):
        passed.append(moment)
        print("moment:", moment, file=sys.stderr, flush=True)
        if chosen in (len(passed), moment):
            os.kill(os.getpid(), by)

    def lock_and_watch(ledger, name, *more, **keywords):
        if name.startswith("table "):
            Ledger.locked = locked
            _watch_writes(reach)
        return locked(ledger, name, *more, **keywords)

    # A test that was started in the background inherits SIGINT as ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    Ledger.locked = lock_and_watch
    main(arguments)


def _watch_writes(reach):
    def watch(owner, method, name, applies=lambda *arguments: True):
        original = getattr(owner, method)

        def watched(*arguments, **keywords):
            if not applies(*arguments):
                return original(*arguments, **keywords)
            reach(f"before {name}")
            result = original(*arguments, **keywords)
            reach(f"after {name}")
            return result

        setattr(owner, method, watched)

    for name in ("rename", "replace"):
        watch(Path, name, name, lambda path, _: path.parent.name in ("landing", "outbox"))
    watch(Warehouse, "load", "load")
    watch(SQLConnectionManager, "add_query", "commit", lambda _, sql, *rest: re.search(r"(?im)^commit\b", sql))
