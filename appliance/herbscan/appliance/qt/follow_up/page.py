"""The page, which lists its views down the left."""

from datetime import date

from PySide6.QtWidgets import QButtonGroup, QCheckBox, QComboBox, QStackedWidget, QVBoxLayout

from herbscan.appliance.lab.search import USUAL_DAYS, days_ago
from herbscan.appliance.lab.store import is_practice
from herbscan.appliance.qt.follow_up.drift_view import DriftView
from herbscan.appliance.qt.follow_up.hplc_view import HplcView
from herbscan.appliance.qt.follow_up.impact_view import ImpactView
from herbscan.appliance.qt.follow_up.lims_view import LimsView
from herbscan.appliance.qt.follow_up.suppliers_view import SuppliersView
from herbscan.appliance.qt.follow_up.view import Scope, View
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.widgets.theme import ACCENT, BAND, Card, button, label
from herbscan.appliance.qt.work.session import Session
from herbscan.models.language import _

SIDE_WIDTH = 164
STYLE = f"""
QPushButton {{ border: none; border-left: 3px solid transparent; border-radius: 0; text-align: left; padding: 8px; }}
QPushButton:checked {{ border-left-color: {ACCENT}; background: {BAND}; font-weight: bold; }}
"""


class FollowUpPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.hplc, self.drift, self.impact = HplcView(session), DriftView(session), ImpactView(session)
        self.suppliers, self.lims = SuppliersView(session), LimsView(session)
        self._views: dict[str, View] = {
            "HPLC": self.hplc,
            _("Drift"): self.drift,
            _("Failed checks"): self.impact,
            _("Suppliers"): self.suppliers,
            "LIMS": self.lims,
        }
        side, self._stack, self._tabs = Card(""), QStackedWidget(), QButtonGroup(self)
        side.caption.hide()
        side.setFixedWidth(SIDE_WIDTH)
        side.column.setContentsMargins(8, 10, 8, 10)
        for number, (title, view) in enumerate(self._views.items()):
            side.column.addWidget(tab := button(title))
            tab.setCheckable(True)
            tab.setStyleSheet(STYLE)
            self._tabs.addButton(tab, number)
            self._stack.addWidget(view)
        self.period, self.practice = QComboBox(), QCheckBox(_("Practice"))
        self.period.setAccessibleName(_("Period"))
        for title, days in (_("Last 90 days"), USUAL_DAYS), (_("Last year"), 366), (_("All time"), 0):
            self.period.addItem(title, days)
        bench = session.bench
        self.practice.setChecked(bool(bench and is_practice(bench.method_file, bench.identity)))
        side.column.addSpacing(12)
        side.column.addWidget(self.practice)
        side.column.addWidget(self.period)
        side.column.addStretch()
        self.simulated = label(_("Practice: all of this is simulated."), "banner")
        main = QVBoxLayout()
        main.addWidget(self.simulated)
        main.addWidget(self._stack, 1)
        self.body.addWidget(side)
        self.body.addLayout(main, 1)
        self._tabs.button(0).setChecked(True)
        self._tabs.idClicked.connect(self.read_again)
        self.period.currentIndexChanged.connect(self.read_again)
        self.practice.toggled.connect(self.read_again)

    def turn_to(self, view: View) -> None:
        self._tabs.button(self._stack.indexOf(view)).click()

    def read_again(self) -> None:
        view, days = list(self._views.values())[self._tabs.checkedId()], self.period.currentData()
        self._stack.setCurrentWidget(view)
        self.period.setVisible(view.has_period)
        self.simulated.setVisible(self.practice.isChecked())
        view.scope = Scope(self.practice.isChecked(), days_ago(days) if days else date.min)
        view.read()
