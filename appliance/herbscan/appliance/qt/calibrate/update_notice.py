"""The strip under the header that says when a method needs an update, and offers it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame

from herbscan.appliance.calibrate.update_advice import UpdateAdvice, update_advice
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.qa.hplc.sending import SampleToSend, write_request
from herbscan.appliance.qt.widgets.controls import button, label, show_toast
from herbscan.appliance.qt.widgets.file_dialogs import choose_file
from herbscan.appliance.qt.widgets.layouts import lay_out, row
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.models.answer import Status
from herbscan.models.common.atomic_write import require_writable
from herbscan.models.language import _, listed, sentences

LOOK_EVERY_MS = 300_000


class UpdateNotice(QFrame):
    """Hidden while no method needs an update.

    It looks again after a sample that may change that, when the session has logged something, and now and then for
    what other computers have added.
    """

    update_requested = Signal(object)  # with the `LabProduct`

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._worker = session, session.worker("update_advice")
        self._tasks = BackgroundTasks(self, session, self._worker)
        self._found: list[UpdateAdvice] = []
        self.advice: UpdateAdvice | None = None
        self._is_set_aside = False
        self.text = label(role="banner", wraps=True)
        self.save_sheet, self.update_now = button(_("Save the HPLC sheet…"), "small"), button(_("Update now"), "small")
        self.setObjectName("update_notice")
        lay_out(self, row((self.text, 1), self.save_sheet, self.update_now)).setContentsMargins(0, 0, 12, 0)
        self.save_sheet.clicked.connect(self._ask_for_file)
        self.update_now.clicked.connect(lambda: self.advice and self.update_requested.emit(self.advice.product))
        session.recorded.connect(self._after_sample)
        session.changed.connect(self._enable)
        session.logged.connect(self.refresh)
        self._timer = QTimer(self, interval=LOOK_EVERY_MS)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()
        self.hide()
        self.refresh()

    def refresh(self) -> None:
        self._tasks.read(partial(update_advice, self._session.lab), self._show)

    def set_aside(self, is_set_aside: bool) -> None:
        """Hide the strip while a method is being worked on, where its button would only discard that work."""
        self._is_set_aside = is_set_aside
        self.setVisible(self.advice is not None and not is_set_aside)

    def _after_sample(self, result: Result) -> None:
        def show(found: list[UpdateAdvice]) -> None:
            self._show([*found, *(other for other in self._found if other.product.name != name)])

        name = result.method.product.name
        is_refused = result.answer is not None and result.answer.status == Status.OUT_OF_DOMAIN
        if is_refused or any(advice.product.name == name for advice in self._found):
            self._tasks.run(partial(update_advice, self._session.lab, name), show, self._worker)

    def _show(self, found: list[UpdateAdvice]) -> None:
        self._found, self.advice = found, max(found, key=lambda one: one.is_ready, default=None)
        self.set_aside(self._is_set_aside)
        if advice := self.advice:
            may_update = self._session.may(Right.SUBMIT_METHODS)
            others = listed((other.product.title() for other in found if other is not advice), most=3)
            text = sentences(
                advice.text(),
                _("Tell QA.") * (not may_update),
                _("These need one too: {names}.", names=others) if others else "",
            )
            self.text.setText(f"{_('Update needed').upper()}  ·  {text}")
            self.save_sheet.setVisible(bool(advice.to_send))
            self.update_now.setVisible(advice.is_ready and may_update)

    def _enable(self) -> None:
        for action in self.save_sheet, self.update_now:  # whoever scans stays with the prompts
            action.setEnabled(not self._session.phase.is_measuring)

    def _ask_for_file(self) -> None:
        kinds = _("Tables (*.csv *.xlsx *.xls *.txt *.tsv);;All files (*)")
        choose_file(self, _("Save the HPLC sheet"), kinds, self._save, new="hplc.xlsx")

    def _save(self, path: Path) -> None:
        def write() -> None:
            require_writable(path, inputs=self._session.lab.protected_files)
            write_request(samples, path)

        samples = list(map(SampleToSend, self.advice.to_send)) if self.advice else []
        self._tasks.run(write, lambda _made: show_toast(self, _("Saved {path}", path=path)))
