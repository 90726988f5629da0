"""The delivery that the bench is leading through."""

from PySide6.QtCore import QObject, Signal

from herbscan.appliance.bench.open_lots import bench_lot_status, is_open
from herbscan.appliance.bench.practice import is_practice_lot
from herbscan.appliance.lab.deliveries import Lot
from herbscan.appliance.lab.lot_status import LotStatus
from herbscan.appliance.lab.lots import next_sample
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.session import Session


class DeliveryModel(QObject):
    """Holds the `lot` in hand, whose details each container gets.

    Once its plan is met the lot is put down, so that no other sample gets them. Its `status` stays until the next scan.
    """

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._tasks = BackgroundTasks(self, session, session.instrument)  # in turn with changes of product
        self.lot: Lot | None = None
        self.status: LotStatus | None = None
        self.next_id = ""  # empty while it is being read
        session.method_changed.connect(self._on_method_changed)
        session.sample_began.connect(self._on_sample_began)
        session.sample_ended.connect(self._on_sample_ended)

    def take_up(self, lot: Lot | None) -> None:
        """Lead through this delivery or, with None, through none."""
        if lot and self.lot and lot.id == self.lot.id:
            return
        self.lot, self.status, self.next_id = lot, None, ""
        self._tasks.cancel_read()
        if lot:
            self._session.select_product(lot.product)
        self.refresh()
        self.changed.emit()

    def refresh(self) -> None:
        bench, lot = self._session.bench, self.lot or (self.status and self.status.lot)
        if bench and lot:
            self._tasks.read(
                lambda: (status := bench_lot_status(bench, lot), next_sample(bench.lab, status).sample_id), self._store
            )

    def _store(self, progress: tuple[LotStatus, str]) -> None:
        self.status, self.next_id = progress
        self.lot = self.status.lot if self.lot and is_open(self.status) else None
        self.changed.emit()

    def _on_method_changed(self) -> None:
        """Put the lot down if the bench has gone on to another product, or could not change to this one."""
        lot = self.lot or (self.status and self.status.lot)
        setup = self._session.setup
        is_practice_over = lot and is_practice_lot(lot.number) and not setup.is_simulator
        if lot and (lot.product != self._session.product or setup.collecting or is_practice_over):
            self.take_up(None)
        self.refresh()

    def _on_sample_ended(self) -> None:
        self.next_id = ""
        self.refresh()

    def _on_sample_began(self) -> None:
        if self.lot is None:
            self.take_up(None)
