"""Keeping Python from holding up the window's thread."""

import gc
import sys
from collections.abc import Callable, Iterable
from functools import cache

# The window needs the interpreter dozens of times for one frame, and waits this long each time that a job has it.
SWITCH_INTERVAL_S = 0.0002
COLLECT_AFTER_OBJECTS = 2000


@cache
def favour_the_window() -> None:
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    gc.freeze()  # a full collection stops every thread, and would spend 100 ms on the modules' own objects
    gc.set_threshold(COLLECT_AFTER_OBJECTS)


def load_ahead(loads: Iterable[Callable[[], object]]) -> None:
    """For a worker: imports and tables that the window's thread would otherwise wait for on their first use."""
    for load in loads:
        known = len(sys.modules)
        load()
        if len(sys.modules) > known:
            gc.freeze()
