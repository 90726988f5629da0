"""Colours, type and the small parts that every panel is made of."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QPushButton, QVBoxLayout, QWidget

from herbscan.appliance.results.outcome import Outcome

INK, MUTED, RULE, PAPER, DESK = "#1c2733", "#566573", "#d5dce2", "#ffffff", "#eef1f4"
ACCENT, GOOD, CAUTION, BAD, BAND = "#1f5f8b", "#1b7a4b", "#a35f00", "#b3261e", "#dde7ee"
SCAN_COLOURS = (ACCENT, "#d1701c", "#7a4fa3", GOOD, BAD, MUTED)
TONES = {
    Outcome.PASS: GOOD,
    Outcome.CONFIRM: CAUTION,
    Outcome.FAIL: BAD,
    Outcome.MEASURED: ACCENT,
    Outcome.RECOGNISED: ACCENT,
    Outcome.UNKNOWN: "#5b4a9e",
    Outcome.INVALID: MUTED,
    Outcome.INCOMPLETE: MUTED,
}
FAMILIES = ["Segoe UI", "Liberation Sans", "Nimbus Sans", "Noto Sans", "DejaVu Sans", "WenQuanYi Micro Hei"]

STYLE = f"""
QMainWindow, QDialog {{ background: {DESK}; }}
#header {{ background: #17324a; }}
#header QLabel {{ color: white; }}
#header QLabel[role=note] {{ color: #a9bfd1; }}
#header QPushButton {{ background: transparent; color: white; border-color: #56728a; }}
#header QPushButton:hover, #header QPushButton:focus {{ background: #27496a; }}
#header QPushButton:disabled {{ color: #71899d; border-color: #33506a; }}
#header #tab {{ border: none; border-bottom: 3px solid transparent; border-radius: 0; padding: 16px 16px 13px; }}
#header #tab:checked {{ background: #27496a; border-bottom-color: white; }}
#header #user {{ padding-right: 26px; }}
#header #user::menu-indicator {{ subcontrol-position: right center; right: 9px; }}
#pages {{ background: white; border-bottom: 1px solid {RULE}; }}
#pages #tab {{ border: none; border-bottom: 3px solid transparent; border-radius: 0; padding: 7px 14px 4px; }}
#pages #tab {{ background: transparent; }}
#pages #tab:hover, #pages #tab:focus {{ background: {DESK}; }}
#pages #tab:checked {{ color: {ACCENT}; border-bottom-color: {ACCENT}; }}
#problems {{ background: #fbe9e7; color: #8c1d18; border: none; font-size: 13px; }}
#card {{ background: {PAPER}; border: 1px solid {RULE}; border-radius: 8px; }}
QLabel[role=brand] {{ font-size: 20px; font-weight: bold; }}
QLabel[role=caption] {{ color: {MUTED}; font-size: 12px; font-weight: bold; }}
QLabel[role=note] {{ color: {MUTED}; font-size: 12px; }}
QLabel[role=strong] {{ font-size: 16px; font-weight: bold; }}
QLabel[role=banner] {{ background: #fdf0cf; color: #664000; padding: 6px 16px; font-size: 13px; }}
QLabel[role=fact] {{ font-size: 13px; }}
QLabel[role=caution] {{ color: {CAUTION}; font-size: 13px; }}
QLabel[role=refusal] {{ color: {BAD}; }}
QLabel[role=gate] {{ background: #dcebf6; color: #123c5a; padding: 6px 16px; font-size: 13px; }}
QLabel[role=problem] {{ background: #fbe9e7; color: #8c1d18; padding: 9px 16px; border-bottom: 1px solid #efc2bd; }}
QLineEdit, QPlainTextEdit {{ border: 1px solid #b5c0ca; border-radius: 5px; padding: 5px 6px; background: white; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {ACCENT}; }}
QLineEdit:read-only {{ background: {DESK}; border-color: {RULE}; }}
QComboBox, QSpinBox {{ min-height: 26px; }}
#sample_id {{ font-size: 19px; font-weight: bold; }}
QPushButton {{ background: white; border: 1px solid #b5c0ca; border-radius: 5px; padding: 7px 14px; outline: none; }}
QPushButton:hover, QPushButton:focus {{ border-color: {ACCENT}; background: #f1f6fa; }}
QPushButton:disabled {{ color: #97a3ae; border-color: {RULE}; }}
#urgent:enabled {{ border-color: {BAD}; color: {BAD}; font-weight: bold; }}
#primary:enabled {{ background: {ACCENT}; color: white; border-color: {ACCENT}; font-weight: bold; }}
#primary:hover, #primary:focus {{ background: #174b6f; }}
#scan {{ background: {ACCENT}; color: white; border: none; font-size: 18px; font-weight: bold; padding: 14px; }}
#scan:hover, #scan:focus {{ background: #174b6f; }}
#scan:disabled {{ background: #aebfcc; }}
QProgressBar {{ background: {BAND}; border: none; border-radius: 3px; max-height: 7px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}
QTreeView, QListView#contents {{ border: none; background: white; outline: none; }}
QScrollBar:vertical {{ background: white; width: 12px; }}
QScrollBar::handle:vertical {{ background: #b5c0ca; border-radius: 4px; margin-left: 4px; min-height: 28px; }}
QScrollBar::add-line:vertical, QScrollBar::sub-line:vertical {{ height: 0; }}
QScrollBar::add-page:vertical, QScrollBar::sub-page:vertical {{ background: none; }}
QTreeView::item {{ padding: 4px 2px; }}
QTreeView::item:selected {{ background: {BAND}; color: {INK}; }}
QHeaderView::section {{
    background: white; color: {MUTED}; font-size: 12px; border: none; border-bottom: 1px solid {RULE}; padding: 3px 4px;
}}
"""


def apply_theme(window: QWidget) -> None:
    """The same light look on every desktop, a dark one too."""
    if QApplication.style().name() not in ("fusion", ""):
        QApplication.setStyle("Fusion")
    palette = QPalette(QColor("#f7f9fa"), QColor(DESK))
    for role in QPalette.ColorRole.WindowText, QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText:
        palette.setColor(role, QColor(INK))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#8793a0"))
    palette.setColor(QPalette.ColorRole.Highlight, QColor(ACCENT))
    palette.setColor(QPalette.ColorRole.PlaceholderText, QColor("#8793a0"))
    QApplication.setPalette(palette)
    QApplication.setFont(font(14))
    window.setStyleSheet(STYLE)


def font(pixels: int, *, bold: bool = False) -> QFont:
    made = QFont(FAMILIES)
    made.setPixelSize(pixels)
    made.setBold(bold)
    return made


def tint(colour: str, strength: float) -> QColor:
    full = QColor(colour)
    red, green, blue = (1 - strength * (1 - part) for part in (full.redF(), full.greenF(), full.blueF()))
    return QColor.fromRgbF(red, green, blue)


def label(text: str = "", role: str = "", *, wraps: bool = False) -> QLabel:
    """Plain text always, so that nobody's text is taken for markup."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    made.setWordWrap(wraps)
    made.setMinimumWidth(1)  # a long name is cut off rather than widening the window
    return made


class NameLabel(QLabel):
    """One line of someone's text. What does not fit gives way to an ellipsis, and a tip shows the whole."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setMinimumWidth(1)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(plain_tip(text))

    def paintEvent(self, _event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, shown)


def plain_tip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>" if text else ""


def button(text: str) -> QPushButton:
    """A click leaves the keyboard where it was, so the next barcode lands in the ID field."""
    made = QPushButton(text)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(False)
    return made


def primary(action: QPushButton) -> QPushButton:
    """The one next action among several buttons."""
    action.setObjectName("primary")
    return action


class Card(QFrame):
    def __init__(self, caption: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(14, 12, 14, 12)
        self.column.setSpacing(6)
        self.caption = label(caption, "caption")
        self.column.addWidget(self.caption)
