"""Shows how files are read, and lets the user correct and save the roles of their columns and rows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pyqtgraph
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from herbscan.appliance.lab.saved_roles import save_roles, saved_roles
from herbscan.appliance.qt.widgets.controls import LongNotice, allow_shrinking, button, combo_box, label
from herbscan.appliance.qt.widgets.dialogs import Dialog
from herbscan.appliance.qt.widgets.layouts import Card, row
from herbscan.appliance.qt.widgets.plots import plain_plot, set_axis_labels
from herbscan.appliance.qt.widgets.role_table import RoleTable
from herbscan.appliance.qt.widgets.theme import SCAN_COLOURS
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.drivers.files.formats import SheetScore, has_spectra
from herbscan.drivers.files.inputs import list_files
from herbscan.drivers.files.preview import Preview, preview, shape_of_file
from herbscan.drivers.files.roles import ROLE_NAMES, Role, Roles
from herbscan.drivers.files.sheets.shape import by_shape
from herbscan.drivers.read_options import AS_FOUND, ReadOptions
from herbscan.models.language import _, listed
from herbscan.models.spectra import AXIS_TITLES
from herbscan.models.spectra import Signal as SpectrumSignal

MAX_SHAPES = 12
IDS_SHOWN, COLUMNS_SHOWN = 6, 8
_ROLES_OPTION = re.compile(rf"--roles (\w+)=({'|'.join(Role)})")


@dataclass(frozen=True)
class ChosenFile:
    """A file or folder, with the options and the choice among a workbook's sheets that its reader uses."""

    path: Path
    options: ReadOptions = AS_FOUND
    score: SheetScore = has_spectra

    @classmethod
    def of_values(cls, path: Path, score: SheetScore) -> "ChosenFile":
        """Describe a table that holds no spectra."""
        return cls(path, ReadOptions(layout="rows"), score)

    def preview(self, roles: dict[str, str]) -> Preview:
        return preview(self.path, replace(self.options, roles_by_shape=by_shape(roles)), self.score)


class ReadingDialog(Dialog):
    """Shows one of the `previews` at a time. Saving keeps the roles for every shape that can be read."""

    def __init__(
        self, parent: QWidget, session: Session, previews: dict[ChosenFile, Preview], roles: dict[str, str]
    ) -> None:
        super().__init__(parent, session, _("How the file is read"), _("Use this reading"))
        self._previews, self._roles, self._files = previews, roles, list(previews)
        self._reads = BackgroundTasks(self, session, session.worker("reading"), self.refuse)
        titles = {
            number: f"{number + 1}/{len(previews)}   " * (len(previews) > 1) + file.path.name
            for number, file in enumerate(previews)
        }
        self.file = allow_shrinking(combo_box(_("File"), titles))
        self.table, self.plot = RoleTable(), plain_plot()
        self.counts, self.ids = label(role="strong", wraps=True), label(role="fact", wraps=True)
        self.refusal = LongNotice(_("Why the file cannot be read"), 64, "problem")
        self.warnings = LongNotice(_("Warnings"), 52)
        self.reset = button(_("Forget my changes"))
        self._result = Card(_("WHAT IS READ"), self.counts, self.ids, (self.plot, 1), None)

        self.file.currentIndexChanged.connect(self._show)
        self.table.role_chosen.connect(lambda changes: self._read(self.preview.with_roles(changes).roles or ""))
        self.reset.clicked.connect(lambda: self._read(""))
        self.enlarge(1280, 660)
        self.ask(
            _("Check the role of each column. A change is remembered for your files of this shape."),
            row((self.file, 1), self.reset),
            (row((self.table, 5), self._result), 1),
            self.refusal,
            self.warnings,
        )
        self._show()

    @property
    def preview(self) -> Preview:
        return self._previews[self._files[self.file.currentIndex()]]

    def job(self) -> Callable[[], object]:
        shapes = [shown.shape for shown in self._previews.values() if shown.shape and not shown.refusal]
        return partial(save_roles, self._session.lab, {shape: self._roles.get(shape, "") for shape in shapes})

    def _read(self, roles: str) -> None:
        def show(shown: Preview) -> None:
            self._previews[file] = shown
            self._show()

        file, self._roles[self.preview.shape] = self._files[self.file.currentIndex()], roles
        for widget in self.save, self.file, self.table, self.reset:
            widget.setEnabled(False)
        self._reads.read(partial(file.preview, dict(self._roles)), show)

    def _show(self) -> None:
        shown = self.preview
        for widget in self.file, self.table:
            widget.setEnabled(True)
        self.save.setEnabled(not shown.refusal)
        self.reset.setEnabled(shown.stated != Roles())
        self.table.setVisible(bool(shown.rows))
        self.table.show_preview(shown)
        self.refusal.show_lines(*map(_in_window_terms, filter(None, [shown.refusal])))
        self.warnings.show_lines(*map(_in_window_terms, shown.warnings))
        self.counts.setText(_counts(shown))
        sheet = _("Sheet: {name}", name=shown.reading.sheet) if shown.reading and shown.reading.sheet else ""
        columns = _("Columns: {names}", names=listed(shown.columns, COLUMNS_SHOWN)) if shown.columns else ""
        self.ids.setText("\n".join(filter(None, [listed(shown.sample_ids, IDS_SHOWN), columns, sheet])))
        self._draw(shown)

    def _draw(self, shown: Preview) -> None:
        self.plot.clear()
        self.plot.setVisible(shown.spectra is not None)
        self._result.setMinimumWidth(260 if shown.spectra is None else 380)
        self._result.setMaximumWidth(self._result.minimumWidth() if shown.rows else self.maximumWidth())
        if (spectra := shown.spectra) is not None:
            signal = _("Signal") if spectra.signal == SpectrumSignal.UNSTATED else _(spectra.signal).capitalize()
            set_axis_labels(self.plot, _(AXIS_TITLES[spectra.unit]), signal)
            for number, values in enumerate(np.where(np.isfinite(spectra.values), spectra.values, np.nan)):
                if np.isfinite(values).any():
                    pen = SCAN_COLOURS[number % len(SCAN_COLOURS)]
                    self.plot.addItem(pyqtgraph.PlotCurveItem(spectra.axis, values, connect="finite", pen=pen))


