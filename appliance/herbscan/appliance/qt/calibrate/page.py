"""The Calibrate page: from scans and an HPLC sheet to a method that waits for approval."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QPushButton, QStackedWidget, QWidget

from herbscan.appliance.lab.products import LabProduct
from herbscan.appliance.qt.calibrate.controller import (
    EXPLORE,
    FOREIGN,
    SCANS,
    SUBMIT,
    TARGETS,
    TRAIN,
    CalibrationController,
    CalibrationTask,
)
from herbscan.appliance.qt.calibrate.explore_step import ExploreStep
from herbscan.appliance.qt.calibrate.foreign_step import ForeignStep
from herbscan.appliance.qt.calibrate.scans_step import ScansStep
from herbscan.appliance.qt.calibrate.start_view import StartView
from herbscan.appliance.qt.calibrate.submit_step import SubmitStep
from herbscan.appliance.qt.calibrate.targets_step import TargetsStep
from herbscan.appliance.qt.calibrate.train_step import TrainStep
from herbscan.appliance.qt.calibrate.wizard_step import WizardStep
from herbscan.appliance.qt.widgets.controls import ElidedLabel, LongNotice, Notice, button, label
from herbscan.appliance.qt.widgets.dialogs import Dialog
from herbscan.appliance.qt.widgets.layouts import Card, column, lay_out
from herbscan.appliance.qt.widgets.page import Page, side_column
from herbscan.appliance.qt.work.session import Session
from herbscan.models.language import N_, _

STEPS: dict[type[WizardStep], str] = {
    ScansStep: N_("Scans and HPLC values"),
    TargetsStep: N_("Contents and limits"),
    ExploreStep: N_("Look at the samples"),
    ForeignStep: N_("Foreign materials"),
    TrainStep: N_("Train and validate"),
    SubmitStep: N_("Compare and submit"),
}

LONG_TASKS = CalibrationTask.EXPLORE, CalibrationTask.TRAIN, CalibrationTask.REPORT, CalibrationTask.VALIDATE

StepT = TypeVar("StepT", bound=WizardStep)


class StepButton(QPushButton):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setObjectName("side_tab")
        self.setFixedHeight(50)
        self.status = ElidedLabel("note")
        lay_out(self, column(label(title), self.status), spacing=0).setContentsMargins(12, 5, 4, 5)


class CalibratePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.controller = controller = CalibrationController.of(session)
        self._stack, self.problem = QStackedWidget(), LongNotice(_("What went wrong"), 52, "problem")
        self.step_buttons = [StepButton(f"{number}  {_(title)}") for number, title in enumerate(STEPS.values(), 1)]
        self.doing, self.progress = Notice("fact"), QProgressBar(textVisible=False)
        self.next, self.cancel = button("", "scan"), button(_("Cancel"), "urgent")

        self.start_view, self.product, self.leave = StartView(controller), ElidedLabel("strong"), button("")
        self._stack.addWidget(self.start_view)

        self._steps = steps = Card(" ", self.product, *self.step_buttons)
        steps.column.setSpacing(2)
        for number, chooser in enumerate(self.step_buttons):
            chooser.clicked.connect(partial(self._press_step, number))
        action = Card("", self.doing, self.progress, self.cancel, self.next, self.leave)
        self._side = QWidget()
        lay_out(self._side, side_column(steps, action))
        self.add(self._side, (column(self.problem, (self._stack, 1)), 1))

        self.next.clicked.connect(self._go_on)
        self.leave.clicked.connect(lambda: self._instead_of_work(controller.discard))
        self.cancel.clicked.connect(controller.cancel)
        controller.changed.connect(self._show)
        controller.progressed.connect(self._show_tasks)
        self._show()

    def step(self, kind: type[StepT]) -> StepT:
        """Return a step's widget, building it on first use: all at once would stall the window."""
        if (widget := self._stack.findChild(kind)) is None:
            self._stack.addWidget(widget := kind(self.controller))
        return widget

    def refresh(self) -> None:
        if not self.controller.is_training:
            self.controller.read_lab()

    def update_product(self, product: LabProduct) -> None:
        """Train an update of a product's method at once, on the lab's results that have HPLC values."""
        self._instead_of_work(partial(self.controller.start_update, product, trains_at_once=True))

    def _instead_of_work(self, action: Callable[[], object]) -> None:
        """Run `action`, after asking if that would lose unsubmitted work."""
        if not self.controller.state.has_unsubmitted_work:
            action()
            return
        dialog = Dialog(self, self._session, _("Discard"), _("Discard"))
        dialog.accepted.connect(action)
        dialog.ask(_("Discard the work on {product}? It has not been submitted.", product=self.product.text()))

    def go_to(self, number: int) -> None:
        """Open a step, or step 2 if a mistake in the contents or limits has to be mended first."""
        controller = self.controller
        controller.problem, controller.step = "", number
        if number > TARGETS and not controller.attempt(controller.state.request):
            controller.step = TARGETS
        else:
            controller.attempt(self.step(list(STEPS)[number]).enter)
        self._show()

    def _press_step(self, number: int, *_checked: object) -> None:
        self.go_to(number)

    def _go_on(self) -> None:
        controller = self.controller
        if controller.step == SUBMIT:
            step = self.step(SubmitStep)
            (step.ask_to_validate if controller.state.submitted else step.ask_to_submit)()
        elif controller.step == TRAIN and controller.state.draft is None:
            self.step(TrainStep).enter()
            controller.attempt(controller.train)
        else:
            has_new_scans = bool(controller.state.data and controller.state.data.rows)
            self.go_to(FOREIGN if controller.step == TARGETS and not has_new_scans else controller.step + 1)

    def _is_open(self, number: int) -> bool:
        controller, state = self.controller, self.controller.state
        if controller.is_training:
            return number == TRAIN
        if number == SCANS:
            return True
        if number == EXPLORE:
            return bool(state.data and state.data.rows)
        return state.data is not None and (number < SUBMIT or state.draft is not None)

    def _show(self) -> None:
        controller, state = self.controller, self.controller.state
        self.problem.show_lines(controller.problem)
        self._side.setVisible(state.is_started)
        if not state.is_started:
            self.start_view.show_state()
            self._stack.setCurrentWidget(self.start_view)
            return
        self._steps.caption.setText(_("UPDATE A METHOD") if state.base else _("NEW PRODUCT"))
        self.product.setText(state.editor.base.title())
        self.leave.setText(_("Discard…") if state.has_unsubmitted_work else _("Choose another product"))
        self.leave.setVisible(not controller.is_training)
        while not (self._is_open(controller.step) or controller.step == SCANS):
            controller.step -= 1
        current = controller.step
        for number, (kind, chooser) in enumerate(zip(STEPS, self.step_buttons, strict=True)):
            chooser.setChecked(number == current)
            chooser.setEnabled(self._is_open(number))
            chooser.status.setText(kind.status(state))
        shown = self.step(list(STEPS)[current])
        shown.show_state()
        self._stack.setCurrentWidget(shown)
        if current == SUBMIT:
            title, is_ready = _("Validate…") if state.submitted else _("Submit…"), not controller.tasks
        elif current == TRAIN and state.draft is None:
            title, is_ready = (
                _("Train"),
                not controller.tasks.keys() & {CalibrationTask.TRAIN, CalibrationTask.READ_FOREIGN},
            )
        else:
            title, is_ready = _("Next step"), state.data is not None
        self.next.setText(title)
        self.next.setEnabled(is_ready)
        self._show_tasks()

    def _show_tasks(self) -> None:
        controller = self.controller
        task = CalibrationTask.TRAIN if controller.is_training else next(iter(controller.tasks), None)
        percent = round(100 * controller.done_share) if task == CalibrationTask.TRAIN else 0
        self.doing.setText("" if task is None else f"{_(task.value)} {percent} %" if percent else _(task.value))
        self.progress.setRange(0, 100 if percent else 0)
        self.progress.setValue(percent)
        self.progress.setVisible(task is not None)
        self.cancel.setVisible(task in LONG_TASKS)
