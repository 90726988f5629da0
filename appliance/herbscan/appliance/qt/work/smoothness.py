"""Interpreter settings that keep the window alive and smooth while worker threads run."""

import gc
import sys
from functools import cache

from pyqtgraph.util.garbage_collector import GarbageCollector

# The GUI thread takes the GIL dozens of times for one frame, and waits this long each time that a worker holds it.
SWITCH_INTERVAL_S = 0.0002


@cache
def collect_garbage_on_gui_thread() -> GarbageCollector:
    """Collect on a timer. A worker that frees a Qt object can deadlock with the GUI thread, over the GIL."""
    return GarbageCollector(interval=0.25)


@cache
def prioritise_gui_thread() -> None:
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    gc.freeze()  # a full collection stops every thread, and would spend 100 ms on the modules' own objects
