"""The current sample, carried from one bench page to the next when the user or the language changes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeVar

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from herbscan.appliance.lab.records import Result
from herbscan.appliance.qt.bench.bench_page import BenchPage
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.scanning.flow import Job
from herbscan.appliance.scanning.guide import Step
from herbscan.models.spectra import Spectra

Field = TypeVar("Field", bound=QWidget)


class CarryOver(QObject):
    """It hears what the bench page hears, and tells it again to a new one."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._sample_id, self._needs_another_try = session, "", False
        self._scans: list[tuple[Step, Spectra]] = []
        self._shown_id: int | None = None
        session.sample_began.connect(self._note_sample)
        session.guide.scan_stored.connect(self._note_scan)
        session.sample_ended.connect(self._note_end)
        session.recorded.connect(self._note_result)
        session.opened.connect(self._note_result)

    def carry(self, old: BenchPage | None, new: BenchPage) -> None:
        session = self._session
        if session.bench:
            session.connected.emit()
        if old is None:
            return
        own_language = new.bar.language.currentIndex()
        _copy_fields(old, new)
        new.bar.language.setCurrentIndex(own_language)  # it belongs to the reader, not to the sample
        if new.sample.sample_id.text().strip():
            new.sample.sample_id.returnPressed.emit()  # so that the details go when this ID does
        if session.job == Job.SAMPLE:
            scans = self._scans
            session.sample_began.emit(self._sample_id)
            for step, scan in scans:
                session.guide.scan_stored.emit(step, scan)
            return
        if self._needs_another_try and new.sample.sample_id.text().strip() == self._sample_id:
            session.sample_ended.emit(False)
        if self._shown_id is not None:
            session.open_result(self._shown_id)

    def _note_sample(self, sample_id: str) -> None:
        self._sample_id, self._scans, self._shown_id = sample_id, [], None

    def _note_scan(self, step: Step, scan: Spectra) -> None:
        if self._session.job == Job.SAMPLE:
            self._scans.append((step, scan))

    def _note_end(self, is_done: bool) -> None:
        self._needs_another_try = not is_done

    def _note_result(self, result: Result, _scans: object = None) -> None:
        self._shown_id = result.id


def _copy_fields(old: QWidget, new: QWidget) -> None:
    for typed, empty in _twins(old, new, QLineEdit):
        empty.setText(typed.text())
    for chosen, fresh in _twins(old, new, QComboBox):
        if (index := chosen.findText(chosen.currentText())) >= 0 and index < fresh.count():
            fresh.setCurrentIndex(index)  # the same choice, in the new language
    for ticked, blank in _twins(old, new, QCheckBox):
        blank.setChecked(ticked.isChecked())


def _twins(old: QWidget, new: QWidget, kind: type[Field]) -> Iterator[tuple[Field, Field]]:
    def by_panel(page: QWidget) -> dict[type, list[Field]]:
        found = defaultdict(list)
        for field in page.findChildren(kind):
            if field.window() is page.window():  # not a dialog's
                found[type(field.parent())].append(field)
        return found

    fresh = by_panel(new)
    for panel, fields in by_panel(old).items():
        yield from zip(fields, fresh.get(panel, ()), strict=False)
