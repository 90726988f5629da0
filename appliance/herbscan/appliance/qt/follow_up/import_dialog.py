"""The preview of a sheet of HPLC values."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QWidget
from shiboken6 import isValid

from herbscan.appliance.hplc.assays import basis_text
from herbscan.appliance.hplc.preview import Fate, Preview, preview, store
from herbscan.appliance.qt.follow_up.view import table_of
from herbscan.appliance.qt.widgets.dialogs import Dialog
from herbscan.appliance.qt.widgets.theme import label
from herbscan.appliance.qt.work.courier import Courier
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.typed import MAX_TEXT_CHARACTERS
from herbscan.drivers.files.options import ReadOptions
from herbscan.models.command import fault_text
from herbscan.models.language import _, sentences

UNITS = "mg/g", "%", "μg/g", "mg/100g"
PROBLEMS_FIRST = Fate.REFUSED, Fate.UNMATCHED, Fate.CORRECTED, Fate.NEW, Fate.PENDING, Fate.BLANK, Fate.SAME


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, path: Path, *, simulated: bool) -> None:
        super().__init__(parent, _("Import HPLC values"))
        self._lab, self._worker = session.lab, Courier.of(session).reader
        self._read_sheet = partial(preview, session.lab, path, simulated=simulated)
        self.seen: Preview | None = None
        self._last_job = 0
        self.unit, self.basis, self.decimal, choices = QComboBox(), QComboBox(), QComboBox(), QWidget()
        row = QHBoxLayout(choices)
        row.setContentsMargins(0, 0, 0, 0)
        offers = (
            (self.unit, _("Unit"), {unit: unit for unit in UNITS}),
            (self.basis, _("Basis"), {basis_text(basis): basis for basis in ("dried", "as is")}),
            (self.decimal, _("Decimal mark"), {"1.5": "point", "1,5": "comma"}),
        )
        for box, title, items in offers:
            box.setAccessibleName(title)
            for text, value in ({_("as in the sheet"): None} | items).items():
                box.addItem(text, value)
            box.currentIndexChanged.connect(self._read)
            row.addWidget(label(title))
            row.addWidget(box)
            row.addSpacing(10)
        row.addStretch()
        self.columns, self.problem = label(role="note", wraps=True), label(role="problem", wraps=True)
        self.tally, self.reason = label(role="fact"), QLineEdit(maxLength=MAX_TEXT_CHARACTERS)
        self.reason.setPlaceholderText(_("Why are values on record corrected?"))
        self.reason.setAccessibleName(_("Reason"))
        self.reason.textChanged.connect(self._allow_saving)
        header = _("Sample ID"), _("State"), _("HPLC verdict"), _("Values"), _("Note")
        self.table = table_of(header, _("Import HPLC values"), ())
        self.table.header().setStretchLastSection(True)
        title = sentences(path.name, _("Practice: all of this is simulated.") * simulated)
        self.ask(title, choices, self.columns, self.problem, self.table, self.tally, self.reason)
        self.resize(QSize(1000, 600).boundedTo(self.screen().availableSize() - QSize(30, 50)))
        self._show(None)
        self._read()

    def accept(self) -> None:
        if seen := self.seen:
            self._run(partial(store, self._lab, seen, self.reason.text()), lambda _count: Dialog.accept(self))

    def _read(self) -> None:
        stated = {"unit": self.unit.currentData(), "basis": self.basis.currentData()}
        self._run(
            partial(self._read_sheet, **stated, options=ReadOptions(decimal=self.decimal.currentData())), self._show
        )

    def _run(self, job: Callable[[], object], done: Callable[[Any], object]) -> None:
        def end(tell: Callable[[Any], object], outcome: object) -> None:
            if isValid(self) and number == self._last_job:
                tell(outcome)

        self._last_job = number = self._last_job + 1
        self.seen = None
        self._allow_saving()
        self._worker.run(job, partial(end, done), partial(end, self._show_fault))

    def _show(self, seen: Preview | None) -> None:
        self.seen = seen
        lines = sorted(seen.lines, key=lambda line: PROBLEMS_FIRST.index(line.fate)) if seen else []
        self.table.show_rows([line.cells() for line in lines])
        self.columns.setText(";   ".join(seen.columns) if seen else "")
        self.tally.setText(seen.tally() if seen else "")
        self.reason.setVisible(bool(seen and seen.corrects))
        self._tell(sentences(*seen.obstacles, *seen.warnings) if seen else "")
        self._allow_saving()

    def _show_fault(self, error: Exception) -> None:
        self._show(None)
        self._tell(fault_text(error))

    def _tell(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _allow_saving(self) -> None:
        seen, has_reason = self.seen, bool(self.reason.text().strip())
        self.save.setEnabled(bool(seen and seen.changes and not seen.obstacles and (has_reason or not seen.corrects)))
