"""The language, Save and Print of whichever document is on the screen."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from herbscan.appliance.qt.session import Session
from herbscan.appliance.qt.theme import button, label
from herbscan.models.product import Language

if TYPE_CHECKING:
    from herbscan.models.pdf import Document


class PrintBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.language = QComboBox()
        self.language.setAccessibleName("Language of the report")
        self.language.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.language.addItem("English", "en")
        self.language.addItem("中文", "zh")
        self.save, self.print = button("Save as PDF…"), button("Print…  (Ctrl+P)")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(label("Report in", "note"))
        row.addWidget(self.language)
        row.addStretch()
        row.addWidget(self.save)
        row.addWidget(self.print)
        self.print.clicked.connect(lambda: self._report(on_paper=True))
        self.save.clicked.connect(lambda: self._report(on_paper=False))
        self.offer("", None)

    def offer(self, name: str, document: Callable[[Language], "Document"] | None) -> None:
        """`document` is called off the window's thread."""
        self._name, self._document = name, document
        for action in self.save, self.print:
            action.setEnabled(document is not None)

    def _report(self, *, on_paper: bool) -> None:
        from herbscan.appliance.qt.printing import preview, save_as_pdf  # typst and printers are not needed to scan

        if self._document:
            language, send = self.language.currentData(), preview if on_paper else save_as_pdf
            send(self.window(), self._session, partial(self._document, language), f"{self._name}-{language}")
