"""The language, Save and Print of whichever document is on the screen."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QMainWindow, QWidget

from herbscan.appliance.lab.issued import Edition
from herbscan.appliance.lab.records import Result
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.qt.widgets.theme import button
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.results.remarks import EDITIONS
from herbscan.models.language import _, current_language

if TYPE_CHECKING:
    from herbscan.appliance.reports.documents import Printable

NOTICE_MS = 8000


def announce(widget: QWidget, notice: str) -> None:
    if isinstance(window := widget.window(), QMainWindow):
        window.statusBar().showMessage(notice, NOTICE_MS)


def language_choice(*, offers_both: bool) -> QComboBox:
    choice = QComboBox()
    choice.setAccessibleName(_("Language of the report"))
    choice.setToolTip(_("Language of the report"))
    choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    for edition, name in EDITIONS.items():
        if offers_both or edition != "both":
            choice.addItem(name, edition)
    choice.setCurrentIndex(choice.findData(current_language()))
    return choice


class PrintBar(QWidget):
    def __init__(self, session: Session, *, offers_both: bool = False) -> None:
        super().__init__()
        self._session = session
        self.language = language_choice(offers_both=offers_both)
        self.save, self.print = button(_("Save PDF…")), button(_("Print…"))
        self.save.setToolTip("Ctrl+S")
        self.print.setToolTip("Ctrl+P")
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(0, 0, 0, 0)
        self.row.addStretch()
        for widget in self.language, self.save, self.print:
            self.row.addWidget(widget)
        self.print.clicked.connect(lambda: self._report(on_paper=True))
        self.save.clicked.connect(lambda: self._report(on_paper=False))
        self.offer("", None)

    def offer(self, name: str, document: Callable[[Any], "Printable"] | None) -> None:
        """`document` is given the chosen language, off the window's thread."""
        self._name, self._document = name, document
        for action in self.save, self.print:
            action.setEnabled(document is not None)

    def _report(self, *, on_paper: bool) -> None:
        from herbscan.appliance.qt.widgets.printing import (  # typst and printers are not needed to scan
            preview,
            save_as_pdf,
        )

        if self._document:
            language, send = self.language.currentData(), preview if on_paper else save_as_pdf
            send(self.window(), self._session, partial(self._document, language), f"{self._name}-{language}")


class ReportBar(PrintBar):
    """Issues a result's report, or reprints it. It is there only for those who may."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, offers_both=True)
        self._may_issue = session.lab.access.allows(Right.ISSUE_REPORTS)
        if not self._may_issue:
            for widget in self.language, self.save, self.print:
                widget.hide()

    def offer_result(self, result: Result) -> None:
        lab = self._session.lab

        def document(language: Edition) -> "Printable":
            from herbscan.appliance.reports import issuing  # typst is not needed to scan

            return issuing.Stored(lab, issuing.issue(lab, issuing.of_results(lab, [result.id]), language))

        self.offer(f"result-{result.id}", document if self._may_issue else None)
