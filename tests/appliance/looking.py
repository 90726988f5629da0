"""What a person would notice on a screen: English among Chinese, and text that is cut off."""

import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QTabBar,
    QTreeWidget,
    QWidget,
)

PROPERTIES = "text", "plainText", "title", "windowTitle", "placeholderText", "toolTip", "accessibleName", "suffix"
NAMES = re.compile(r"<[^>]*>|`[^`]*`|\S*/\S*|ASD FieldSpec|NIRscan Nano|English|SIMULATED-\S+")
ENGLISH = re.compile(r"[A-Za-z]{3,}[,.:;]? [a-z]{2,}|^\W*(?!HPLC|LIMS|JSON)[A-Z][A-Za-z]{3,}( [A-Za-z]+)*\W*$")
BOX_FRAME, FIELD_FRAME = 26, 16  # pixels that hold no text


def texts(root):
    for widget in root, *root.findChildren(QWidget):
        yield from (text for name in PROPERTIES if isinstance(text := widget.property(name), str))
        if isinstance(widget, QTabBar):
            yield from map(widget.tabText, range(widget.count()))
        if isinstance(widget, QAbstractItemView | QComboBox) and (model := widget.model()):
            for section in range(widget.count() if isinstance(widget, QHeaderView) else 0):
                yield str(model.headerData(section, widget.orientation()) or "")
            cells = model.match(model.index(0, 0), Qt.ItemDataRole.DisplayRole, "", -1, Qt.MatchFlag.MatchContains)
            for cell in cells:
                while cell.isValid():
                    yield str(cell.data() or "")
                    cell = cell.siblingAtColumn(cell.column() + 1)


def english_in(root):
    """The English phrases."""
    return sorted({text for text in texts(root) if ENGLISH.search(NAMES.sub("", text))})


def words_in(root):
    """Every word, such as a stored code. Hashes and what is in capitals are left out."""
    shown = NAMES.sub(" ", " ".join(texts(root)))
    return {word for word in re.findall(r"\b[A-Za-z][a-z_]{2,}\b", shown, re.ASCII) if not re.fullmatch("[a-f]+", word)}


def cut_off_in(root):
    """The texts that do not fit, or that can be reached only by scrolling sideways."""
    return sorted({text for widget in root.findChildren(QWidget) if widget.isVisible() for text in _cut_off(widget)})


def _cut_off(widget):
    measure, width = widget.fontMetrics().horizontalAdvance, widget.width()
    if isinstance(widget, QLabel) and widget.wordWrap():
        yield from [widget.text()] * (bool(widget.text()) and widget.heightForWidth(width) > widget.height())
    elif isinstance(widget, QLabel | QAbstractButton) and widget.text():
        yield from [widget.text()] * (widget.sizeHint().width() > width + 1)
    elif isinstance(widget, QComboBox):
        yield from [widget.currentText()] * (measure(widget.currentText()) > width - BOX_FRAME)
    elif isinstance(widget, QLineEdit) and not widget.text():
        yield from [widget.placeholderText()] * (measure(widget.placeholderText()) > width - FIELD_FRAME)
    elif isinstance(widget, QTreeWidget):
        yield from _cut_off_cells(widget)
    if isinstance(widget, QAbstractScrollArea) and widget.horizontalScrollBar().isVisible():
        yield f"{widget.accessibleName() or type(widget).__name__} scrolls sideways"


def _cut_off_cells(table):
    for column in range(table.columnCount()):
        if not table.isColumnHidden(column):
            width, title = table.columnWidth(column), table.headerItem().text(column)
            yield from [title] * (bool(title) and table.header().sectionSizeHint(column) > width)
            for row in range(table.topLevelItemCount()):
                cell = table.model().index(row, column)
                yield from [cell.data()] * (bool(cell.data()) and table.sizeHintForIndex(cell).width() > width)