class ReadingCheck(QObject):
    """Looks at the files that a page takes, and opens a `ReadingDialog` if one is refused or of a new shape.

    Its `button` opens the dialog at any time.
    """

    confirmed = Signal()  # roles were saved, so the files must be read again
    passed = Signal()  # no dialog was needed

    def __init__(self, owner: QWidget, session: Session) -> None:
        super().__init__(owner)
        self._owner, self._session = owner, session
        self._files: Sequence[ChosenFile] = ()
        self._reads = BackgroundTasks(self, session, session.worker("reading"))
        self.button = button(_("Show the reading…"))
        self.button.setEnabled(False)
        self.button.clicked.connect(lambda: self._look(self._files, is_asked_for=True))

    def set_files(self, files: Sequence[ChosenFile]) -> None:
        """Set the files that the button shows."""
        self._files = files
        self.button.setEnabled(bool(files))

    def check(self, files: Sequence[ChosenFile]) -> None:
        """Look at files that have just been chosen."""
        self._look(files, is_asked_for=False)

    def _look(self, files: Sequence[ChosenFile], *, is_asked_for: bool) -> None:
        def read() -> tuple[dict[ChosenFile, Preview], dict[str, str]]:
            roles = saved_roles(lab)
            previews = {file: file.preview(roles) for file in _one_of_each_shape(files, with_binary=is_asked_for)}
            return {file: shown for file, shown in previews.items() if is_asked_for or _is_new(shown, roles)}, roles

        def show(previews: dict[ChosenFile, Preview], roles: dict[str, str]) -> None:
            if previews:
                ReadingDialog(self._owner.window(), self._session, previews, roles).accepted.connect(self.confirmed)
            else:
                self.passed.emit()

        lab = self._session.lab
        self._reads.read(read, lambda loaded: show(*loaded))


def _one_of_each_shape(chosen: Sequence[ChosenFile], *, with_binary: bool) -> list[ChosenFile]:
    """Pick the first table of each shape and, `with_binary`, the first instrument's file with each extension."""
    firsts: dict[str, ChosenFile] = {}
    for file in (replace(source, path=path) for source in chosen for path in list_files([source.path])):
        if (shape := shape_of_file(file.path)) or with_binary:
            firsts.setdefault(shape or file.path.suffix, file)
        if len(firsts) == MAX_SHAPES:
            break
    return list(firsts.values())


def _is_new(shown: Preview, roles: dict[str, str]) -> bool:
    return bool(shown.refusal) or not (shown.shape in roles or shown.is_standard)


def _counts(shown: Preview) -> str:
    if shown.refusal:
        return _("Nothing could be read.")
    samples = len(shown.sample_ids)
    if shown.spectra is None:
        return _("Samples: {samples:,}   Rows: {rows:,}", samples=samples, rows=shown.scans)
    points = len(shown.spectra.axis)
    return _(
        "Samples: {samples:,}   Scans: {scans:,}   Points: {points:,}",
        samples=samples,
        scans=shown.scans,
        points=points,
    )


def _in_window_terms(message: str) -> str:
    """Reword a cure such as `--roles B=id`, which is meant for the command line, as the choice to make here."""

    def choice(match: re.Match[str]) -> str:
        role = _(ROLE_NAMES[Role(match[2])])
        if match[1].isdecimal():
            return _("“{role}” for row {number}", role=role, number=match[1])
        return _("“{role}” for column {letter}", role=role, letter=match[1])

    return _ROLES_OPTION.sub(choice, message).replace("--id-column", f"“{_(ROLE_NAMES[Role.ID])}”")
