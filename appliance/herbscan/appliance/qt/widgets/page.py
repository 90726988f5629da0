"""A page of the window: a narrow column on the left for doing, and the rest for looking."""

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from herbscan.appliance.qt.widgets.leader import Leader
from herbscan.appliance.qt.work.session import Session

GAP = 10
SIDE_WIDTH = 252


class Page(QWidget):
    leader: Leader | None = None

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.body = QHBoxLayout(self)
        self.body.setContentsMargins(GAP, GAP, GAP, GAP)
        self.body.setSpacing(GAP)

    def read_again(self) -> None:
        """Called each time the page is turned to, for what other pages or benches may have changed."""

    def add_side(self, top: QWidget, bottom: QWidget) -> QVBoxLayout:
        side = QVBoxLayout()
        side.addWidget(top)
        side.addStretch()
        side.addWidget(bottom)
        for card in top, bottom:
            card.setFixedWidth(SIDE_WIDTH)
        self.body.addLayout(side)
        return side

    def add_column(self, stretch: int, *parts: tuple[QWidget, int]) -> None:
        column = QVBoxLayout()
        for widget, share in parts:
            column.addWidget(widget, share)
        self.body.addLayout(column, stretch)
