"""What the views of the page share."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple, TypeVar

from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QHeaderView, QVBoxLayout, QWidget
from shiboken6 import isValid

from herbscan.appliance.qt.widgets.page import GAP
from herbscan.appliance.qt.widgets.tables import Table
from herbscan.appliance.qt.widgets.theme import Card, label
from herbscan.appliance.qt.work.courier import Courier
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.worker import Worker
from herbscan.models.command import fault_text
from herbscan.models.language import _

SHOWN_ROWS = 500

Made = TypeVar("Made")


class Scope(NamedTuple):
    simulated: bool = False
    since: date = date.min


class View(QWidget):
    """It is disabled while its work runs, so nobody acts on rows that are about to be replaced."""

    has_period = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._lab, self._courier = session, session.lab, Courier.of(session)
        self.scope, self._jobs = Scope(), 0
        self.problem = label(role="problem", wraps=True)
        self.problem.hide()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(GAP)
        self.column.addWidget(self.problem)

    def read(self) -> None:
        raise NotImplementedError

    @property
    def is_busy(self) -> bool:
        return self._jobs > 0

    def run(self, job: Callable[[], Made], done: Callable[[Made], object], worker: Worker | None = None) -> None:
        def end(outcome: Callable[[], object]) -> None:
            if isValid(self):  # a change of user or language deletes the page
                self._jobs -= 1
                self.setEnabled(not self._jobs)
                outcome()

        self._jobs += 1
        self.setEnabled(False)
        self.problem.hide()
        (worker or self._courier.reader).run(
            job, lambda made: end(lambda: done(made)), lambda error: end(lambda: self.show_fault(error))
        )

    def change(self, job: Callable[[], object]) -> None:
        """The LIMS hears of it at once."""

        def done(_made: object) -> None:
            self._courier.make_round()
            self.read()

        self.run(job, done)

    def show_fault(self, error: Exception) -> None:
        self.problem.setText(fault_text(error))
        self.problem.show()

    def save_table(self, name: str, write: Callable[[Path], object]) -> None:
        offered = f"{'SIMULATED-' * self.scope.simulated}{name}.xlsx"
        path, _filter = QFileDialog.getSaveFileName(self, _("Save the list"), offered, "Excel (*.xlsx);;CSV (*.csv)")
        if path:
            self.run(lambda: write(Path(path)), lambda _made: None)


def table_of(header: Sequence[str], name: str, stretches: Sequence[int]) -> Table:
    """Columns fit their text, in any language, but for those that share the rest."""
    table = Table(dict.fromkeys(header, 0), name)
    table.header().setResizeContentsPrecision(100)
    table.header().setMaximumSectionSize(640)
    table.setStyleSheet("QTreeView::item { padding-right: 10px; }")
    table.setMinimumHeight(120)
    for column in set(range(len(header))) - set(stretches):
        table.header().setSectionResizeMode(column, QHeaderView.ResizeMode.ResizeToContents)
    return table


def card_of(caption: str, *controls: QWidget) -> Card:
    """With its controls on the caption's line."""
    card, top = Card(caption), QHBoxLayout()
    top.addWidget(card.caption, 1)
    for control in controls:
        top.addWidget(control)
    card.column.addLayout(top)
    return card
