"""Labels, buttons and input fields. None of them interprets text as markup."""

import html
from collections.abc import Mapping
from datetime import date
from typing import Any
from unicodedata import normalize

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from herbscan.appliance.records import clock
from herbscan.appliance.records.typed_text import MAX_TEXT_CHARACTERS
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import N_, _

TOAST_MARGIN = 12
TOAST_MS = 8000
LANGUAGE_NAMES = {"en": N_("English"), "zh": "中文"}  # each in its own words, whoever reads


class PlainLabel(QLabel):
    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setMinimumWidth(1)  # a long name is cut off rather than widening the window


def label(text: str = "", role: str = "", *, wraps: bool = False) -> QLabel:
    """Create a plain-text label. `role` selects its style in the theme."""
    widget = PlainLabel(role)
    widget.setText(text)
    widget.setWordWrap(wraps)
    return widget


def caption(text: str, role: str = "") -> QLabel:
    """Create a label for the program's own text, which is never cut off."""
    widget = label(text, role)
    widget.setMinimumWidth(0)
    return widget


class Notice(PlainLabel):
    """A label that is hidden while it is empty. Add it to a layout before giving it text."""

    def __init__(self, role: str = "") -> None:
        super().__init__(role)
        self.setWordWrap(True)
        self.hide()

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setVisible(bool(text))


class LongNotice(QPlainTextEdit):
    """A read-only text box that is hidden while it is empty, for text that may be scrolled or copied."""

    def __init__(self, name: str, height: int, role: str = "") -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName(name)
        self.setProperty("role", role)
        self.setFixedHeight(height)
        self.hide()

    def show_lines(self, *lines: str) -> None:
        if (text := "\n".join(lines)) != self.toPlainText():
            self.setPlainText(text)
        self.setVisible(bool(text))


class ElidedLabel(PlainLabel):
    """A one-line label that elides what does not fit, and shows the whole text in its tooltip."""

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(plain_tooltip(text))

    def paintEvent(self, _event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, shown)


def plain_tooltip(text: str) -> str:
    """Escape text for a tooltip, which Qt would otherwise read as rich text."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def without_mnemonics(text: str) -> str:
    return text.replace("&", "&&")


class Toast(QLabel):
    """A message that floats over the foot of a window for a while, so that no button moves to make room."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window, textFormat=Qt.TextFormat.PlainText)
        self.setObjectName("toast")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True, interval=TOAST_MS)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def show_message(self, text: str) -> None:
        window_size = self.window().size()
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, window_size.width() * 2 // 3))
        self.adjustSize()
        self.move(TOAST_MARGIN, window_size.height() - self.height() - TOAST_MARGIN)
        self.show()
        self.raise_()
        self._timer.start()


def show_toast(widget: QWidget, text: str) -> None:
    if toast := widget.window().findChild(Toast):
        toast.show_message(text)


def restyle(widget: QWidget, style: str) -> None:
    """Set a style sheet if it differs: Qt repolishes the widget even when it is given the same one."""
    if style != widget.styleSheet():
        widget.setStyleSheet(style)


def button(text: str, object_name: str = "") -> QPushButton:
    """Create a push button.

    `object_name` selects its style: `primary` for the next action among several, `urgent`, `small` or `scan`.
    """
    widget = QPushButton(text)
    widget.setObjectName(object_name)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, the next barcode still lands in the ID field
    widget.setAutoDefault(False)
    return widget


def set_primary(action: QPushButton, is_primary: bool) -> None:
    """Show a button as the next action, or as a plain one."""
    if (name := "primary" * is_primary) != action.objectName():
        action.setObjectName(name)
        action.setStyleSheet(action.styleSheet())  # Qt then applies the theme anew


def tab_button(title: str, group: QButtonGroup, object_name: str = "tab") -> QPushButton:
    """Create a checkable button and add it to `group`, whose IDs count from 0."""
    tab = button(title, object_name)
    tab.setCheckable(True)
    group.addButton(tab, len(group.buttons()))
    return tab


def text_field(name: str, text: str = "", *, is_hinted: bool = False) -> QLineEdit:
    """Create a line edit. If it `is_hinted`, its name is its placeholder text, and it needs no caption."""
    field = QLineEdit(text, maxLength=MAX_TEXT_CHARACTERS, placeholderText=name if is_hinted else "")
    field.setAccessibleName(name)
    return field


def password_field(name: str) -> QLineEdit:
    field = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
    field.setAccessibleName(name)
    return field


def typed_day(field: QLineEdit) -> date | None:
    """Parse a field as year, month and day, or return None if it is empty."""
    parts = normalize("NFKC", field.text()).translate(dict.fromkeys(map(ord, "-/.年月日"), " ")).split()
    try:
        return date.fromisoformat("-".join(part.zfill(2) for part in parts)) if parts else None
    except ValueError as error:
        raise HerbscanError(_("Write a day as year-month-day, such as {day}.", day=clock.now().date())) from error


def combo_box(name: str, titles: Mapping[Any, str] | None = None, chosen: object = None) -> QComboBox:
    """Create a combo box with each title's key as item data. The first item is current, unless one is `chosen`."""
    box = QComboBox()
    box.setAccessibleName(name)
    if titles:
        set_items(box, titles, chosen if chosen in titles else next(iter(titles)))
    return box


def set_items(box: QComboBox, titles: Mapping[Any, str], chosen: object) -> None:
    """Fill a combo box with these titles, unless it has their keys already, and make `chosen` current."""
    if [box.itemData(row) for row in range(box.count())] != list(titles):
        box.clear()
        for key, title in titles.items():
            box.addItem(title, key)
    box.setCurrentIndex(next((row for row, key in enumerate(titles) if key == chosen), -1))


def allow_shrinking(box: QComboBox) -> QComboBox:
    """Let a combo box take the width that it is given, however long its items."""
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


class EditableComboBox(QComboBox):
    """An editable combo box. Typed text is kept as it was typed, and never completed."""

    def __init__(self, name: str) -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.setAccessibleName(name)
        self.setLineEdit(field := QLineEdit())
        self.field = field
        self.setCompleter(None)  # type: ignore[arg-type]
        allow_shrinking(self)

    def value(self) -> str:
        """Return the key of the item whose text is shown, or else the typed text."""
        typed = self.currentText()
        return self.itemData(self.findText(typed)) or typed

    def show_value(self, value: str) -> None:
        self.setCurrentIndex(index := self.findData(value))
        self.setEditText(self.itemText(index) or value)

    def set_items(self, titles: Mapping[str, str]) -> None:
        """Replace the items, and keep what has been chosen or typed."""
        value = self.value()
        self.clear()
        for key, title in titles.items():
            self.addItem(title, key)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0))
        self.show_value(value)
