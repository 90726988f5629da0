"""Step 5: training, and how the method did on samples that it had not seen."""

from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QStackedWidget

from herbscan.appliance.calibrate.jobs import DraftMethod, ValidationReport
from herbscan.appliance.calibrate.state import RECIPES, CalibrationState
from herbscan.appliance.calibrate.summaries import (
    TargetLine,
    at_limit_text,
    content_title,
    finding_lines,
    material_lines,
    never_challenged,
    origin_title,
    percent_text,
    request_facts,
    target_lines,
    validation_banner,
)
from herbscan.appliance.qt.calibrate.controller import CalibrationController
from herbscan.appliance.qt.calibrate.plots import ScatterCard, colour_of
from herbscan.appliance.qt.calibrate.wizard_step import WizardStep, fit_height
from herbscan.appliance.qt.widgets.controls import button, caption, combo_box, label, set_items
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, column, row
from herbscan.appliance.qt.widgets.pdf_view import PdfView
from herbscan.appliance.qt.widgets.plots import set_axis_labels
from herbscan.appliance.qt.widgets.print_bar import PrintBar
from herbscan.appliance.qt.widgets.tables import FIT_CONTENTS, STRETCH, Banner, SectionedText, Table
from herbscan.appliance.qt.widgets.theme import BAD, MUTED
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, current_language, sentences
from herbscan.models.product import Content


class ValidationSummary(WizardStep):
    """A draft's figures and findings, beside a content's plot, the origins' confusions or the specificity."""

    def __init__(self, controller: CalibrationController) -> None:
        super().__init__(controller)
        self._draft: DraftMethod | None = None
        self.lines: list[TargetLine] = []
        columns = {
            _("Content"): STRETCH,
            _("Samples"): FIT_CONTENTS,
            _("Error"): FIT_CONTENTS,
            _("Plain PLS"): FIT_CONTENTS,
            _("Guessing"): FIT_CONTENTS,
            "R²": FIT_CONTENTS,
            _("Standing"): FIT_CONTENTS,
        }
        self.table, self.findings = Table(columns, _("Validation")), SectionedText(_("Findings"))
        self.dots, self._beside = ScatterCard(""), QStackedWidget()
        self.origins = Table(
            {_("Origin"): STRETCH, _("Found right"): FIT_CONTENTS, _("Most often taken for"): FIT_CONTENTS},
            _("Origins"),
        )
        hint = _("Error is the typical miss against HPLC (RMSE). It should lie well below that of guessing the mean.")
        self._hint = label(hint, "note", wraps=True)
        self._beside.addWidget(self.dots)
        self._beside.addWidget(Card(_("EACH ORIGIN"), self.origins))
        self.materials = Table(
            {_("Material"): STRETCH, _("Rejected"): FIT_CONTENTS, _("Caught from"): FIT_CONTENTS},
            _("Foreign materials"),
        )
        self.specificity = label(role="note", wraps=True)
        self._beside.addWidget(Card(_("EACH FOREIGN MATERIAL"), self.specificity, (self.materials, 1)))
        set_axis_labels(self.dots.plot, "HPLC", _("Predicted"))
        self.add((Card("", (self.table, 3), self._hint, (self.findings, 2)), 2), (self._beside, 1))
        self.table.row_selected.connect(self._choose)

    def show_draft(self, draft: DraftMethod) -> None:
        if draft is self._draft:
            return
        self._draft, self.lines, record = draft, target_lines(draft), draft.validation
        self.table.show_rows([line.cells for line in self.lines], [line.mark for line in self.lines], marked_column=6)
        fit_height(self.table)
        findings = finding_lines(draft)
        self.findings.show_sections({_("Findings"): findings or [_("Nothing looks wrong.")]})
        self._hint.setVisible(bool(record.contents))
        materials = material_lines(draft)
        self.materials.show_rows([cells for cells, _mark in materials], [mark for _cells, mark in materials])
        self.materials.setHeaderHidden(not materials)
        meaning = _(
            "Rejected counts pure samples that the method had not seen. Caught from is the least share that was caught "
            "19 times in 20 in computed mixtures. It is an estimate, and real blends can be harder to catch."
        )
        self.specificity.setText(meaning if materials else never_challenged())
        if origin := record.origin:
            titles = [origin_title(draft.method_file.method.product, name) for name in origin.names]
            rows = []
            for number, counts in enumerate(origin.confusion):
                most, other = max((count, titles[at]) for at, count in enumerate(counts) if at != number)
                rows.append((titles[number], f"{counts[number]} / {sum(counts)}", f"{other} ({most})" if most else ""))
            self.origins.show_rows(rows)
        limited = (
            row for row, line in enumerate(self.lines) if line.content and record.contents[line.content.name].limit
        )
        self.table.select_row(len(self.lines) - 1 if draft.request.foreign.samples else next(limited, 0))

    def _choose(self, row: int) -> None:
        content = self.lines[row].content
        self._beside.setCurrentIndex(0 if content else 2 if self.lines[row].is_identity else 1)
        if content and self._draft:
            self._plot(self._draft, content)

    def _plot(self, draft: DraftMethod, content: Content) -> None:
        figures = draft.validation.contents[content.name]
        points = figures.points
        colours = [colour_of(None if is_flagged else 0) for is_flagged in points.flagged]
        self.dots.caption.setText(content_title(content))
        self.dots.caption.show()
        self.dots.show_dots(points.ids, points.reference, points.predicted, colours)
        self.dots.add_line(0, 45, MUTED)
        for end in (figures.limit.low, figures.limit.high) if figures.limit else ():
            for angle in (0, 90) if end is not None else ():
                self.dots.add_line(end or 0, angle, BAD)
        coverage = _(
            "The 95 % interval held the HPLC value for {share} of the samples.", share=percent_text(figures.coverage)
        )
        self.dots.note.setText(
            sentences(
                coverage * (figures.coverage is not None),
                at_limit_text(figures.limit) if figures.limit else "",
                _("Grey samples would get no answer.") * any(points.flagged),
            )
        )


