"""Loading dbt makes millions of objects and next to no garbage, so looking for garbage meanwhile is wasted time."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Python would otherwise go through all of them once more, just before the process ends.
atexit.register(gc.freeze)


@contextmanager
def collector_paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            # This moves everything to the oldest generation, which is seldom searched, without looking at it.
            if not gc.get_freeze_count():
                gc.freeze()
                gc.unfreeze()
            gc.enable()
