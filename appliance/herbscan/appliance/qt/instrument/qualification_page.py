"""The page that tests the instrument against its standards, and lists the records."""

from functools import partial

from PySide6.QtGui import QShowEvent

from herbscan.appliance.bench.flow import BenchJob, Phase
from herbscan.appliance.bench.qualification import Qualification
from herbscan.appliance.bench.qualification_run import record_outside_qualification, run_qualification
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.qt.instrument.instrument_picker import InstrumentPicker
from herbscan.appliance.qt.instrument.limits_dialog import LimitsDialog
from herbscan.appliance.qt.widgets.controls import ElidedLabel, button, label
from herbscan.appliance.qt.widgets.dialogs import NoteDialog
from herbscan.appliance.qt.widgets.layouts import Card
from herbscan.appliance.qt.widgets.page import Page, side_column
from herbscan.appliance.qt.widgets.print_bar import PrintBar
from herbscan.appliance.qt.widgets.scan_controls import ScanControls
from herbscan.appliance.qt.widgets.tables import STRETCH, Banner, Table
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.instrument_limits import Certificates
from herbscan.appliance.records.instrument_models import model_label
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.reports.qualification_record import qualification_document
from herbscan.models.common.pdf import Document
from herbscan.models.language import Language, _


class QualificationPage(Page):
    scan_controls: ScanControls

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._stored: list[Qualification] = []
        self.scan_controls = ScanControls(
            session, BenchJob.QUALIFICATION, _("Qualify"), _("Have the tile and the standards at hand.")
        )
        self.standards, self.outside = button(_("Standards…")), button(_("Tested outside…"))
        self.instrument = InstrumentPicker(session)
        self._may_override = session.may(Right.OVERRIDE_GATES)
        certified = _("Enter the certificate values of a wavelength standard and four grey standards.")
        stated = _("Or state that the maker's software or service has passed the instrument.")
        other = Card(_("SETTING UP"))
        for note, action in (certified, self.standards), (stated, self.outside):
            other.add(label(note, "note", wraps=True), action)
        self.records = Table(
            {_("No."): 48, _("Day"): 92, _("Instrument"): STRETCH, _("Outcome"): 96, "": 44}, _("Qualification records")
        )
        self.figures = Table(
            {_("Test"): STRETCH, _("At"): 116, _("Found"): 104, _("Tolerance"): 100, _("Verdict"): 92}, _("Figures")
        )
        self.title, self.banner, self.bar = ElidedLabel("strong"), Banner(), PrintBar(session)
        self.add(
            side_column(Card(_("QUALIFICATION"), self.instrument, self.scan_controls), other),
            (Card(_("RECORDS"), self.records), 2),
        )
        self.add((Card("", self.title, self.banner, self.figures, self.bar), 3))

        self.scan_controls.started.connect(lambda: session.start_on_station(BenchJob.QUALIFICATION, run_qualification))
        self.standards.clicked.connect(lambda: LimitsDialog(self, session, Certificates))
        self.outside.clicked.connect(self._ask_outside)
        self.records.row_selected.connect(lambda row: self._show(self._stored[row]))
        session.logged.connect(self._read)
        session.changed.connect(self._show_phase)
        self._show_phase()
        self.title.setText(_("Record"))
        self.banner.show_outcome(None, _("No record yet"), _("It tests the wavelengths, the linearity and the noise."))

    def showEvent(self, _event: QShowEvent) -> None:
        self._read()

    def _show_phase(self) -> None:
        self.outside.setEnabled(self._may_override and self._session.phase == Phase.READY)
        self.outside.setToolTip("" if self._may_override else _("Only QA can do this."))

    def _read(self) -> None:
        def read() -> list[Qualification]:
            return [Qualification.of(entry) for entry in reversed(self._lab.entries(LogbookKind.QUALIFICATION))]

        if self.isVisible():
            self._tasks.read(read, self._show_records)

    def _ask_outside(self) -> None:
        if station := self._session.station:
            question = _("Who or what passed this instrument today, and under which certificate or report number?")
            state = partial(record_outside_qualification, station)
            NoteDialog(self, self._session, _("Tested outside"), question, state).accepted.connect(
                self._session.notify_logged
            )

    def _show_records(self, stored: list[Qualification]) -> None:
        if len(stored) == len(self._stored):
            return
        self._stored = stored
        rows = [
            (
                str(qualification.entry.id),
                f"{qualification.at:%Y-%m-%d}",
                qualification.entry.serial,
                qualification.outcome_text,
                _("SIM") * qualification.entry.simulated,
            )
            for qualification in stored
        ]
        self.records.show_rows(rows, [_mark(qualification.passed) for qualification in stored], marked_column=3)
        self.records.select_row(0)

    def _show(self, qualification: Qualification) -> None:
        entry, lab = qualification.entry, self._lab

        def document(language: Language) -> Document:
            return qualification_document(lab, qualification, language)

        facts = (
            _("Record {number}", number=entry.id),
            f"{model_label(entry.model)}, {entry.serial}",
            _("SIMULATED") * entry.simulated,
        )
        self.title.setText("  ·  ".join(filter(None, facts)))
        self.banner.show_outcome(_mark(qualification.passed), qualification.outcome_text, qualification.explanation())
        lines = sorted(zip(qualification.figures, qualification.lines(), strict=True), key=lambda pair: pair[0].passed)
        self.figures.show_rows([line for __, line in lines], [_mark(figure.passed) for figure, __ in lines], 4)
        self.bar.set_document(f"qualification-{entry.id}", document)


def _mark(passed: bool) -> Outcome:
    return Outcome.PASS if passed else Outcome.FAIL
