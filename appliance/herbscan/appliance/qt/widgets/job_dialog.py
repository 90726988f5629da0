"""A form whose answer the lab may refuse."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from herbscan.appliance.qt.widgets.dialogs import Dialog, password_field
from herbscan.appliance.qt.widgets.theme import label
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.typed import MAX_TEXT_CHARACTERS
from herbscan.models.command import fault_text
from herbscan.models.errors import HerbscanError
from herbscan.models.language import _


class JobDialog(Dialog):
    """It stays open with the reason if the lab refuses, so that nothing has to be typed twice."""

    def __init__(self, parent: QWidget, session: Session, title: str) -> None:
        super().__init__(parent, title)
        self._session = session
        self.problem = label(role="refusal", wraps=True)
        self.problem.hide()
        self._fields = QWidget()
        self.form = QFormLayout(self._fields)
        self.form.setContentsMargins(0, 0, 0, 0)

    def job(self) -> Callable[[], object]:
        """Reads the form. What it returns is called off the window's thread."""
        raise NotImplementedError

    def accept(self) -> None:
        try:
            job = self.job()
        except HerbscanError as error:
            self._refuse(error)
        else:
            self.buttons.setEnabled(False)
            self._session.desk.run(job, self._finish, self._refuse)

    def reject(self) -> None:
        if self.buttons.isEnabled():  # else the lab's answer is on its way here
            super().reject()

    def _ask(self, question: str) -> None:
        self.ask(question, self._fields, self.problem)

    def _finish(self, _made: object) -> None:
        super().accept()
        self._session.changed.emit()

    def _refuse(self, error: Exception) -> None:
        self.buttons.setEnabled(True)
        self.problem.setText(fault_text(error))
        self.problem.show()


class NoteDialog(JobDialog):
    """Asks for a line of text and, if the step is signed, for the password. `keep` is given both."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        action: str,
        question: str,
        keep: Callable[[str, str], object],
        *,
        caption: str = "",
        is_signed: bool = False,
    ) -> None:
        super().__init__(parent, session, action)
        self._keep = keep
        self.note, self.password = QLineEdit(maxLength=MAX_TEXT_CHARACTERS), password_field(_("Password"))
        self.form.addRow(caption or _("Reason"), self.note)
        if is_signed and (user := session.lab.access.user):
            self.form.addRow(_("Signed by"), label(f"{user.full_name} ({user.name})"))
            self.form.addRow(_("Password"), self.password)
        self.save.setText(action)
        self._ask(question)
        (self.password if is_signed and caption else self.note).setFocus()

    def job(self) -> Callable[[], object]:
        note, password = self.note.text(), self.password.text()
        if self.password.isVisible() and not password:  # a stray Enter must not count towards a lockout
            raise HerbscanError(_("Type your password to sign."))
        self.password.clear()
        return lambda: self._keep(note, password)