class TrainStep(WizardStep):
    def __init__(self, controller: CalibrationController) -> None:
        super().__init__(controller)
        self.recipe = combo_box(_("Recipe"))
        self.banner, self.summary, self.facts = (
            Banner(),
            ValidationSummary(controller),
            SectionedText(_("WHAT WILL BE TRAINED")),
        )
        self.pdf, self.bar = PdfView(self._session, _("Writing the validation report…")), PrintBar(self._session)
        self.turn, self._views = button(""), QStackedWidget()
        self.turn.setCheckable(True)
        for view in Card(_("WHAT WILL BE TRAINED"), self.facts), self.summary, self.pdf:
            self._views.addWidget(view)
        choices = row(caption(_("Recipe")), self.recipe, SPACER, self.pdf.pager, self.turn, self.bar)
        self.add(column(Card("", self.banner, choices), (self._views, 1)))
        self.recipe.activated.connect(self._choose_recipe)
        self.turn.toggled.connect(self._turn)

    @staticmethod
    def status(state: CalibrationState) -> str:
        draft = state.draft
        return validation_banner(draft)[1] if draft else ""

    def show_state(self) -> None:
        draft, is_training = self._state.draft, self._controller.is_training
        shows_pdf = bool(draft and self.turn.isChecked())
        recipes = {"": _("As before")} if self._state.updated else {}
        set_items(self.recipe, recipes | {name: _(title) for name, title in RECIPES.items()}, self._state.recipe)
        self.recipe.setEnabled(not is_training)
        self.turn.setText(_("Back to the summary") if shows_pdf else _("Read the full report"))
        self.turn.setEnabled(draft is not None)
        self.pdf.pager.setVisible(shows_pdf)
        self.banner.setVisible(not shows_pdf)
        self._views.setCurrentIndex(bool(draft) + shows_pdf)
        self.bar.set_document("validation", partial(ValidationReport, draft.method_file) if draft else None)
        if draft:
            self.banner.show_outcome(*validation_banner(draft))
            self.summary.show_draft(draft)
            if (pdf := draft.pdfs.get(current_language(), b"")) != self.pdf.pdf:
                self.pdf.show_pdf(pdf)
            return
        with suppress(HerbscanError):  # the page sends such a mistake back to step 2
            self.facts.show_sections(request_facts(self._state.request()))
        if is_training:
            hint = _("You can use the other pages meanwhile. Closing the window cancels it.")
            self.banner.show_outcome(None, _("Training…"), hint)
        else:
            hint = _(
                "Press Train. The method is then tested on samples that it has not seen, and compared with plain PLS."
            )
            changed = _("Your choices have changed since the last training.") * bool(self._state.last_draft)
            self.banner.show_outcome(None, _("Not trained yet"), sentences(changed, hint))

    def _choose_recipe(self) -> None:
        self._state.recipe = self.recipe.currentData()
        self.turn.setChecked(False)
        self._controller.edited()

    def enter(self) -> None:
        self.turn.setChecked(False)

    def _turn(self, shows_pdf: bool) -> None:
        if shows_pdf:
            self._controller.write_report()
        self.show_state()
