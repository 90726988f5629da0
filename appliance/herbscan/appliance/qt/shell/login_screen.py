"""What covers the window while nobody is logged in."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from herbscan.appliance.qt.shell.user_menu import LANGUAGE_NAMES
from herbscan.appliance.qt.widgets.dialogs import password_field
from herbscan.appliance.qt.widgets.theme import Card, button, label
from herbscan.models.language import _, current_language

WIDTH = 400


class LoginScreen(QWidget):
    submitted = Signal()
    language_chosen = Signal(str)

    def __init__(self, lab_name: str, notice: str, name: str) -> None:
        super().__init__()
        self.wants_new_password = False
        self.name, self.password = QLineEdit(name), password_field(_("Password"))
        self.name.setAccessibleName(_("User name"))
        self.name.setInputMethodHints(Qt.InputMethodHint.ImhPreferLatin | Qt.InputMethodHint.ImhNoPredictiveText)
        self.new, self.again = password_field(_("New password")), password_field(_("New password again"))
        self.notice, self.problem = label(notice, wraps=True), label(role="refusal", wraps=True)
        self.problem.hide()
        self.enter = button(_("Log in"))
        self.enter.setObjectName("scan")

        card = Card(lab_name)
        card.caption.setVisible(bool(lab_name))
        card.setFixedWidth(WIDTH)
        card.column.setContentsMargins(28, 22, 28, 24)
        card.column.addWidget(label("herbscan", "brand"))
        card.column.addWidget(self.notice)
        self.notice.setVisible(bool(notice))  # only now: with no parent it would open as a window of its own
        card.column.addSpacing(6)
        self._captions = {}
        for field in self.name, self.password, self.new, self.again:
            self._captions[field] = label(field.accessibleName(), "caption")
            card.column.addWidget(self._captions[field])
            card.column.addWidget(field)
        card.column.addWidget(self.problem)
        card.column.addSpacing(8)
        card.column.addWidget(self.enter)
        self._show_fields(self.name, self.password)

        other = next(code for code in LANGUAGE_NAMES if code != current_language())
        self.language = button(LANGUAGE_NAMES[other])
        column = QVBoxLayout(self)
        column.addStretch()
        column.addLayout(row := QHBoxLayout())
        row.addStretch()
        row.addWidget(card)
        row.addStretch()
        column.addWidget(self.language, 0, Qt.AlignmentFlag.AlignHCenter)
        column.addStretch()

        self.language.clicked.connect(lambda: self.language_chosen.emit(other))
        self.name.returnPressed.connect(self.password.setFocus)
        self.new.returnPressed.connect(self.again.setFocus)
        for last in self.password, self.again:
            last.returnPressed.connect(self.enter.click)
        self.enter.clicked.connect(self._submit)

    def take_focus(self) -> None:
        (self.new if self.wants_new_password else self.password if self.name.text() else self.name).setFocus()

    def ask_new_password(self) -> None:
        self.wants_new_password = True
        self.notice.setText(_("Your password is temporary. Choose one that only you know."))
        self.notice.show()
        self._show_fields(self.new, self.again)
        self.refuse("")

    def refuse(self, why: str) -> None:
        self.problem.setText(why)
        self.problem.setVisible(bool(why))
        self.enter.setEnabled(True)
        for field in (self.new, self.again) if self.wants_new_password else (self.password,):
            field.clear()
        self.take_focus()

    def _show_fields(self, *shown: QLineEdit) -> None:
        for field, caption in self._captions.items():
            field.setVisible(field in shown)
            caption.setVisible(field in shown)

    def _submit(self) -> None:
        if self.new.text() != self.again.text():
            self.refuse(_("The two passwords differ. Type them again."))
        elif self.name.text().strip() and self.password.text():  # a stray Enter is no wrong password
            self.enter.setEnabled(False)
            self.submitted.emit()
        else:
            self.take_focus()
