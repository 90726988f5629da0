"""Step 2: the product, what the method is to tell of it, and the lab's limits."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QWidget

from herbscan.appliance.qt.calibrate.calibrator import Calibrator, Start, Task
from herbscan.appliance.qt.calibrate.contents_form import ContentsForm
from herbscan.appliance.qt.calibrate.step import Step, offer, side_by_side
from herbscan.appliance.qt.widgets.file_choice import choose_file
from herbscan.appliance.qt.widgets.job_dialog import JobDialog
from herbscan.appliance.qt.widgets.theme import Card, button, label
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.typed import MAX_TEXT_CHARACTERS
from herbscan.models.language import _, listed

FORM_WIDTH = 320


class SumDialog(JobDialog):
    def __init__(self, parent: QWidget, session: Session, calibrator: Calibrator) -> None:
        super().__init__(parent, session, _("Add a sum"))
        assert calibrator.work.material
        self._add = partial(calibrator.work.plan.add_sum, calibrator.work.material)
        rows = calibrator.work.plan.rows(calibrator.work.material)
        self.name, self.parts = QLineEdit(maxLength=MAX_TEXT_CHARACTERS), QListWidget()
        self.items = {
            row.content.name: QListWidgetItem(row.content.title(), self.parts)
            for row in rows
            if row.is_used and not row.content.parts
        }
        for item in self.items.values():
            item.setCheckState(Qt.CheckState.Unchecked)
        self.form.addRow(_("Parts"), self.parts)
        self.form.addRow(_("Name"), self.name)
        self.accepted.connect(calibrator.edited)
        self._ask(_("A sum needs no column of its own, and can have a limit."))

    def job(self) -> Callable[[], object]:
        ticked = (name for name, item in self.items.items() if item.checkState() == Qt.CheckState.Checked)
        self._add(self.name.text(), ticked)
        return list


class TargetsStep(Step):
    def __init__(self, calibrator: Calibrator, session: Session) -> None:
        super().__init__(calibrator)
        self.start, self.basis, self.origin, self.group = (QComboBox() for _each in range(4))
        self.name, self.version, self.procedure = (QLineEdit(maxLength=MAX_TEXT_CHARACTERS) for _each in range(3))
        self.contents, self.add_sum = ContentsForm(calibrator), button(_("Add a sum…"))
        self.verdicts = label(role="caution", wraps=True)
        self.units_are_right = QCheckBox(_("Columns whose header states no unit are in the unit shown"))
        product, labels, contents = Card(_("PRODUCT")), Card(_("ORIGINS AND LOTS")), Card(_("CONTENTS AND LIMITS"))
        facts = {
            _("Start from"): self.start,
            _("Name"): self.name,
            _("Version"): self.version,
            _("Values are"): self.basis,
            _("HPLC procedure"): self.procedure,
        }
        for card, fields in (product, facts), (labels, {_("Origin"): self.origin, _("Keep together"): self.group}):
            card.setFixedWidth(FORM_WIDTH)
            card.column.addLayout(form := QFormLayout())
            for caption, field in fields.items():
                form.addRow(caption, field)
        for choice in self.start, self.basis, self.origin, self.group:
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        hint = _(
            "If several samples come from one lot, choose the column of lots under Keep together. Otherwise they vouch "
            "for each other, and the validation looks better than the method is."
        )
        labels.column.addWidget(label(hint, "note", wraps=True))
        labels.column.addStretch()
        contents.column.addWidget(self.contents, 1)
        contents.column.addWidget(self.units_are_right)
        contents.column.addLayout(row := side_by_side(self.add_sum))
        row.addWidget(self.verdicts, 1)
        self.add_column(0, (product, 0), (labels, 1))
        self.add_column(1, (contents, 1))

        self.start.activated.connect(self._choose_start)
        for key, choice in ("basis", self.basis), ("origin", self.origin), ("group", self.group):
            choice.activated.connect(partial(self._choose, key, choice))
        for key, text in ("name", self.name), ("version", self.version), ("procedure", self.procedure):
            text.textEdited.connect(partial(self._set, key))
        self.units_are_right.clicked.connect(self._confirm_units)
        self.add_sum.clicked.connect(lambda: SumDialog(self, session, calibrator))

    def status(self) -> str:
        if not (material := self._work.material):
            return ""
        count = sum(row.is_used for row in self._work.plan.rows(material))
        told = [_("Contents: {count}", count=count)] * bool(count) + [_("Origin")] * bool(
            self._work.plan.origin_column(material)
        )
        return listed(told) or _("Identity only")

    def show_state(self) -> None:
        plan, material, calibrator = self._work.plan, self._work.material, self._calibrator
        self.setEnabled(Task.START not in calibrator.tasks)
        if material is None:
            return
        starts = [start for start in Start if start != Start.IN_USE or calibrator.has_own_method]
        offer(self.start, {start: _(start.value) for start in starts}, calibrator.start)
        bases = {"unstated": _("Not stated"), "dried": _("On the dried basis"), "as is": _("As is")}
        offer(self.basis, bases, plan.basis or plan.base.basis)
        headers = {header: header for header in material.columns}
        offer(self.origin, {"": _("Do not train it")} | headers, plan.origin_column(material))
        offer(self.group, {"": _("No column")} | headers, plan.group_column(material))
        self.name.setReadOnly(plan.start is not None)
        self.version.setPlaceholderText(self._work.next_version)
        for field, text in (
            (self.name, plan.start.title() if plan.start else plan.name),
            (self.version, plan.version or ""),
            (self.procedure, plan.base.reference_procedure if plan.procedure is None else plan.procedure),
        ):
            if field.text() != text:
                field.setText(text)
        rows = plan.rows(material)
        self.contents.show_rows(rows)
        assumed = plan.assumed_units(material)
        self.units_are_right.setVisible(bool(assumed))
        self.units_are_right.setChecked(assumed.items() <= plan.confirmed_units.items())
        used = [row for row in rows if row.is_used]
        self.add_sum.setEnabled(sum(not row.content.parts for row in used) > 1)
        if any(row.low.strip() or row.high.strip() for row in used):
            self.verdicts.setText("")
        elif used:
            self.verdicts.setText(_("Type your lab's limit. With none, real samples get values but no pass or fail."))
        elif plan.origin_column(material):
            self.verdicts.setText(_("No content is ticked, so the method will tell only the origin."))
        else:
            self.verdicts.setText(
                _("With no content and no origin, the method only tells whether a sample is like these.")
            )

    def _confirm_units(self) -> None:
        plan, material = self._work.plan, self._work.material
        plan.confirmed_units = plan.assumed_units(material) if material and self.units_are_right.isChecked() else {}
        self._calibrator.edited()

    def _choose_start(self) -> None:
        start = self.start.currentData()
        if start == Start.FILE:
            kinds = _("Configurations (*.toml);;All files (*)")
            choose_file(self, _("Choose a configuration"), kinds, partial(self._calibrator.start_from, start))
            self.show_state()
        elif start != self._calibrator.start:
            self._calibrator.start_from(start)

    def _choose(self, key: str, choice: QComboBox, _row: int) -> None:
        self._set(key, choice.currentData())

    def _set(self, key: str, value: str) -> None:
        setattr(self._work.plan, key, value)
        self._calibrator.edited()
