"""The LIMS export on a thread of its own, since a share that is down can keep a call waiting for minutes."""

from PySide6.QtCore import QEvent, QObject, QTimer, Signal

from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.worker import Worker
from herbscan.models.command import fault_text

ROUND_MS = 60_000


class Courier(QObject):
    """It outlives the page, so it also holds the thread for the page's long lists."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._lab, self.worker, self.reader = session.lab, Worker(self, "courier"), Worker(self, "follow-up")
        self.fault, self._rounds_out = "", 0
        self._rounds = QTimer(self, interval=ROUND_MS)
        self._rounds.timeout.connect(self.make_round)
        self._rounds.start()
        if window := session.parent():
            window.installEventFilter(self)

    @classmethod
    def of(cls, session: Session) -> "Courier":
        return session.findChild(cls) or cls(session)

    def make_round(self) -> None:
        def send() -> bool:
            from herbscan.appliance.lims.delivery import send_unattended

            return send_unattended(self._lab)

        if self._rounds_out < 2:  # one may have begun before the change that it is to tell of
            self._rounds_out += 1
            self.worker.run(send, self._end, self._end)

    def eventFilter(self, _window: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:
            self._rounds.stop()
            self.reader.stop()
            self.worker.stop()
        return False

    def _end(self, outcome: bool | Exception) -> None:
        before, self._rounds_out = self.fault, self._rounds_out - 1
        self.fault = fault_text(outcome) if isinstance(outcome, Exception) else ""
        if outcome is True or self.fault != before:
            self.changed.emit()
