"""The dialog that edits the limits and the standards' certificate values, and shows their history."""

from collections.abc import Callable
from dataclasses import fields
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QScrollArea, QTabWidget, QWidget

from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.stored_settings import LimitChange
from herbscan.appliance.qt.widgets.controls import combo_box, text_field
from herbscan.appliance.qt.widgets.dialogs import Dialog
from herbscan.appliance.qt.widgets.tables import STRETCH, Table
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.instrument_limits import (
    FIELDS,
    Certificates,
    GateLimits,
    InstrumentLimits,
    Tolerances,
    title_of,
)
from herbscan.appliance.records.peak_definition import USUAL_PEAKS, PeakDefinition
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import N_, _

TABS = {GateLimits: N_("Gates"), Tolerances: N_("Tolerances"), Certificates: N_("Standards")}
EXAMPLES = {"wavelength_bands": N_("From the certificate"), "grey_percent": N_("Four or more, from the certificate")}

LimitField = QLineEdit | QCheckBox | QComboBox


class LimitsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, tab: type = GateLimits) -> None:
        super().__init__(parent, session, _("Instrument limits"))
        self._before = session.limits.texts()
        self.enlarge(760, 690)
        self.fields: dict[str, LimitField] = {}
        self.tabs = QTabWidget()
        for group, title in TABS.items():
            form = QFormLayout(page := QWidget())
            form.setContentsMargins(16, 12, 16, 12)
            form.setVerticalSpacing(4)
            form.setHorizontalSpacing(20)
            for limit in fields(group):
                form.addRow(title_of(limit.name), self._field(limit.name))
            scrolled = QScrollArea(widgetResizable=True)  # for a small screen
            scrolled.setFrameShape(QScrollArea.Shape.NoFrame)
            scrolled.setWidget(page)
            page.setAutoFillBackground(False)
            scrolled.viewport().setAutoFillBackground(False)
            self.tabs.addTab(scrolled, _(title))
        self.history = Table(
            {_("Time"): 135, _("Limit"): 170, _("Old"): 90, _("New"): 90, _("Reason"): STRETCH},
            _("History of the limits"),
        )
        self.tabs.addTab(self.history, _("History"))
        self.tabs.setCurrentIndex(list(TABS).index(tab))
        self.reason = text_field(_("Reason for the change"), is_hinted=True)
        may_change = session.may(Right.CHANGE_LIMITS)
        note = _("These limits are this bench's own. Every change stays on record.")
        for field in self.fields.values():
            if isinstance(field, QLineEdit):
                field.setReadOnly(not may_change)  # not greyed: an operator has to read them
            else:
                field.setEnabled(may_change)
        for part in () if may_change else (self.reason, self.save):
            part.hide()
        self._tasks.read(session.lab.limit_changes, self._show_history)
        self.accepted.connect(session.notify_logged)
        self.ask(note if may_change else _("Only QA can change these."), (self.tabs, 1), self.reason)

    def job(self) -> Callable[[], object]:
        typed = {name: _text_of(field) for name, field in self.fields.items()}
        try:
            InstrumentLimits.of(typed)
        except HerbscanError as error:
            raise HerbscanError(_titled(str(error))) from error
        changed = {name: text for name, text in typed.items() if text != self._before[name]}
        return partial(self._session.lab.change_limits, changed, self.reason.text())

    def _field(self, name: str) -> QWidget:
        field: LimitField
        if isinstance(FIELDS[name].default, bool):
            field = QCheckBox()
            field.setChecked(self._before[name] == "on")
        elif name == "wavelength_peak":
            field = combo_box(title_of(name), _peak_titles(self._before[name]), self._before[name])
            field.setMaximumWidth(400)
        else:
            field = QLineEdit(self._before[name], placeholderText=_(EXAMPLES[name]) if name in EXAMPLES else "")
            field.setMaximumWidth(400 if isinstance(FIELDS[name].default, str) else 110)
        self.fields[name] = field
        return field

    def _show_history(self, changes: list[LimitChange]) -> None:
        self.history.show_rows([(minute_text(change.at), *change[1:]) for change in reversed(changes)])


def _text_of(field: LimitField) -> str:
    if isinstance(field, QCheckBox):
        return "on" if field.isChecked() else "off"
    return field.text() if isinstance(field, QLineEdit) else str(field.currentData())


def _peak_titles(current: str) -> dict[str, str]:
    """Offer the usual definitions of a peak, and any other that was set with `herbscan limits`."""
    peaks = [*USUAL_PEAKS, PeakDefinition.parse(current)] if current else USUAL_PEAKS
    return {"": _("not on record")} | {peak.code: peak.label for peak in peaks}


def _titled(message: str) -> str:
    """Replace the limit's name at the start of a message, as `herbscan limits` has it, with its title."""
    name, __, rest = message.partition(" ")
    return f"“{title_of(name)}” {rest}" if name in FIELDS else message
