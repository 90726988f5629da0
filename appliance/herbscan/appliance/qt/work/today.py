"""The day's results and what is left of the worklist, kept current for whichever bench page is open."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from herbscan.appliance import clock
from herbscan.appliance.lab.search import Search
from herbscan.appliance.lab.worklist import pending
from herbscan.appliance.qt.work.errands import Errands
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.results.aftermath import Aftermath, aftermaths
from herbscan.appliance.typed import Sample

MOST_LISTED = 300
AFTER_THE_ANSWER_MS = 50  # reading a full day would take the interpreter from the window while it draws the answer


class Today(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._errands = session, Errands(self, session)
        self.results: Sequence[Aftermath] = ()  # newest first
        self.worklist: Sequence[Sample] = ()
        self._soon = QTimer(self, interval=AFTER_THE_ANSWER_MS, singleShot=True)
        self._soon.timeout.connect(self.read)
        session.connected.connect(self.read)
        session.sample_ended.connect(self._read_soon)

    def read(self) -> None:
        lab, bench, set_name = self._session.lab, self._session.bench, self._session.setup.collecting

        def read() -> tuple[list[Aftermath], list[Sample]]:
            results = lab.search(Search(since=clock.now().date()), limit=MOST_LISTED)
            waiting = pending(lab, simulated=bool(bench and bench.is_practice), set_name=set_name)
            return aftermaths(lab, results), waiting

        def keep(found: tuple[list[Aftermath], list[Sample]]) -> None:
            self.results, self.worklist = found
            self.changed.emit()

        self._errands.read(read, keep)

    def _read_soon(self) -> None:
        self._soon.start()
