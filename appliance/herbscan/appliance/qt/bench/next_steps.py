"""The steps from here to an answer, shown where the answer will be."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from herbscan.appliance.bench.flow import BenchJob, Phase
from herbscan.appliance.qt.bench.sample_panel import TAKE_CONTAINER, SamplePanel
from herbscan.appliance.qt.widgets.controls import button, label, restyle
from herbscan.appliance.qt.widgets.layouts import SPACER, column, lay_out, row
from herbscan.appliance.qt.widgets.theme import ACCENT, BAND, INK, MUTED
from herbscan.appliance.qt.work.delivery import DeliveryModel
from herbscan.appliance.qt.work.session import Session
from herbscan.models.language import N_, _

BADGE_PIXELS = 30
STEPS = (
    (N_("Get the instrument ready"), N_("It is connected, and no check is overdue.")),
    (N_("Name the sample"), N_("Choose the product, then type the sample ID or read its barcode.")),
    (N_("Scan it"), N_("Press Scan or F5, and follow the prompt above that button.")),
    (N_("Read the decision here"), N_("It covers identity, purity, origin and contents, and says what to do next.")),
)
READYING, NAMING, SCANNING = range(3)


class NextSteps(QWidget):
    """Marks the step that is due, and offers a button for it where that is more than typing or Scan."""

    def __init__(self, session: Session, sample: SamplePanel) -> None:
        super().__init__()
        self._session, self._sample = session, sample
        self._target: QPushButton | None = None
        self.current = NAMING
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(18)
        grid.setColumnStretch(1, 1)
        self._rows = [
            (label(str(number + 1)), label(_(title), "strong"), label(_(detail), wraps=True))
            for number, (title, detail) in enumerate(STEPS)
        ]
        for index, (badge, title, detail) in enumerate(self._rows):
            badge.setFixedSize(BADGE_PIXELS, BADGE_PIXELS)
            badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
            detail.setStyleSheet(f"color: {MUTED}")
            grid.addWidget(badge, index, 0, Qt.AlignmentFlag.AlignTop)
            grid.addLayout(texts := column(title, detail), index, 1)
            texts.setSpacing(2)
        self.action = button("", "primary")
        lay_out(self, column(row(self.action, SPACER), grid, SPACER), margin=14, spacing=22)
        self.action.clicked.connect(lambda: self._target and self._target.click())
        for signal in session.changed, session.service(DeliveryModel).changed, sample.sample_id.textChanged:
            signal.connect(self.refresh)

    def showEvent(self, _event: object) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        session, sample, blocked = self._session, self._sample, self._session.blocked
        is_scanning = session.job == BenchJob.SAMPLE
        is_ready = is_scanning or (session.phase != Phase.OFFLINE and not blocked)
        is_named = is_scanning or bool(sample.sample_id.text().strip())
        self.current = READYING if not is_ready else SCANNING if is_named else NAMING
        self._rows[READYING][2].setText(_(STEPS[READYING][1]) if is_ready else sample.scan_controls.prompt.text())
        has_delivery = session.service(DeliveryModel).lot is not None
        self._rows[NAMING][2].setText(_(TAKE_CONTAINER if has_delivery else STEPS[NAMING][1]))
        for index, (badge, title, _detail) in enumerate(self._rows):
            is_current = index == self.current
            colours = f"background: {ACCENT}; color: white" if is_current else f"background: {BAND}; color: {MUTED}"
            badge.setText("✓" if index < self.current else str(index + 1))
            restyle(badge, f"{colours}; border-radius: {BADGE_PIXELS // 2}px; font-weight: bold")
            restyle(title, f"color: {INK if is_current else MUTED}")
        self._target = self._offered()
        self.action.setVisible(self._target is not None)
        self.action.setText(self._target.text() if self._target else "")

    def _offered(self) -> QPushButton | None:
        """Return the page's button that does what is due."""
        details = self._sample.details
        if self.current == READYING:
            offered = self._sample.scan_controls.scan  # which connects, or leads to the check that is due
        elif self.current == NAMING and details.offers_practice:
            offered = details.practise
        else:
            return None
        return offered if offered.isEnabled() else None
