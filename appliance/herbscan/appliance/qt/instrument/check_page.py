"""The page for the daily check sample and its control chart."""

from collections.abc import Callable, Sequence
from functools import partial

import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox

from herbscan.appliance.bench.check_sample import run_check
from herbscan.appliance.bench.control_chart import ControlChart
from herbscan.appliance.bench.flow import BenchJob, Phase
from herbscan.appliance.bench.gates import Gates
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.qt.instrument.instrument_picker import InstrumentPicker
from herbscan.appliance.qt.widgets.controls import button, caption, combo_box, label
from herbscan.appliance.qt.widgets.dialogs import NoteDialog
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, column, row
from herbscan.appliance.qt.widgets.page import Page, side_column
from herbscan.appliance.qt.widgets.plots import (
    CONTROL_LINES,
    MIN_CHART_POINTS,
    control_spot,
    legend,
    plain_plot,
    set_axis_labels,
)
from herbscan.appliance.qt.widgets.scan_controls import ScanControls
from herbscan.appliance.qt.widgets.tables import STRETCH, Banner, Table
from herbscan.appliance.qt.widgets.theme import ACCENT, BAD, CAUTION, MUTED
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.checks import Check, charted_name
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.gate_findings import GateState, first_with_state
from herbscan.appliance.records.outcome import Outcome
from herbscan.models.language import N_, _, sentences
from herbscan.models.product import Content

SHOWN_CHECKS = 60
MARKS = {"in_control": Outcome.PASS, "warning": Outcome.CONFIRM, "alarm": Outcome.FAIL}
LEGEND = {N_("○ In the baseline"): ACCENT, **CONTROL_LINES}


