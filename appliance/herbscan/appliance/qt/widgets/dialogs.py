"""What the dialogs share, and the one that asks for a note."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QVBoxLayout, QWidget

from herbscan.appliance.qt.widgets.theme import label
from herbscan.appliance.typed import MAX_TEXT_CHARACTERS


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
        for action in self.buttons.buttons():
            action.setIcon(QIcon())
        self.save = self.buttons.button(QDialogButtonBox.StandardButton.Save)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def ask(self, question: str, *fields: QWidget) -> None:
        self.setMinimumWidth(520)
        column = QVBoxLayout(self)
        column.setContentsMargins(20, 20, 20, 16)
        column.setSpacing(12)
        for widget in label(question, wraps=True), *fields, self.buttons:
            column.addWidget(widget)
        self.open()


def password_field(name: str) -> QLineEdit:
    field = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
    field.setAccessibleName(name)
    return field


def ask_note(parent: QWidget, title: str, question: str, keep: Callable[[str], object]) -> None:
    dialog, note = Dialog(parent, title), QLineEdit(maxLength=MAX_TEXT_CHARACTERS)
    dialog.save.setEnabled(False)
    note.textChanged.connect(lambda text: dialog.save.setEnabled(bool(text.strip())))
    dialog.accepted.connect(lambda: keep(note.text()))
    dialog.ask(question, note)
