"""Spreads work that only the GUI thread can do over several turns of its event loop."""

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

PAUSE_MS = 1  # with none, a step could run before the keys and repaints that wait


class StagedWork(QObject):
    """Runs steps in order, and lets the window answer between them."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._steps: deque[Callable[[], object]] = deque()
        self._timer = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._timer.timeout.connect(self._run_next)

    @property
    def is_done(self) -> bool:
        return not self._steps

    def add(self, *steps: Callable[[], object]) -> None:
        self._steps.extend(steps)
        self._timer.start()

    def finish(self) -> None:
        """Run the remaining steps at once."""
        while self._steps:
            self._steps.popleft()()

    def _run_next(self) -> None:
        try:
            if self._steps:
                self._steps.popleft()()
        finally:
            if self._steps:
                self._timer.start()
