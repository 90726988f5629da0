"""Keeping Python from holding up the window's thread."""

import gc
import sys
from collections.abc import Callable, Iterable
from functools import cache

from PySide6 import QtCore, QtGui, QtWidgets

# The window needs the interpreter dozens of times for one frame, and waits this long each time that a job has it.
SWITCH_INTERVAL_S = 0.0002
COLLECT_AFTER_OBJECTS = 2000


@cache
def favour_the_window() -> None:
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    gc.freeze()  # a full collection stops every thread, and would spend 100 ms on the modules' own objects
    gc.set_threshold(COLLECT_AFTER_OBJECTS)


@cache
def finish_loading_qt() -> None:
    """Call it on the window's thread before a worker imports anything that uses Qt.

    PySide sets each class up on its first use, and crashes if one thread uses a class that another is setting up.
    """
    for module in QtCore, QtGui, QtWidgets:
        for name in dir(module):
            getattr(module, name)


def load_ahead(loads: Iterable[Callable[[], object]]) -> None:
    """For a worker: imports and tables that the window's thread would otherwise wait for on their first use."""
    for load in loads:
        known = len(sys.modules)
        load()
        if len(sys.modules) > known:
            gc.freeze()
