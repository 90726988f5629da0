"""The colours, fonts and style sheet."""

from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from herbscan.appliance.records.outcome import Outcome

INK, MUTED, RULE, PAPER, BACKGROUND = "#1c2733", "#566573", "#d5dce2", "#ffffff", "#eef1f4"
ACCENT, GOOD, CAUTION, BAD, BAND = "#1f5f8b", "#1b7a4b", "#a35f00", "#b3261e", "#dde7ee"
SCAN_COLOURS = (ACCENT, "#d1701c", "#7a4fa3", GOOD, BAD, MUTED)
OUTCOME_COLOURS = {
    Outcome.PASS: GOOD,
    Outcome.CONFIRM: CAUTION,
    Outcome.FAIL: BAD,
    Outcome.MEASURED: ACCENT,
    Outcome.RECOGNISED: ACCENT,
    Outcome.REVIEW: "#5b4a9e",
    Outcome.UNKNOWN: "#5b4a9e",
    Outcome.INVALID: MUTED,
    Outcome.INCOMPLETE: MUTED,
}
FAMILIES = ["Segoe UI", "Liberation Sans", "Nimbus Sans", "Noto Sans", "DejaVu Sans", "WenQuanYi Micro Hei"]

STYLE = f"""
QMainWindow, QDialog {{ background: {BACKGROUND}; }}
QDialog {{ border: 1px solid {MUTED}; }} /* a kiosk has no window manager to draw one */
#toast {{ background: {INK}; color: white; padding: 9px 14px; border-radius: 6px; }}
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
#pages #tab:hover, #pages #tab:focus {{ background: {BACKGROUND}; }}
#pages #tab:checked {{ color: {ACCENT}; border-bottom-color: {ACCENT}; }}
QPlainTextEdit[role=problem] {{ background: #fbe9e7; color: #8c1d18; border: none; font-size: 13px; }}
#side_tab {{ border: none; border-left: 3px solid transparent; border-radius: 0; text-align: left; padding: 8px; }}
#side_tab:checked {{ border-left-color: {ACCENT}; background: {BAND}; }}
#segment:checked {{ border-color: {ACCENT}; background: {BAND}; color: {ACCENT}; }}
#card {{ background: {PAPER}; border: 1px solid {RULE}; border-radius: 8px; }}
QLabel[role=brand] {{ font-size: 20px; font-weight: bold; }}
QLabel[role=caption] {{ color: {MUTED}; font-size: 12px; font-weight: bold; }}
QLabel[role=note] {{ color: {MUTED}; font-size: 12px; }}
QLabel[role=strong] {{ font-size: 16px; font-weight: bold; }}
#update_notice {{ background: #fdf0cf; border-top: 1px solid white; }}
QLabel[role=banner] {{ background: #fdf0cf; color: #664000; padding: 6px 16px; font-size: 13px; }}
QLabel[role=fact] {{ font-size: 13px; }}
QLabel[role=caution] {{ color: {CAUTION}; font-size: 13px; }}
QLabel[role=alike] {{ background: #dcebf6; color: #123c5a; padding: 6px 14px; border-radius: 6px; font-weight: bold; }}
QLabel[role=refusal] {{ color: {BAD}; }}
QLabel[role=gate] {{ background: #dcebf6; color: #123c5a; padding: 6px 16px; font-size: 13px; }}
QLabel[role=problem] {{ background: #fbe9e7; color: #8c1d18; padding: 9px 16px; border-bottom: 1px solid #efc2bd; }}
QLineEdit, QPlainTextEdit {{ border: 1px solid #b5c0ca; border-radius: 5px; padding: 5px 6px; background: white; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {ACCENT}; }}
QLineEdit:read-only {{ background: {BACKGROUND}; border-color: {RULE}; }}
QComboBox, QSpinBox {{ min-height: 26px; }}
#sample_id {{ font-size: 19px; font-weight: bold; }}
QPushButton {{ background: white; border: 1px solid #b5c0ca; border-radius: 5px; padding: 7px 14px; outline: none; }}
QPushButton:hover, QPushButton:focus {{ border-color: {ACCENT}; background: #f1f6fa; }}
QPushButton:disabled {{ color: #97a3ae; border-color: {RULE}; }}
#small {{ padding: 3px 10px; font-size: 13px; }}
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
QTreeView::item {{ padding: 4px 6px 4px 2px; }}
QTreeView::item:selected {{ background: {BAND}; color: {INK}; }}
QHeaderView::section {{
    background: white; color: {MUTED}; font-size: 12px; border: none; border-bottom: 1px solid {RULE}; padding: 3px 4px;
}}
"""


def apply_theme(window: QWidget) -> None:
    """Give the window the same light theme on every desktop, a dark one too."""
    if QApplication.style().name() not in ("fusion", ""):
        QApplication.setStyle("Fusion")
    palette = QPalette(QColor("#f7f9fa"), QColor(BACKGROUND))
    for role in QPalette.ColorRole.WindowText, QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText:
        palette.setColor(role, QColor(INK))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#8793a0"))
    palette.setColor(QPalette.ColorRole.Highlight, QColor(ACCENT))
    palette.setColor(QPalette.ColorRole.PlaceholderText, QColor("#8793a0"))
    QApplication.setPalette(palette)
    QApplication.setFont(font(14))
    window.setStyleSheet(STYLE)


def font(pixels: int, *, bold: bool = False) -> QFont:
    result = QFont(FAMILIES)
    result.setPixelSize(pixels)
    result.setBold(bold)
    return result


def tint(colour: str, strength: float) -> QColor:
    """Mix a colour with white. A `strength` of 1 is the colour itself."""
    full = QColor(colour)
    red, green, blue = (1 - strength * (1 - part) for part in (full.redF(), full.greenF(), full.blueF()))
    return QColor.fromRgbF(red, green, blue)
