"""The answer at a glance, or why there is none."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QHBoxLayout, QSizePolicy, QWidget

from herbscan.appliance.lab.records import Result
from herbscan.appliance.qt.contents_list import ContentsList
from herbscan.appliance.qt.marks import mark
from herbscan.appliance.qt.theme import BAD, DESK, GOOD, MUTED, TONES, Card, NameLabel, button, label, plain_tip, tint
from herbscan.appliance.summary import Agreement, Summary, method_title, summarise
from herbscan.appliance.words import word

AGREEMENT_SIGNS = {Agreement.CONSISTENT: ("✓ ", GOOD), Agreement.INCONSISTENT: ("✕ ", BAD)}


class AnswerPanel(Card):
    def __init__(self) -> None:
        super().__init__("")
        self.result: Result | None = None
        self.title = NameLabel("strong")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        top = QHBoxLayout()
        top.addWidget(self.title, 1)
        top.addWidget(self.caption)

        self._banner, self._mark = QFrame(), label()
        self._banner.setObjectName("verdict")
        self.headline, self.explanation = label(), label(wraps=True)
        banner = QGridLayout(self._banner)
        banner.setContentsMargins(14, 10, 14, 10)
        banner.setHorizontalSpacing(14)
        banner.setVerticalSpacing(2)
        banner.addWidget(self._mark, 0, 0, 2, 1)
        banner.addWidget(self.headline, 0, 1)
        banner.addWidget(self.explanation, 1, 1)
        banner.setColumnStretch(1, 1)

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
        self.language = QComboBox()
        self.language.setAccessibleName("Language of the report")
        self.language.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.language.addItem("English", "en")
        self.language.addItem("中文", "zh")
        self.save, self.print = button("Save as PDF…"), button("Print…  (Ctrl+P)")
        actions = QHBoxLayout()
        actions.addWidget(label("Report in", "note"))
        actions.addWidget(self.language)
        actions.addStretch()
        actions.addWidget(self.save)
        actions.addWidget(self.print)

        self.column.addLayout(top)
        for widget in self._banner, self._origins, self._contents_caption:
            self.column.addWidget(widget)
        self.column.addWidget(self.contents, 1)
        self.column.addWidget(self.notes)
        self.column.addLayout(actions)
        self.show_nothing()

    def show_nothing(self) -> None:
        self._show_waiting("Answer", "No answer yet", "Scan a sample, or click one of today's results.")

    def show_under_way(self, sample_id: str) -> None:
        self._show_waiting(sample_id, "Measuring", "The answer comes after the last pack.")

    def show_result(self, result: Result) -> None:
        summary = summarise(result)
        self._set_result(result)
        self.title.setText(result.sample_id)
        facts = [f"Result {result.id}", f"{result.started_at:%H:%M}"]
        facts += [f"attempt {result.attempt}"] * (result.attempt > 1)
        self.caption.setText(
            "  ·  ".join(facts + [word("simulated")] * result.simulated + [word("draft")] * result.draft)
        )
        self.caption.setToolTip(plain_tip(f"{method_title(result.method)}, on {result.instrument_model}"))
        tone = TONES[summary.outcome]
        self._show_banner(summary.headline.upper(), summary.explanation, tone, tint(tone, 0.1).name())
        self._mark.setPixmap(mark(summary.outcome, 52))
        self._show_origins(summary)
        self._contents_caption.setText(f"CONTENTS, with 95 % intervals ({word(result.method.product.basis)})")
        self._contents_caption.setVisible(bool(summary.contents))
        self.contents.show_lines(summary.contents)
        score = [f"{word('domain_score')} {summary.domain_score} ({word('domain_rule')})."] * bool(summary.domain_score)
        self.notes.setText(" ".join([*summary.notes, *score]))

    def _show_waiting(self, title: str, headline: str, explanation: str) -> None:
        self._set_result(None)
        self.title.setText(title)
        self._show_banner(headline, explanation, MUTED, DESK)
        self.contents.show_lines(())
        for emptied in self.caption, self.notes:
            emptied.clear()
        for hidden in self._origins, self._contents_caption:
            hidden.hide()

    def _set_result(self, result: Result | None) -> None:
        self.result = result
        self._mark.setVisible(result is not None)
        for action in self.save, self.print:
            action.setEnabled(result is not None)

    def _show_banner(self, headline: str, explanation: str, colour: str, ground: str) -> None:
        self._banner.setStyleSheet(f"#verdict {{ background: {ground}; border-radius: 6px; }}")
        self.headline.setStyleSheet(f"color: {colour}; font-size: 27px; font-weight: bold")
        self.headline.setText(headline)
        self.explanation.setText(explanation)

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
