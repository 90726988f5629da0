"""A plain table of text, and the banner that heads an outcome."""

from collections.abc import Mapping, Sequence
from html import escape

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QGridLayout, QHeaderView, QTextEdit, QTreeWidget, QTreeWidgetItem

from herbscan.appliance.qt.widgets.marks import mark
from herbscan.appliance.qt.widgets.theme import DESK, MUTED, TONES, label, plain_tip, tint
from herbscan.appliance.results.outcome import Outcome


class Table(QTreeWidget):
    """Columns of width 0 share the room that is left."""

    row_chosen = Signal(int)

    def __init__(self, widths: Mapping[str, int], name: str) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setHeaderLabels(list(widths))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(name)
        self.header().setStretchLastSection(False)
        for column, width in enumerate(widths.values()):
            if width:
                self.header().resizeSection(column, width)
            else:
                self.header().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.itemSelectionChanged.connect(self._choose)

    def show_rows(self, rows: Sequence[Sequence[str]], marks: Sequence[Outcome] = (), marked_column: int = 0) -> None:
        items = [QTreeWidgetItem(list(row)) for row in rows]
        for item, row in zip(items, rows, strict=True):
            for column, cell in enumerate(row):
                item.setToolTip(column, plain_tip(cell))
        icons = {outcome: QIcon(mark(outcome, 16)) for outcome in set(marks)}
        for item, outcome in zip(items, marks, strict=False):
            item.setIcon(marked_column, icons[outcome])
        with QSignalBlocker(self):
            self.clear()
        self.addTopLevelItems(items)

    def choose(self, row: int) -> None:
        if item := self.topLevelItem(row):
            self.setCurrentItem(item)

    def _choose(self) -> None:
        for item in self.selectedItems():
            self.row_chosen.emit(self.indexOfTopLevelItem(item))


class Outline(QTextEdit):
    """Lines of plain text under headings. They wrap, and can be copied."""

    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(name)
        self.setStyleSheet("QTextEdit { background: white; font-size: 13px; }")
        self.document().setDocumentMargin(0)

    def show_sections(self, sections: Mapping[str, Sequence[str]]) -> None:
        self.setHtml(
            "".join(
                f'<p style="color: {MUTED}; font-size: 12px; font-weight: bold; margin: 9px 0 2px">{escape(title)}</p>'
                + "".join(f'<p style="margin: 0 0 3px; white-space: pre-wrap">{escape(line)}</p>' for line in lines)
                for title, lines in sections.items()
                if lines
            )
        )


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("verdict")
        self._mark, self.headline, self.explanation = label(), label(), label(wraps=True)
        grid = QGridLayout(self)
        grid.setContentsMargins(14, 10, 14, 10)
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(2)
        grid.addWidget(self._mark, 0, 0, 2, 1)
        grid.addWidget(self.headline, 0, 1)
        grid.addWidget(self.explanation, 1, 1)
        grid.setColumnStretch(1, 1)

    def show_outcome(self, outcome: Outcome | None, headline: str, explanation: str, *, is_muted: bool = False) -> None:
        colour, ground = (
            (TONES[outcome], tint(TONES[outcome], 0.1).name()) if outcome and not is_muted else (MUTED, DESK)
        )
        self.setStyleSheet(f"#verdict {{ background: {ground}; border-radius: 6px; }}")
        self.headline.setStyleSheet(f"color: {colour}; font-size: {20 if is_muted else 27}px; font-weight: bold")
        self.headline.setText(headline.upper() if outcome else headline)
        self.explanation.setText(explanation)
        self._mark.setVisible(outcome is not None and not is_muted)
        if outcome:
            self._mark.setPixmap(mark(outcome, 52))
