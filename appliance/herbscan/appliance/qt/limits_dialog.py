"""Editing the limits and the standards' certificate values, beside their history."""

from dataclasses import fields
from functools import partial

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QTabWidget, QVBoxLayout, QWidget
from shiboken6 import isValid

from herbscan.appliance.checks.limits import FIELDS, GateLimits, Limits, Standards, Tolerances
from herbscan.appliance.clock import minute_text
from herbscan.appliance.lab.records import LimitChange
from herbscan.appliance.qt.dialogs import Dialog
from herbscan.appliance.qt.session import Session
from herbscan.appliance.qt.tables import Table
from herbscan.appliance.qt.theme import label
from herbscan.appliance.typed import MAX_TEXT_CHARACTERS
from herbscan.models.errors import HerbscanError

TABS = {"Gates": GateLimits, "Tolerances": Tolerances, "Standards": Standards}
EXAMPLES = {"wavelength_bands": "From the certificate", "grey_percent": "Four or more, from the certificate"}


class LimitsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, tab: str = "Gates") -> None:
        super().__init__(parent, "Limits")
        self._session, self._before = session, session.limits.texts()
        self.resize(760, 620)
        self.fields: dict[str, QLineEdit | QCheckBox] = {}
        self.tabs = QTabWidget()
        for title, group in TABS.items():
            form = QFormLayout(page := QWidget())
            form.setContentsMargins(16, 12, 16, 12)
            form.setVerticalSpacing(4)
            form.setHorizontalSpacing(20)
            for limit in fields(group):
                form.addRow(limit.metadata["title"], self._field(limit.name))
            self.tabs.addTab(page, title)
        self.history = Table({"Time": 135, "Limit": 170, "Old": 90, "New": 90, "Reason": 0}, "History of the limits")
        self.tabs.addTab(self.history, "History")
        self.tabs.setCurrentIndex(list(TABS).index(tab))
        self.reason = QLineEdit(placeholderText="Reason for the change", maxLength=MAX_TEXT_CHARACTERS)
        self.problem = label(role="problem", wraps=True)
        self.problem.hide()
        note = label("These are the lab's own settings, for all its instruments. Every change stays on record.", "note")
        column = QVBoxLayout(self)
        column.setContentsMargins(20, 14, 20, 14)
        for widget in self.tabs, note, self.reason, self.problem, self.buttons:
            column.addWidget(widget)
        session.desk.run(session.lab.limit_changes, self._show_history, session.report_fault)

    def accept(self) -> None:
        typed = {
            name: field.text() if isinstance(field, QLineEdit) else "on" if field.isChecked() else "off"
            for name, field in self.fields.items()
        }
        try:
            Limits.of(typed)
        except HerbscanError as error:
            self.problem.setText(_titled(str(error)))
            self.problem.show()
            return
        changed = {name: text for name, text in typed.items() if text != self._before[name]}
        self._session.log(partial(self._session.lab.change_limits, changed, self.reason.text()))
        super().accept()

    def _field(self, name: str) -> QWidget:
        field: QLineEdit | QCheckBox
        if isinstance(FIELDS[name].default, bool):
            field = QCheckBox()
            field.setChecked(self._before[name] == "on")
        else:
            field = QLineEdit(self._before[name], placeholderText=EXAMPLES.get(name, ""))
            field.setMaximumWidth(400 if isinstance(FIELDS[name].default, str) else 110)
        self.fields[name] = field
        return field

    def _show_history(self, changes: list[LimitChange]) -> None:
        if isValid(self):
            self.history.show_rows([(minute_text(change.at), *change[1:]) for change in reversed(changes)])


def _titled(message: str) -> str:
    """Messages name a limit as `herbscan limits` does."""
    name, _, rest = message.partition(" ")
    return f"“{FIELDS[name].metadata['title']}” {rest}" if name in FIELDS else message
