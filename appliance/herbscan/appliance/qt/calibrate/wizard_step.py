"""The base class of the Calibrate page's steps."""

from PySide6.QtWidgets import QWidget

from herbscan.appliance.calibrate.state import CalibrationState
from herbscan.appliance.qt.calibrate.controller import CalibrationController
from herbscan.appliance.qt.widgets.layouts import LayoutItem, fill, lay_out, row
from herbscan.appliance.qt.widgets.tables import Table

MIN_ROWS_IN_VIEW = 7


def fit_height(table: Table) -> None:
    """Make a table no taller than its rows, so that what stands below it follows at once. A few always show."""
    frame, rows = table.header().sizeHint().height() + 2 * table.frameWidth() + 4, table.topLevelItemCount()
    table.setMinimumHeight(frame + min(rows, MIN_ROWS_IN_VIEW) * table.sizeHintForRow(0))
    table.setMaximumHeight(frame + rows * table.sizeHintForRow(0))


class WizardStep(QWidget):
    def __init__(self, controller: CalibrationController) -> None:
        super().__init__()
        self._controller, self._session = controller, controller.session
        self.body = lay_out(self, row())

    @property
    def _state(self) -> CalibrationState:
        return self._controller.state

    def enter(self) -> None:
        """Start what the step needs. A HerbscanError is shown."""

    def show_state(self) -> None:
        raise NotImplementedError

    @staticmethod
    def status(state: CalibrationState) -> str:
        """Sum up the step in a few words, for the list of steps."""
        raise NotImplementedError

    def add(self, *parts: LayoutItem) -> None:
        fill(self.body, *parts)
