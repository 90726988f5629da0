"""The control chart of NIR against HPLC."""

from functools import partial

import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QWidget

from herbscan.appliance.bench import drift
from herbscan.appliance.bench.drift import DriftChart
from herbscan.appliance.qt.follow_up.view import FollowUpView
from herbscan.appliance.qt.widgets.controls import button, combo_box
from herbscan.appliance.qt.widgets.dialogs import NoteDialog
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, column, lay_out, row
from herbscan.appliance.qt.widgets.plots import (
    CONTROL_LINES,
    MIN_CHART_POINTS,
    control_spot,
    legend,
    plain_plot,
    set_axis_labels,
)
from herbscan.appliance.qt.widgets.tables import Banner, Table
from herbscan.appliance.qt.widgets.theme import ACCENT, BAD, CAUTION, MUTED
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.outcome import Outcome
from herbscan.models.language import N_, _

EDGE_IN_ACTION_LINES = 2  # a gross miss is drawn at the edge, so that it does not flatten the rest
MARKS = {"drifted": Outcome.FAIL, "biased": Outcome.CONFIRM, "in_control": Outcome.PASS, "too_few": Outcome.MEASURED}
LEGEND = {N_("● Drawn at random"): ACCENT, N_("○ Sent for a reason"): ACCENT, **CONTROL_LINES}


class DriftView(FollowUpView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._charts: list[DriftChart] = []
        self.banner, self._plot, self.resolve = Banner(), plain_plot(), button(_("Record the cause…"), "urgent")
        self.subject, self.content = combo_box(_("Method")), combo_box(_("Content on the chart"))
        self.table = Table.fitted(drift.point_header(), _("Drift"), (6,))
        for box in self.subject, self.content:
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.setMinimumWidth(80)
        self._plot.setMinimumHeight(120)
        self.setMinimumHeight(490)  # with room for a banner whose text wraps
        set_axis_labels(self._plot, "", _("NIR − HPLC, SDs"))
        top = row(self.subject, self.content, SPACER, self.resolve)
        self._chart_area = QWidget()
        lay_out(self._chart_area, column(top, (self._plot, 3), row(SPACER, legend(LEGEND)), (self.table, 2)), spacing=6)
        self.add(Card("", self.banner, (self._chart_area, 1), SPACER))
        self.subject.activated.connect(self._show_chart)
        self.content.activated.connect(self._draw)
        self.resolve.clicked.connect(self._ask_cause)
        self._show([])

    @property
    def chart(self) -> DriftChart | None:
        return self._charts[self.subject.currentIndex()] if self._charts else None

    def read(self) -> None:
        self._tasks.read(partial(drift.recent_charts, self._lab, simulated=self.scope.simulated), self._show)

    def _show(self, charts: list[DriftChart]) -> None:
        self._charts = sorted(charts, key=lambda chart: not chart.needs_cause)
        self.subject.clear()
        self.subject.addItems([f"{'! ' * chart.needs_cause}{chart.title}" for chart in self._charts])
        self._chart_area.setVisible(bool(charts))
        self._show_chart()

    def _show_chart(self) -> None:
        chart = self.chart
        if chart:
            self.banner.show_outcome(MARKS[chart.state], chart.headline, chart.explanation())
        else:
            self.banner.show_outcome(
                None, _("No HPLC values yet"), _("Each imported value adds a point to this chart.")
            )
        self.resolve.setVisible(bool(chart and chart.needs_cause))
        self.content.clear()
        for track in chart.tracks if chart else ():
            self.content.addItem(f"{track.name} ({track.unit})" if track.unit else track.name)
        self.content.setVisible(self.content.count() > 0)
        self._draw()

    def _draw(self) -> None:
        chart, plot = self.chart, self._plot
        points = chart.tracks[self.content.currentIndex()].points if chart and chart.tracks else []
        limits = chart.limits if chart else self._session.limits
        edge = EDGE_IN_ACTION_LINES * limits.action_sd
        levels = [max(-edge, min(point.sds, edge)) for point in points]
        plot.clear()
        plot.addLine(y=0, pen=MUTED)
        for side in -1, 1:
            plot.addLine(y=side * limits.warning_sd, pen=pyqtgraph.mkPen(CAUTION, style=Qt.PenStyle.DashLine))
            plot.addLine(y=side * limits.action_sd, pen=BAD)
        spots = [
            control_spot(position, point.signal, is_hollow=not point.is_drawn)
            for point, position in zip(points, enumerate(levels, 1), strict=True)
        ]
        plot.addItem(pyqtgraph.ScatterPlotItem(spots))
        reach = max([limits.action_sd, *map(abs, levels)]) + 0.6
        plot.setRange(xRange=(0.5, max(len(points), MIN_CHART_POINTS) + 0.5), yRange=(-reach, reach), padding=0.01)
        days = [(number, f"{point.at:%m-%d}") for number, point in enumerate(points, 1)]
        plot.getAxis("bottom").setTicks([days[:: 1 + len(days) // 10]])
        plot.getAxis("left").setTicks(
            [[(sd, f"{sd:+g}" if sd else "0") for sd in (-limits.action_sd, 0, limits.action_sd)]]
        )
        self.table.show_rows([point.cells() for point in reversed(points)])

    def _ask_cause(self) -> None:
        if chart := self.chart:
            question = _("What was found, and what was done? The points stay on the chart, and its rules start afresh.")
            store = partial(drift.record_cause, self._lab, chart)
            NoteDialog(self.window(), self._session, _("Record the cause"), question, store).accepted.connect(
                self.on_changed
            )
