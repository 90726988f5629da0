"""What the views of the page share."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from herbscan.appliance.qt.widgets.controls import announce
from herbscan.appliance.qt.widgets.file_choice import choose_file
from herbscan.appliance.qt.widgets.layouts import Part, column, fill, lay_out
from herbscan.appliance.qt.work.courier import Courier
from herbscan.appliance.qt.work.errands import SLOW_READS, Errands
from herbscan.appliance.qt.work.session import Session
from herbscan.models.language import _

SHOWN_ROWS = 500


class Scope(NamedTuple):
    simulated: bool = False
    since: date = date.min


class View(QWidget):
    """It is disabled while its work runs, so nobody acts on rows that are about to be replaced."""

    has_period = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._lab, self._courier = session, session.lab, session.service(Courier)
        self.scope, self._errands = Scope(), Errands(self, session, session.worker(SLOW_READS))
        self._errands.busy.connect(self.setDisabled)
        self.column = lay_out(self, column())

    def read(self) -> None:
        raise NotImplementedError

    @property
    def is_busy(self) -> bool:
        return self._errands.is_busy

    def add(self, *parts: Part) -> None:
        fill(self.column, *parts)

    def follow_change(self, _made: object = None) -> None:
        """The LIMS hears of it at once."""
        self._courier.make_round()
        self.read()

    def save_table(self, name: str, write: Callable[[Path], object]) -> None:
        def save(path: Path) -> None:
            self._errands.run(partial(write, path), lambda _made: announce(self, _("Saved {path}", path=path)))

        offered = f"{'SIMULATED-' * self.scope.simulated}{name}.xlsx"
        choose_file(self.window(), _("Save the list"), _("Tables (*.csv *.xlsx)"), save, new=offered)
