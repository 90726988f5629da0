"""A thread for slow work, whose outcomes arrive on the window's thread."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

NUDGE_S = 0.2

Made = TypeVar("Made")


def ignore(_outcome: object = None) -> None:
    pass


class Worker(QObject):
    """Jobs run one at a time, in order. A widget asks through `Errands`, since it may be gone before its answer."""

    _posted = Signal(object)

    def __init__(self, parent: QObject, name: str) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, name)
        self._is_stopped = False
        self.unanswered = 0
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self, job: Callable[[], Made], done: Callable[[Made], object], failed: Callable[[Exception], object]
    ) -> None:
        def work() -> None:
            try:
                self.post(partial(answer, partial(done, job())))
            except Exception as error:
                self.post(partial(answer, partial(failed, error)))

        def answer(outcome: Callable[[], object]) -> None:
            self.unanswered -= 1
            outcome()

        if not self._is_stopped:
            self.unanswered += 1
            self._thread.submit(work)

    def post(self, call: Callable[[], object]) -> None:
        """Have the window's thread make this call."""
        self._posted.emit(call)

    def stop(self, last_job: Callable[[], object] = ignore, nudge: Callable[[], object] = ignore) -> None:
        """Finish the jobs in hand, which `nudge` may hurry, and deliver nothing more."""
        if not self._is_stopped:
            self._is_stopped = True
            last = self._thread.submit(last_job)
            while wait([last], NUDGE_S).not_done:
                nudge()
            self._thread.shutdown()

    def _deliver(self, call: Callable[[], object]) -> None:
        if not self._is_stopped:
            call()