class CheckPage(Page):
    scan_controls: ScanControls

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._checks: Sequence[Check] = ()
        self._contents: Sequence[Content] = ()  # of the charted method, which may be another product's
        self.scan_controls = ScanControls(
            session, BenchJob.CHECK, _("Check"), _("Scan the sealed check sample once a day. It serves all products.")
        )
        self.resolve, self.new_baseline = button(_("Record the cause…"), "urgent"), button(_("New baseline…"))
        self._baseline = label(role="note", wraps=True)
        self.instrument = InstrumentPicker(session)
        self._may_override = session.may(Right.OVERRIDE_GATES)
        self.banner, self.content, self._plot = Banner(), combo_box(_("Content on the chart")), plain_plot()
        self.content.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        widths = {
            _("No."): 48,
            _("Time"): 140,
            _("Value"): 80,
            _("SDs"): 80,
            _("Lines"): 100,
            _("State"): 120,
            "": STRETCH,
        }
        self.table = Table(widths, _("Checks, newest first"))
        controls = Card(_("CHECK SAMPLE"), self.instrument, self.scan_controls, self.resolve)
        top = row(caption(_("CONTROL CHART"), "caption"), self.content, SPACER, legend(LEGEND))
        chart, history = Card("", self.banner, top, (self._plot, 1)), Card(_("CHECKS"), self.table)
        history.setMinimumHeight(190)
        self.add(side_column(controls, Card(_("BASELINE"), self._baseline, self.new_baseline)))
        self.add((column((chart, 5), (history, 2)), 1))

        self.scan_controls.started.connect(lambda: session.start_on_station(BenchJob.CHECK, run_check))
        self.resolve.clicked.connect(self._ask_cause)
        self.new_baseline.clicked.connect(self._ask_baseline)
        self.content.activated.connect(self._draw)
        session.logged.connect(self._read)
        session.changed.connect(self._show_phase)
        self._show_chart(None)
        self._show_phase()

    def showEvent(self, _event: QShowEvent) -> None:
        self._read()

    def _read(self) -> None:
        def read() -> tuple[ControlChart | None, Sequence[Content]]:
            if not station:
                return None, ()
            return station.gates.chart(), station.gates.charted_method(self._lab).method.product.contents

        def show(found: tuple[ControlChart | None, Sequence[Content]]) -> None:
            chart, self._contents = found
            self._show_chart(chart)

        station = self._session.station
        if self.isVisible():
            self._tasks.read(read, show)

    def _show_phase(self) -> None:
        for action in self.resolve, self.new_baseline:
            action.setEnabled(self._may_override and self._session.phase == Phase.READY)
            action.setToolTip("" if self._may_override else _("Only QA can do this."))

    def _ask_cause(self) -> None:
        question = _(
            "What caused the alarm, and what was done? The alarm stays on record, and a new check has to pass."
        )
        self._ask(_("Record the cause"), question, Gates.resolve_alarm)

    def _ask_baseline(self) -> None:
        question = _("Why does the chart start again, as for a new check sample? Earlier checks stay on record.")
        self._ask(_("New baseline"), question, Gates.start_baseline)

    def _ask(self, action: str, question: str, write: Callable[[Gates, str], None]) -> None:
        if station := self._session.station:
            dialog = NoteDialog(self, self._session, action, question, partial(write, station.gates))
            dialog.accepted.connect(self._session.notify_logged)

    def _show_chart(self, chart: ControlChart | None) -> None:
        self._checks = chart.checks if chart else ()
        limits, chosen = self._session.limits, self.content.currentData()
        self.resolve.setVisible(bool(chart and chart.open_alarm))
        if chart and chart.is_frozen(limits):
            frozen = _(
                "Frozen on {day}, from {count} checks.", day=chart.baseline[-1].at.date(), count=len(chart.baseline)
            )
            rules = chart.rules(limits)
            lines = _(
                "For that many, the lines lie at {warning:.1f} and {action:.1f} SD, and a run is {run} checks.",
                warning=rules.warning_sd,
                action=rules.action_sd,
                run=rules.run_checks,
            )
            self._baseline.setText(sentences(frozen, lines))
        else:
            done = len(chart.baseline) if chart else 0
            self._baseline.setText(
                _(
                    "{done} of {needed} checks, one a day. Until it is complete, the lines come from the "
                    "method's own error.",
                    done=done,
                    needed=limits.baseline_checks,
                )
            )
        self.content.clear()
        for name in self._checks[-1].points if self._checks else ():
            self.content.addItem(charted_name(name), name)
        self.content.setCurrentIndex(max(self.content.findData(chosen), 0))
        self.content.setVisible(self.content.count() > 1)
        self._show_state(chart)
        self._draw()

    def _show_state(self, chart: ControlChart | None) -> None:
        blocked = first_with_state(GateState.BLOCKED, self._session.station_findings)
        if chart and (alarm := chart.open_alarm):
            explanation = sentences(_check_text(alarm), _("Tell QA, who records the cause."))
            self.banner.show_outcome(Outcome.FAIL, alarm.state_text, explanation)
        elif not chart or not chart.checks:
            explanation = _("Seal one stable powder in a cup, and scan that same cup each day before the samples.")
            self.banner.show_outcome(None, _("No checks yet"), explanation)
        elif chart.checks[-1].alarms and chart.resolved:
            self.banner.show_outcome(
                None, _("Check again"), _("Cause of the alarm: {note}", note=chart.resolved.details["note"])
            )
        elif blocked and blocked.code == "check_due":
            self.banner.show_outcome(
                None, _("Check due"), _("The last was at {time}.", time=minute_text(chart.checks[-1].at))
            )
        else:
            last = chart.checks[-1]
            self.banner.show_outcome(MARKS[last.state], last.state_text, _check_text(last))

    def _with_unit(self, name: str) -> str:
        unit = next((content.unit for content in self._contents if content.name == name), "")
        return f"{name} ({unit})" if unit else charted_name(name)

    def _draw(self) -> None:
        name, plot = self.content.currentData() or "", self._plot
        shown = list(enumerate(self._checks, 1))[-SHOWN_CHECKS:]
        plot.clear()
        set_axis_labels(plot, _("Check number"), self._with_unit(name))
        numbers, points = [number for number, __ in shown], [check.points[name] for __, check in shown]
        if points:
            edges = [edge for number in numbers for edge in (number - 0.5, number + 0.5)]
            edges[-1] = max(edges[-1], numbers[0] + MIN_CHART_POINTS)
            # The baseline is drawn inside the lines that came of it; its wide provisional ones would dwarf those.
            first_frozen = next((point for point in points if point.frozen), None)
            line_points = [point if point.frozen else first_frozen or point for point in points]
            lines = [(MUTED, Qt.PenStyle.SolidLine, [0.0] * len(points))]
            for sign in -1, 1:
                lines.append((CAUTION, Qt.PenStyle.DashLine, [sign * point.warning_sd for point in line_points]))
                lines.append((BAD, Qt.PenStyle.SolidLine, [sign * point.action_sd for point in line_points]))
            for colour, style, sds in lines:
                levels = [
                    point.centre + sd * point.sd for point, sd in zip(line_points, sds, strict=True) for __ in range(2)
                ]
                plot.plot(edges, levels, pen=pyqtgraph.mkPen(colour, style=style), connect="pairs")
            plot.plot(numbers, [point.value for point in points], pen=ACCENT, antialias=True)
            spots = [
                control_spot((number, point.value), point.signal, is_hollow=check.in_baseline)
                for (number, check), point in zip(shown, points, strict=True)
            ]
            plot.addItem(pyqtgraph.ScatterPlotItem(spots))
        step = 1 + len(numbers) // 30
        plot.getAxis("bottom").setTicks([[(number, str(number)) for number in numbers[::step]]])
        plot.getAxis("left").setTicks(None if points else [[]])
        rows = [
            (
                str(number),
                minute_text(check.at),
                f"{point.value:.4g}",
                f"{point.sds:+z.1f}",
                _("frozen") if point.frozen else _("provisional"),
                check.state_text,
                check.signals_text(),
            )
            for (number, check), point in zip(shown, points, strict=True)
        ]
        self.table.show_rows(rows[::-1], [MARKS[check.state] for __, check in reversed(shown)], marked_column=5)


def _check_text(check: Check) -> str:
    if signals := check.signals_text():
        return _("{time}, {signals}.", time=minute_text(check.at), signals=signals)
    return _("{time}, inside the warning lines.", time=minute_text(check.at))
