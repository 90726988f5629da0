"""Shows a sample's answer at a glance, or why there is none."""

from collections.abc import Sequence

from PySide6.QtWidgets import QSizePolicy, QWidget

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.qt.widgets.contents_list import ContentsList
from herbscan.appliance.qt.widgets.controls import ElidedLabel, Notice, label, plain_tooltip
from herbscan.appliance.qt.widgets.decision_lines_view import DecisionLinesView
from herbscan.appliance.qt.widgets.departure_plot import DeparturePlot
from herbscan.appliance.qt.widgets.layouts import Card, row
from herbscan.appliance.qt.widgets.print_bar import PrintBar
from herbscan.appliance.qt.widgets.tables import Banner
from herbscan.appliance.records import clock
from herbscan.appliance.records.gate_findings import GateState, overall_state
from herbscan.appliance.records.instrument_models import model_label
from herbscan.appliance.results.curves import DepartureCurve
from herbscan.appliance.results.remarks import status_marks
from herbscan.appliance.results.summary import (
    ResultSummary,
    basis_text,
    domain_sentence,
    gate_lines,
    method_title,
    summarise,
)
from herbscan.models.language import _, listed, sentences
from herbscan.models.method import Method


class AnswerPanel(Card):
    def __init__(self, bar: PrintBar | None, placeholder: QWidget | None = None) -> None:
        """Build the panel. The `placeholder` fills it while there is no answer."""
        super().__init__()
        self._bar, self._placeholder = bar, placeholder
        self.result: Result | None = None
        self.title = ElidedLabel("strong")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.facts = label(role="caption")

        self._banner, self.cautions = Banner(), Notice("caution")
        self.headline, self.explanation = self._banner.headline, self._banner.explanation

        self.lines = DecisionLinesView()
        self._contents_caption, self.contents = label(role="note"), ContentsList()
        self.details, self.notes = Notice("fact"), label(role="note", wraps=True)
        self.alike, self.details_row = Notice("alike"), row((self.details, 1))

        self.add(
            row((self.title, 1), self.facts), self.details_row, self._banner, self.alike, self.cautions, self.lines
        )
        self._departure: DeparturePlot | None = None  # most samples never need one
        if placeholder:
            self.add((placeholder, 1))
        self.add(self._contents_caption, (self.contents, 1), self.notes)
        if bar:
            self.add(bar)
        self.show_nothing()

    @property
    def shows_departure(self) -> bool:
        return self._departure is not None and not self._departure.widget.isHidden()

    def departure_plot(self) -> DeparturePlot:
        """Return the plot of a departure. It takes a moment to build, so that is done on first use."""
        if self._departure is None:
            self._departure = DeparturePlot()
            self._departure.widget.hide()
            self.column.insertWidget(self.column.indexOf(self.contents), self._departure.widget, 1)
        return self._departure

    def show_departure(self, departure: DepartureCurve | None) -> None:
        """Plot a suspect spectrum's departure from the product in place of its contents, which are withheld."""
        if departure:
            self.departure_plot().draw(departure)
            self._contents_caption.setText(_("DEPARTURE FROM THE PRODUCT"))
            self._contents_caption.show()
        if self._departure:
            self._departure.widget.setVisible(departure is not None)
        self.contents.setVisible(departure is None)

    def show_nothing(self) -> None:
        self.show_waiting(_("Answer"), _("No answer yet"), _("Scan a sample, or click one of today's results."))

    def show_waiting(self, title: str, headline: str, explanation: str) -> None:
        """Show a placeholder in place of an answer."""
        self.result = None
        self.title.setText(title)
        self._banner.show_outcome(None, headline, explanation)
        self.contents.show_lines(())
        self.show_departure(None)
        for text_label in self.facts, self.notes:
            text_label.clear()
        for widget in self.details, self.alike, self.cautions, self.lines, self._contents_caption:
            widget.hide()
        if self._placeholder:
            self.contents.hide()
            self._placeholder.show()
        if self._bar:
            self._bar.set_document("", None)

    def show_result(self, result: Result, summary: ResultSummary | None = None) -> None:
        self.result = result
        is_today = result.started_at.date() == clock.now().date()
        facts = [_("Result {number}", number=result.id), f"{result.started_at:{'%H:%M' if is_today else '%Y-%m-%d'}}"]
        facts += [_("attempt {number}", number=result.attempt)] * (result.attempt > 1)
        state = overall_state(result.gates)
        gates = _("Instrument checks: {state}.", state=state.label) * (
            state != GateState.NOT_APPLIED or not result.simulated
        )
        self.show_summary(result.sample_id, facts, summary or summarise(result), result.method, gates)
        typed = result.sample.texts()
        given = [
            result.method.product.title(),
            result.lot and _("Lot {name}", name=result.lot),
            result.supplier,
            typed["moisture_percent"] and _("moisture {percent} %", percent=typed["moisture_percent"]),
        ]
        self.details.setText("  ·  ".join([*filter(None, given), *status_marks(result)]))
        instrument = listed(used.name or model_label(used.model) for used in result.instruments)
        self.facts.setToolTip(plain_tooltip(f"{method_title(result.method)}  ·  {instrument}"))
        self.notes.setToolTip("".join(plain_tooltip("  ·  ".join(line)) for line in gate_lines(result.gates)))

    def show_alike(self, titles: Sequence[str]) -> None:
        """Name the lab's other products that the shown sample looks like."""
        self.alike.setText(_("It looks like: {products}.", products=listed(titles)) if titles else "")

    def show_summary(self, title: str, facts: Sequence[str], summary: ResultSummary, method: Method, note: str) -> None:
        self.title.setText(title)
        self.facts.setText("  ·  ".join(facts))
        self.details.setText(method.product.title())
        self.alike.hide()
        if self._placeholder:
            self._placeholder.hide()
        self._banner.show_outcome(summary.outcome, summary.headline, summary.explanation, is_muted=summary.is_muted)
        self.cautions.setText(sentences(*summary.cautions))
        self.lines.show_lines(summary.lines)
        self._contents_caption.setText(_("Predicted values, with 95 % intervals ({basis})", basis=basis_text(method)))
        self._contents_caption.setVisible(bool(summary.contents))
        self.contents.show_lines(summary.contents)
        self.show_departure(None)
        self.notes.setText(sentences(*summary.notes, note))
        self._banner.setToolTip(plain_tooltip(domain_sentence(summary)))
