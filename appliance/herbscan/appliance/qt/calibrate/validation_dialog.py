"""The dialog that asks for the new samples on which a method is validated."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QWidget

from herbscan.appliance.calibrate.validating import ValidationFiles
from herbscan.appliance.qt.widgets.controls import ElidedLabel, button
from herbscan.appliance.qt.widgets.dialogs import Dialog
from herbscan.appliance.qt.widgets.file_dialogs import choose_file, choose_tables
from herbscan.appliance.qt.work.session import Session
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import table_grids
from herbscan.models.language import _, listed, sentences
from herbscan.models.method import Method


class ValidationDialog(Dialog):
    """`saved` gives the `ValidationFiles`."""

    def __init__(self, parent: QWidget, session: Session, method: Method) -> None:
        super().__init__(parent, session, _("Validate on new samples"), _("Validate"))
        self._scans: list[tuple[Path, ...]] = []
        self._foreign: list[tuple[Path, ...]] = []
        self._reference: Path | None = None
        n_tables = len(table_grids(method.grid))
        self.scans, self.reference = button(_("Scans…")), button(_("Reference values…"))
        self.foreign = button(_("Foreign materials…"))
        self._names = {chooser: ElidedLabel("fact") for chooser in (self.scans, self.reference, self.foreign)}
        hints = (
            _("20 samples or more"),
            _("Not needed if the scans' table has the values"),
            _("Look-alikes and blends, which it must refuse"),
        )
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        for line, ((chooser, names), hint) in enumerate(zip(self._names.items(), hints, strict=True)):
            names.setText(hint)
            grid.addWidget(chooser, line, 0)
            grid.addWidget(names, line, 1)
        self.form.addRow(grid)
        self.scans.clicked.connect(lambda: choose_tables(self, _("Open spectra"), n_tables, self.use_scans))
        self.reference.clicked.connect(lambda: choose_file(self, _("Choose the HPLC sheet"), "", self.use_reference))
        self.foreign.clicked.connect(lambda: choose_tables(self, _("Foreign materials"), n_tables, self.add_foreign))
        self.ask(
            sentences(
                _(
                    "Choose samples that the method was not trained on. The outcome is stored, whether it passes or "
                    "fails."
                ),
                _("You are asked for one file for each of its {count} tables.", count=n_tables) * (n_tables > 1),
            )
        )

    def use_scans(self, files: list[tuple[Path, ...]]) -> None:
        self._scans = files
        self._names[self.scans].setText(listed(path.name for path in chain(*files)))

    def use_reference(self, path: Path) -> None:
        self._reference = path
        self._names[self.reference].setText(path.name)

    def add_foreign(self, files: list[tuple[Path, ...]]) -> None:
        self._foreign = list(dict.fromkeys([*self._foreign, *files]))
        self._names[self.foreign].setText(listed(path.name for path in chain(*self._foreign)))

    def job(self) -> Callable[[], object]:
        if not (self._scans or self._foreign):
            raise HerbscanError(_("Choose the files of the scans first."))
        first = [tables[0] for tables in self._scans]
        further = [path for tables in self._scans for path in tables[1:]]
        return partial(ValidationFiles, first, self._reference, further, list(chain(*self._foreign)))
