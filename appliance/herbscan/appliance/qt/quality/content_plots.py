"""Draws a content against its limit: across a lot's containers, or over time."""

from collections.abc import Sequence
from datetime import date
from itertools import cycle

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt

from herbscan.appliance.lab.lot_status import ContentSpread
from herbscan.appliance.qa.lot_overview import ContainerLine
from herbscan.appliance.qa.trends import Trend
from herbscan.appliance.qt.widgets.plots import set_axis_labels
from herbscan.appliance.qt.widgets.theme import BAD, MUTED, OUTCOME_COLOURS, PAPER, SCAN_COLOURS
from herbscan.appliance.records import clock
from herbscan.appliance.results.summary import content_title
from herbscan.models.language import _
from herbscan.models.product import Limit

MAX_TICKS = 20
DATE_TICKS = 6
MAX_POINTS = 4000  # of one supplier; beyond that, only each day's lowest and highest are drawn
SUPPLIER_COLOURS = (*(colour for colour in SCAN_COLOURS if colour != BAD), "#0f8b8d", "#b5548c")
SUPPLIER_SYMBOLS = {"o": "●", "s": "■", "t1": "▲", "d": "◆", "t": "▼"}


def draw_limit(plot: pyqtgraph.PlotWidget, limit: Limit | None, values: Sequence[float]) -> None:
    """Draw a limit's bounds, and fit the vertical axis to them and to the values."""
    bounds = [bound for bound in (limit.low, limit.high) if bound is not None] if limit else []
    for bound in bounds:
        words = {"label": _("Limit"), "labelOpts": {"position": 1, "color": BAD, "anchors": [(1, 1), (1, 1)]}}
        plot.addLine(y=bound, pen=pyqtgraph.mkPen(BAD, width=1.5), **words)
    if shown := [*values, *bounds]:
        plot.setYRange(min(shown), max(shown), padding=0.16)


def draw_containers(plot: pyqtgraph.PlotWidget, spread: ContentSpread, lines: Sequence[ContainerLine]) -> None:
    """Draw each container's value with its 95 % interval, the mean, and a ring round the odd one out."""
    plot.clear()
    name, spots, reach = spread.content.name, [], []
    for number, line in enumerate(lines, 1):
        result, colour = line.result, OUTCOME_COLOURS[line.outcome]
        if (value := result.value_of(name)) is None or not line.outcome.is_valid:
            continue
        is_measured = bool(result.assay and name in result.assay.contents)
        ends = [value, value] if is_measured or not result.answer else result.answer.contents[name][1:]
        reach.append([number, *ends])
        if result is spread.odd:
            spots.append({"pos": (number, value), "size": 19, "pen": colour, "brush": PAPER})
        spots.append(
            {"pos": (number, value), "size": 9, "symbol": "s" if is_measured else "o", "pen": colour, "brush": colour}
        )
    numbers, ends_in_pairs = np.repeat([one[0] for one in reach], 2), [end for one in reach for end in one[1:]]
    plot.addLine(y=spread.mean, pen=pyqtgraph.mkPen(MUTED, style=Qt.PenStyle.DashLine))
    plot.addItem(pyqtgraph.PlotCurveItem(numbers, np.array(ends_in_pairs), connect="pairs", pen=MUTED))
    plot.addItem(pyqtgraph.ScatterPlotItem(spots))
    draw_limit(plot, spread.limit, ends_in_pairs)
    plot.setXRange(0.4, len(lines) + 0.6, padding=0.02)
    ticks = range(1, len(lines) + 1, 1 + (len(lines) - 1) // MAX_TICKS)
    plot.getAxis("bottom").setTicks([[(number, str(number)) for number in ticks]])
    set_axis_labels(plot, "", content_title(spread.content))


def supplier_styles(trend: Trend) -> dict[str, tuple[str, str]]:
    """Give each supplier a colour and a symbol."""
    return dict(zip(trend.by_supplier, zip(cycle(SUPPLIER_COLOURS), cycle(SUPPLIER_SYMBOLS)), strict=False))


def draw_values(plot: pyqtgraph.PlotWidget, trend: Trend, suppliers: Sequence[str]) -> None:
    """Draw each sample's content on its day."""
    plot.clear()
    styles, drawn = supplier_styles(trend), []
    for supplier in suppliers:
        points = [(one.day.toordinal(), one.value) for one in trend.by_supplier[supplier] if one.value is not None]
        if len(points) > MAX_POINTS:
            points = [*dict(ordered := sorted(points)).items(), *dict(reversed(ordered)).items()]
        colour, symbol = styles[supplier]
        if points:
            plot.addItem(
                pyqtgraph.ScatterPlotItem(pos=np.array(points), size=8, symbol=symbol, pen=PAPER, brush=colour)
            )
        drawn += points
    draw_limit(plot, trend.limit, [value for _day, value in drawn])
    days = [day for day, _value in drawn] or [clock.now().toordinal()]
    first, last = min(days) - 1, max(days) + 1
    _show_days(plot, range(first + 1, last, 1 + (last - first) // DATE_TICKS), first, last, "%Y-%m-%d")
    set_axis_labels(plot, "", content_title(trend.content) if trend.content else "")


def draw_failed_shares(plot: pyqtgraph.PlotWidget, trend: Trend, suppliers: Sequence[str]) -> None:
    """Draw the share of each month's samples that failed."""
    plot.clear()
    styles, months, highest = supplier_styles(trend), set(), 10.0
    for supplier in suppliers:
        shares, (colour, symbol) = trend.failed_shares(supplier), styles[supplier]
        days, percents = [one.month.toordinal() for one in shares], [100 * one.share for one in shares]
        pen = pyqtgraph.mkPen(colour, width=1.5)
        plot.plot(
            days, percents, pen=pen, symbol=symbol, symbolSize=10, symbolPen=PAPER, symbolBrush=colour, antialias=True
        )
        months.update(days)
        highest = max(highest, *percents)
    ticks = sorted(months) or [clock.now().toordinal()]
    plot.setYRange(0, highest, padding=0.06)
    _show_days(plot, ticks[:: 1 + len(ticks) // (2 * DATE_TICKS + 1)], ticks[0] - 15, ticks[-1] + 15, "%Y-%m")
    set_axis_labels(plot, "", _("Samples failed, %"))


def _show_days(plot: pyqtgraph.PlotWidget, ticks: Sequence[int], first: int, last: int, pattern: str) -> None:
    plot.setXRange(first, last, padding=0.04)
    plot.getAxis("bottom").setTicks([[(day, f"{date.fromordinal(day):{pattern}}") for day in ticks]])
