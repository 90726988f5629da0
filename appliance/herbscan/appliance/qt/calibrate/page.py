"""From scans and an HPLC sheet to a method that waits for approval, in five steps."""

from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QPushButton, QStackedWidget

from herbscan.appliance.qt.calibrate.calibrator import Calibrator, Task
from herbscan.appliance.qt.calibrate.look_step import LookStep
from herbscan.appliance.qt.calibrate.scans_step import ScansStep
from herbscan.appliance.qt.calibrate.step import Step
from herbscan.appliance.qt.calibrate.submit_step import SubmitStep
from herbscan.appliance.qt.calibrate.targets_step import TargetsStep
from herbscan.appliance.qt.calibrate.train_step import TrainStep
from herbscan.appliance.qt.widgets.controls import LongNotice, NameLabel, Notice, button, label
from herbscan.appliance.qt.widgets.layouts import Card, column, lay_out
from herbscan.appliance.qt.widgets.page import Page, side
from herbscan.appliance.qt.work.session import Session
from herbscan.models.language import N_, _

SCANS, TARGETS, LOOK, TRAIN, SUBMIT = range(5)
STEPS: dict[type[Step], str] = {
    ScansStep: N_("Scans and HPLC values"),
    TargetsStep: N_("Contents and limits"),
    LookStep: N_("Look at the samples"),
    TrainStep: N_("Train and validate"),
    SubmitStep: N_("Compare and submit"),
}

Kind = TypeVar("Kind", bound=Step)


class StepButton(QPushButton):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setObjectName("side_tab")
        self.setFixedHeight(54)
        self.status = NameLabel("note")
        lay_out(self, column(label(title), self.status), spacing=0).setContentsMargins(12, 7, 4, 7)


class CalibratePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.calibrator = calibrator = Calibrator.of(session)
        self._stack, self.problem = QStackedWidget(), LongNotice(_("What went wrong"), 52, "problem")
        self.step_buttons = [StepButton(f"{number}  {_(title)}") for number, title in enumerate(STEPS.values(), 1)]
        self.doing, self.progress = Notice("fact"), QProgressBar(textVisible=False)
        self.next, self.cancel = button("", "scan"), button(_("Cancel"), "urgent")

        steps = Card(_("BUILD A METHOD"), *self.step_buttons)
        steps.column.setSpacing(2)
        for number, chooser in enumerate(self.step_buttons):
            chooser.clicked.connect(partial(self._press_step, number))
        action = Card("", self.doing, self.progress, self.cancel, self.next)
        self.add(side(steps, action), (column(self.problem, (self._stack, 1)), 1))

        self.next.clicked.connect(self._go_on)
        self.cancel.clicked.connect(calibrator.cancel)
        calibrator.changed.connect(self._show)
        calibrator.progressed.connect(self._show_tasks)
        self._show()

    def step(self, kind: type[Kind]) -> Kind:
        """Each is made when it is first wanted: all five at once would stall the window."""
        if (made := self._stack.findChild(kind)) is None:
            self._stack.addWidget(made := kind(self.calibrator))
        return made

    def read_again(self) -> None:
        if not self.calibrator.is_training:
            self.calibrator.read_lab()

    def go_to(self, number: int) -> None:
        """A mistake in the contents or limits is shown where it can be mended."""
        calibrator = self.calibrator
        calibrator.problem, calibrator.step = "", number
        if number > TARGETS and not calibrator.attempt(calibrator.work.request):
            calibrator.step = TARGETS
        else:
            calibrator.attempt(self.step(list(STEPS)[number]).enter)
        self._show()

    def _press_step(self, number: int, *_checked: object) -> None:
        self.go_to(number)

    def _go_on(self) -> None:
        calibrator = self.calibrator
        if calibrator.step == SUBMIT:
            self.step(SubmitStep).ask_to_submit()
        elif calibrator.step == TRAIN and calibrator.work.draft is None:
            self.step(TrainStep).enter()
            calibrator.attempt(calibrator.train)
        else:
            self.go_to(calibrator.step + 1)

    def _is_open(self, number: int) -> bool:
        calibrator, work = self.calibrator, self.calibrator.work
        if calibrator.is_training:
            return number == TRAIN
        if number == SCANS:
            return True
        has_product = number == TARGETS or Task.START not in calibrator.tasks
        return work.material is not None and has_product and (number < SUBMIT or work.draft is not None)

    def _show(self) -> None:
        calibrator, work = self.calibrator, self.calibrator.work
        while not (self._is_open(calibrator.step) or calibrator.step == SCANS):
            calibrator.step -= 1
        now = calibrator.step
        for number, (kind, chooser) in enumerate(zip(STEPS, self.step_buttons, strict=True)):
            chooser.setChecked(number == now)
            chooser.setEnabled(self._is_open(number))
            chooser.status.setText(kind.status(work))
        shown = self.step(list(STEPS)[now])
        shown.show_state()
        self._stack.setCurrentWidget(shown)
        self.problem.show_lines(calibrator.problem)
        if now == SUBMIT:
            title, is_ready = _("Submit…"), work.submitted is None and not calibrator.tasks
        elif now == TRAIN and work.draft is None:
            title, is_ready = _("Train"), not calibrator.is_training
        else:
            title, is_ready = _("Next step"), self._is_open(now + 1)
        self.next.setText(title)
        self.next.setEnabled(is_ready)
        self._show_tasks()

    def _show_tasks(self) -> None:
        calibrator = self.calibrator
        task = Task.TRAIN if calibrator.is_training else next(iter(calibrator.tasks), None)
        percent = round(100 * calibrator.done_share) if task == Task.TRAIN else 0
        self.doing.setText("" if task is None else f"{_(task.value)} {percent} %" if percent else _(task.value))
        self.progress.setRange(0, 100 if percent else 0)
        self.progress.setValue(percent)
        self.progress.setVisible(task is not None)
        self.cancel.setVisible(task in (Task.LOOK, Task.TRAIN, Task.REPORT))
