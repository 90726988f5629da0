"""From the start of the process to a painted window whose Scan button works, beside a bare window."""

from functools import partial
from itertools import count

from tests.benchmarks.figure import Figure
from tests.benchmarks.timing import run, side_by_side

PEER = "a bare PySide6 and pyqtgraph window that imports onnxruntime"
TELL_WHEN_READY = """
import os, signal
signal.signal(signal.SIGTERM, signal.SIG_IGN)  # it ends by itself
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QGraphicsView

def tell_when_ready(is_ready):
    def look():
        for window in QApplication.topLevelWidgets():
            if window.isVisible() and window.windowHandle().isExposed() and is_ready(window):
                window.repaint()
                print("ready", flush=True)
                os._exit(0)

    timer = QTimer(QApplication.instance(), interval=2)
    timer.timeout.connect(look)
    timer.start()
"""
BARE = f"""{TELL_WHEN_READY}
import onnxruntime, pyqtgraph
application, window = QApplication([]), pyqtgraph.PlotWidget()
window.resize(1366, 730)
window.show()
tell_when_ready(lambda window: True)
application.exec()
"""
HAS_PLOT = "window.bench.spectrum.findChild(QGraphicsView)"
OURS = f"""{TELL_WHEN_READY}
def run_and_tell(*_application, run=QApplication.exec):
    tell_when_ready(lambda window: window.session.bench and window.bench.leader.scan.isEnabled() and (AND))
    run()

QApplication.exec = run_and_tell
from herbscan.appliance.cli import main
main()
"""


def figures(lab, size, large):
    """With no `lab`, each launch makes a new one. The plot is loaded once the bench can scan."""
    numbers = count()

    def ours(condition):
        return _until_ready(OURS.replace("AND", condition), "--lab", lab or f"new{next(numbers)}")

    jobs = partial(_until_ready, BARE), partial(ours, "True"), partial(ours, HAS_PLOT)
    bare, ready, plotted = side_by_side(*jobs, rounds=7 if large else 4)
    peer = {"peer": PEER, "peer_value": bare.seconds}
    for until, best, at_most in ("ready to scan", ready, 2 * bare.seconds), ("its plot is drawn too", plotted, None):
        yield Figure(f"launch, until {until}", "window", size, best.seconds, "s", best.peak_mb, **peer, at_most=at_most)


def _until_ready(script, *arguments):
    done = run("python -c", script, *arguments, until="first-line")
    assert done.printed == "ready\n", done.printed
    return done
