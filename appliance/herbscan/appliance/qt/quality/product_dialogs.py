"""The dialogs in which QA changes a product's specification, and validates and approves its method."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QGridLayout, QLineEdit, QScrollArea, QSpinBox, QWidget

from herbscan.appliance.lab import approvals
from herbscan.appliance.lab.approved_methods import Instrument
from herbscan.appliance.lab.method_stages import LabMethod, Stage
from herbscan.appliance.lab.products import Bounds, change_specification
from herbscan.appliance.qa.product_overview import ProductOverview
from herbscan.appliance.qt.widgets.controls import caption, combo_box, text_field
from herbscan.appliance.qt.widgets.dialogs import NoteDialog
from herbscan.appliance.qt.widgets.layouts import row
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.rounding import exact_text
from herbscan.appliance.records.sampling_plan import EVERY, MAX_CONTAINERS, SQUARE_ROOT, SamplingPlan
from herbscan.appliance.results.summary import basis_text, method_title
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.number_parsing import normalise_text, typed_number
from herbscan.models.language import _, sentences

FIXED_NUMBER = "number"
TALLEST_LIMITS = 220


class SpecificationDialog(NoteDialog):
    """Signs a new version of a product's limits and sampling plan."""

    def __init__(self, parent: QWidget, session: Session, overview: ProductOverview) -> None:
        method, current = overview.method, overview.specifications[-1]
        units = {content.name: content.unit for content in method.product.contents}
        stated = current.limits_of(method)
        old: dict[str, Bounds] = {limit.content: (limit.low, limit.high) for limit in stated}
        old |= {name: (None, None) for name in units if name not in old}
        bounds, grid, holder = {}, QGridLayout(), QWidget()
        titles = _("Content"), _("At least"), _("At most"), _("Unit")
        for column, title in enumerate(titles):
            grid.addWidget(caption(title, "caption"), 0, column)
        for line, (name, pair) in enumerate(old.items(), 1):
            bounds[name] = fields = [
                text_field(f"{name}, {title}", "" if bound is None else exact_text(bound))
                for title, bound in zip(titles[1:3], pair, strict=True)
            ]
            for column, widget in enumerate((caption(name), *fields, caption(units.get(name, "")))):
                grid.addWidget(widget, line, column)
        grid.setRowStretch(len(old) + 1, 1)
        holder.setLayout(grid)
        area = QScrollArea(widgetResizable=True)
        area.setWidget(holder)
        area.setMinimumHeight(min(holder.sizeHint().height() + 24, TALLEST_LIMITS))
        question = _(
            "The new version judges later scans and deliveries of {product} ({basis}). Earlier results keep their "
            "limits. A blank is no limit.",
            product=method.product.title(),
            basis=basis_text(method),
        )
        super().__init__(parent, session, _("Sign"), question, self._sign, is_signed=True, parts=[area] * bool(old))
        self.setWindowTitle(_("Specification"))
        self.bounds, self._product = bounds, method.product.name
        # A limit that was set in another unit or on another basis must be stated anew, even with the same numbers.
        stale = {
            one.content for one in stated if (one.unit, one.basis) != (units.get(one.content), method.product.basis)
        }
        self._old = {name: pair for name, pair in old.items() if name not in stale}
        code = current.plan.code
        plans = {one: SamplingPlan(one).label for one in (EVERY, SQUARE_ROOT)} | {FIXED_NUMBER: _("a fixed number")}
        self.plan = combo_box(_("Sampling plan"), plans, FIXED_NUMBER if code.isdecimal() else code)
        self.count = QSpinBox(minimum=1, maximum=MAX_CONTAINERS)
        self.count.setAccessibleName(_("Containers"))
        self.count.setValue(int(code) if code.isdecimal() else 3)
        self.form.insertRow(0, self.plan.accessibleName(), row((self.plan, 1), self.count))
        self.count.setVisible(code.isdecimal())
        self.adjustSize()
        self.plan.currentIndexChanged.connect(lambda: self.count.setVisible(self.plan.currentData() == FIXED_NUMBER))

    def job(self) -> Callable[[], object]:
        typed = {name: (_bound(low), _bound(high)) for name, (low, high) in self.bounds.items()}
        self._limits = {name: pair for name, pair in typed.items() if pair != self._old.get(name)}
        code = self.plan.currentData()
        self._plan = SamplingPlan(str(self.count.value()) if code == FIXED_NUMBER else code)
        return super().job()

    def _sign(self, reason: str, password: str) -> None:
        change_specification(self._session.lab, self._product, reason, password, limits=self._limits, plan=self._plan)


class ApprovalDialog(NoteDialog):
    """Approves a draft, or an approved method for one more instrument."""

    def __init__(self, parent: QWidget, session: Session, submission: LabMethod, known: Sequence[Instrument]) -> None:
        is_draft = submission.stage == Stage.DRAFT
        needs_reason = not (is_draft and submission.is_validated)
        question = sentences(
            _("You sign that {method} may be used for results.", method=method_title(submission.method)),
            _("The version that it replaces is retired."),
            _("It has no passed validation on new samples, so give your reason to approve it without one.")
            * (not submission.is_validated),
        )
        comment = "" if needs_reason else _("Comment (optional)")
        super().__init__(parent, session, _("Approve"), question, self._sign, comment=comment, is_signed=True)
        self._sha256, self._needs_reason = submission.sha256, needs_reason
        self._units = {str(unit): unit for unit in known if unit not in submission.instruments}
        choices = {"": _("That of the version before, or else the lab's only one")} if is_draft else {}
        self.instrument = combo_box(_("Instrument"), choices | {name: name for name in self._units})
        if self._units:
            self.form.insertRow(0, self.instrument.accessibleName(), self.instrument)
            self.adjustSize()

    def job(self) -> Callable[[], object]:
        self._unit = self._units.get(self.instrument.currentData())
        return super().job()

    def _sign(self, note: str, password: str) -> None:
        comment, reason = ("", note) if self._needs_reason else (note, "")
        approvals.approve(self._session.lab, self._sha256, password, comment, reason=reason, instrument=self._unit)


def _bound(field: QLineEdit) -> float | None:
    if not (text := normalise_text(field.text()).strip()):
        return None
    if (number := typed_number(text)) is None:
        raise HerbscanError(_("{text!r} is no number. Type one such as 2.5, or leave the field blank.", text=text))
    return number
