"""What the five steps share."""

from PySide6.QtWidgets import QWidget

from herbscan.appliance.calibrate.workbench import Workbench
from herbscan.appliance.qt.calibrate.calibrator import Calibrator
from herbscan.appliance.qt.widgets.layouts import Part, fill, lay_out, row


class Step(QWidget):
    def __init__(self, calibrator: Calibrator) -> None:
        super().__init__()
        self._calibrator, self._work, self._session = calibrator, calibrator.work, calibrator.session
        self.body = lay_out(self, row())

    def enter(self) -> None:
        """Starts what the step needs. A HerbscanError is shown."""

    def show_state(self) -> None:
        raise NotImplementedError

    @staticmethod
    def status(work: Workbench) -> str:
        """A few words for the list of steps."""
        raise NotImplementedError

    def add(self, *parts: Part) -> None:
        fill(self.body, *parts)
