"""A table of text, a view of text under headings, and the banner that shows an outcome."""

from collections.abc import Mapping, Sequence
from html import escape

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QIcon
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QGridLayout,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTextEdit,
    QToolTip,
    QTreeWidget,
    QTreeWidgetItem,
)

from herbscan.appliance.qt.widgets.controls import label, plain_tooltip, restyle
from herbscan.appliance.qt.widgets.marks import mark
from herbscan.appliance.qt.widgets.theme import BACKGROUND, MUTED, OUTCOME_COLOURS, tint
from herbscan.appliance.records.outcome import Outcome

STRETCH, FIT_CONTENTS = 0, -1  # as a column's width: share the remaining space, or fit the text
MARK_AND_PADDING = 40
NARROWEST_WRAP = 160  # a narrower column is cut off, rather than make one row fill the table
CELL_PADDING = QSize(24, 9)
ROWS_AT_ONCE = 500  # more would stall the window, so they follow between its events


class _ToolTipDelegate(QStyledItemDelegate):
    """Shows a cell's whole text in a tooltip, since it may be elided."""

    def helpEvent(
        self,
        event: QHelpEvent,
        view: QAbstractItemView,
        _option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> bool:
        QToolTip.showText(event.globalPos(), plain_tooltip(index.data() or ""), view)
        return True


class _WrappingDelegate(_ToolTipDelegate):
    """Makes a row as tall as a cell's text is when it is wrapped to the width of its column."""

    def __init__(self, table: "Table") -> None:
        super().__init__(table)
        self._table = table

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        width, metrics = self._table.columnWidth(index.column()), self._table.fontMetrics()
        room = width - (MARK_AND_PADDING if index.data(Qt.ItemDataRole.DecorationRole) else 0) - CELL_PADDING.width()
        text = metrics.boundingRect(0, 0, max(room, NARROWEST_WRAP), 0, Qt.TextFlag.TextWordWrap, index.data() or "")
        return QSize(width, text.height() + CELL_PADDING.height())


class Table(QTreeWidget):
    """A table of plain text, with an optional outcome icon in each row."""

    row_selected = Signal(int)

    def __init__(self, widths: Mapping[str, int], name: str) -> None:
        super().__init__()
        self._marked_column = self._marked_width = 0
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setHeaderLabels(list(widths))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(name)
        self.setItemDelegate(_ToolTipDelegate(self))
        header = self.header()
        header.setStretchLastSection(False)
        header.setResizeContentsPrecision(50)
        for column, width in enumerate(widths.values()):
            if width == STRETCH:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
            elif width == FIT_CONTENTS:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.ResizeToContents)
            else:
                header.resizeSection(column, width)
        self._rows: Sequence[Sequence[str]] = ()
        self._marks: Sequence[Outcome | None] = ()
        self._batch_timer = QTimer(self, singleShot=True, interval=1)
        self._batch_timer.timeout.connect(self._add_rows)
        self.itemSelectionChanged.connect(self._emit_selection)

    @classmethod
    def fitted(cls, header: Sequence[str], name: str, stretched: Sequence[int]) -> "Table":
        """Create a table whose columns fit their text in any language, except for the `stretched` ones."""
        table = cls(
            {title: STRETCH if column in stretched else FIT_CONTENTS for column, title in enumerate(header)}, name
        )
        table.header().setMaximumSectionSize(640)
        table.setMinimumHeight(120)
        table.setStyleSheet("QTreeView::item { padding-right: 14px; }")
        return table

    def wrap(self, column: int) -> "Table":
        """Wrap a column's text onto further lines, where it would be cut off. Return the table."""
        self.setUniformRowHeights(False)
        self.setWordWrap(True)
        self.setItemDelegateForColumn(column, _WrappingDelegate(self))
        self.header().sectionResized.connect(self.scheduleDelayedItemsLayout)
        return self

    def show_rows(
        self, rows: Sequence[Sequence[str]], marks: Sequence[Outcome | None] = (), marked_column: int = 0
    ) -> None:
        self._rows, self._marks, self._marked_column = rows, marks, marked_column
        texts = {cells[marked_column] for cells in rows} if marks else ()
        self._marked_width = max(
            (self.fontMetrics().horizontalAdvance(text) + MARK_AND_PADDING for text in texts), default=0
        )
        with QSignalBlocker(self):
            self.clear()
        self._add_rows()

    def replace_row(self, row: int, cells: Sequence[str], outcome: Outcome) -> None:
        """Change one row, and keep the selection and the scroll position."""
        if item := self._item(row):
            item.setIcon(self._marked_column, _icon(outcome))
            for column, text in enumerate(cells):
                item.setText(column, text)

    def sizeHintForColumn(self, column: int) -> int:
        """Make room for every row's outcome. Qt measures only the first rows, and would cut a longer one below them."""
        return max(super().sizeHintForColumn(column), self._marked_width * (column == self._marked_column))

    def select_row(self, row: int) -> None:
        if item := self._item(row):
            self.setCurrentItem(item)

    def selected_rows(self) -> list[int]:
        return [index.row() for index in self.selectionModel().selectedRows()]

    def _item(self, row: int) -> QTreeWidgetItem | None:
        while self.topLevelItemCount() <= row < len(self._rows):
            self._add_rows()
        return self.topLevelItem(row)

    def _add_rows(self) -> None:
        start = self.topLevelItemCount()
        batch = slice(start, start + ROWS_AT_ONCE)
        items = [QTreeWidgetItem(list(cells)) for cells in self._rows[batch]]
        icons = {outcome: _icon(outcome) for outcome in set(self._marks[batch]) if outcome}
        for item, outcome in zip(items, self._marks[batch], strict=False):
            if outcome:
                item.setIcon(self._marked_column, icons[outcome])
        self.addTopLevelItems(items)
        if batch.stop < len(self._rows):
            self._batch_timer.start()

    def _emit_selection(self) -> None:
        for row in self.selected_rows()[:1]:
            self.row_selected.emit(row)


def _icon(outcome: Outcome) -> QIcon:
    icon = QIcon(pixmap := mark(outcome, 16))
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # Qt would tint it, and a red mark would turn dull
    return icon


class SectionedText(QTextEdit):
    """A read-only view of plain text under headings. Its lines wrap, and can be copied."""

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
                f'<p style="color: {MUTED}; font-size: 12px; font-weight: bold; margin: 12px 0 3px">{escape(title)}</p>'
                + "".join(map(_paragraph, lines))
                for title, lines in sections.items()
                if lines
            )
        )


def _paragraph(line: str) -> str:
    """Set a line as a paragraph. One that starts with a bullet hangs from it."""
    indent = 12 * line.startswith("•")
    return f'<p style="margin: 0 0 6px {indent}px; text-indent: -{indent}px; white-space: pre-wrap">{escape(line)}</p>'


class Banner(QFrame):
    """Shows an outcome's icon, headline and explanation, in the outcome's colour."""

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
        colour, background = (
            (OUTCOME_COLOURS[outcome], tint(OUTCOME_COLOURS[outcome], 0.1).name())
            if outcome and not is_muted
            else (MUTED, BACKGROUND)
        )
        restyle(self, f"#verdict {{ background: {background}; border-radius: 6px; }}")
        restyle(self.headline, f"color: {colour}; font-size: {20 if is_muted else 27}px; font-weight: bold")
        self.headline.setText(headline.upper() if outcome else headline)
        self.explanation.setText(explanation)
        self._mark.setVisible(outcome is not None and not is_muted)
        if outcome:
            self._mark.setPixmap(mark(outcome, 52))
