"""The answer at a glance, or why there is none."""

from collections.abc import Sequence

from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QSizePolicy, QWidget

from herbscan.appliance.checks.findings import State, overall
from herbscan.appliance.lab.records import Result
from herbscan.appliance.qt.contents_list import ContentsList
from herbscan.appliance.qt.print_bar import PrintBar
from herbscan.appliance.qt.tables import Banner
from herbscan.appliance.qt.theme import BAD, GOOD, MUTED, Card, NameLabel, label, plain_tip
from herbscan.appliance.summary import Agreement, Summary, gate_lines, method_title, summarise
from herbscan.appliance.words import word
from herbscan.models.method import Method

AGREEMENT_SIGNS = {Agreement.CONSISTENT: ("✓ ", GOOD), Agreement.INCONSISTENT: ("✕ ", BAD)}


class AnswerPanel(Card):
    def __init__(self, bar: PrintBar | None) -> None:
        super().__init__("")
        self._bar = bar
        self.result: Result | None = None
        self.title = NameLabel("strong")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        top = QHBoxLayout()
        top.addWidget(self.title, 1)
        top.addWidget(self.caption)

        self._banner, self.cautions = Banner(), label(role="caution", wraps=True)
        self.headline, self.explanation = self._banner.headline, self._banner.explanation

        self._origins = QWidget()
        self._origin_caption, self._declared_caption = label("ORIGIN FOUND", "caption"), label("DECLARED", "caption")
        self.origin, self.declared = NameLabel("strong"), NameLabel("strong")
        self.probability, self.agreement = label(role="note"), label(role="note")
        origins = QGridLayout(self._origins)
        origins.setContentsMargins(0, 4, 0, 4)
        origins.setVerticalSpacing(2)
        self._origin_parts = self._origin_caption, self.origin, self.probability
        self._declared_parts = self._declared_caption, self.declared, self.agreement
        for column, parts in enumerate((self._origin_parts, self._declared_parts)):
            for row, part in enumerate(parts):
                part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # equal halves
                origins.addWidget(part, row, column)

        self._contents_caption, self.contents = label(role="caption"), ContentsList()
        self.notes = label(role="note", wraps=True)

        self.column.addLayout(top)
        for widget in self._banner, self.cautions, self._origins, self._contents_caption:
            self.column.addWidget(widget)
        self.column.addWidget(self.contents, 1)
        self.column.addWidget(self.notes)
        if bar:
            self.column.addWidget(bar)
        self.show_nothing()

    def show_nothing(self) -> None:
        self.show_waiting("Answer", "No answer yet", "Scan a sample, or click one of today's results.")

    def show_waiting(self, title: str, headline: str, explanation: str) -> None:
        self.result = None
        self.title.setText(title)
        self._banner.show_outcome(None, headline, explanation)
        self.contents.show_lines(())
        for emptied in self.caption, self.notes:
            emptied.clear()
        for hidden in self.cautions, self._origins, self._contents_caption:
            hidden.hide()
        if self._bar:
            self._bar.offer("", None)

    def show_result(self, result: Result) -> None:
        self.result = result
        facts = [f"Result {result.id}", f"{result.started_at:%H:%M}"]
        facts += [f"attempt {result.attempt}"] * (result.attempt > 1)
        facts += [word("simulated")] * result.simulated + [word("draft")] * result.draft
        state = overall(result.gates)
        gates = (
            "" if state == State.NOT_APPLIED and result.simulated else f"{word('gates')}: {state.replace('_', ' ')}."
        )
        self.show_summary(result.sample_id, facts, summarise(result), result.method, gates)
        self.caption.setToolTip(plain_tip(f"{method_title(result.method)}, on {result.instrument_model}"))
        self.notes.setToolTip("".join(plain_tip(" ".join(line)) for line in gate_lines(result.gates)))

    def show_summary(self, title: str, facts: Sequence[str], summary: Summary, method: Method, note: str) -> None:
        self.title.setText(title)
        self.caption.setText("  ·  ".join(facts))
        self._banner.show_outcome(summary.outcome, summary.headline, summary.explanation)
        self.cautions.setText(" ".join(summary.cautions))
        self.cautions.setVisible(bool(summary.cautions))
        self._show_origins(summary)
        self._contents_caption.setText(f"CONTENTS, with 95 % intervals ({word(method.product.basis)})")
        self._contents_caption.setVisible(bool(summary.contents))
        self.contents.show_lines(summary.contents)
        score = [f"{word('domain_score')} {summary.domain_score} ({word('domain_rule')})."] * bool(summary.domain_score)
        self.notes.setText(" ".join([*summary.notes, *score, note]))

    def _show_origins(self, summary: Summary) -> None:
        self._origins.setVisible(bool(summary.origin or summary.declared))
        for parts, text in (self._origin_parts, summary.origin), (self._declared_parts, summary.declared):
            parts[1].setText(text)
            for part in parts:
                part.setVisible(bool(text))
        self.probability.setText(f"{word('probability')} {summary.probability}")
        if summary.agreement:
            sign, colour = AGREEMENT_SIGNS.get(summary.agreement, ("", MUTED))
            self.agreement.setText(sign + word(summary.agreement))
            self.agreement.setStyleSheet(f"color: {colour}; font-weight: bold")
