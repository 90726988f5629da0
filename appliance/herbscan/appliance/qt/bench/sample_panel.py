"""The sample ID field, the rescan reason and the scan controls."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QWidget

from herbscan.appliance.bench import overrides
from herbscan.appliance.bench.flow import BenchJob, Phase
from herbscan.appliance.bench.open_lots import ResolvedEntry, TypedEntry, resolve_entry
from herbscan.appliance.bench.practice import is_practice_lot
from herbscan.appliance.bench.sample_lookup import SampleLookup, look_up_sample
from herbscan.appliance.lab.rescans import NO_ANSWER, REASONS
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.qt.bench.delivery_panel import DeliveryPanel
from herbscan.appliance.qt.widgets.controls import EditableComboBox, Notice, button
from herbscan.appliance.qt.widgets.dialogs import NoteDialog
from herbscan.appliance.qt.widgets.layouts import SPACER, Card
from herbscan.appliance.qt.widgets.scan_controls import ScanControls
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.delivery import DeliveryModel
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.today import TodayModel
from herbscan.appliance.records.gate_findings import on_instrument
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import N_, _, sentences

OFFERED_WIDTH = 185
TAKE_CONTAINER = N_("Press ↓ for the next container, or read its barcode.")
UNNAMED = "?"  # the ID of an unknown sample that has none


class SamplePanel(Card):
    """Takes a sample's ID and details, and starts its scan.

    A single sample's details belong to the ID that they were entered with, and are cleared when it changes. Only a
    whole ID, ended by Enter or Scan, can change the product or the delivery: part of one may be another sample's.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(_("SAMPLE ID"))
        self._session, self.details = session, DeliveryPanel(session)
        self._delivery, self._wants_container = session.service(DeliveryModel), False
        self._picked_for: str | None = None
        self._lot_with_own_ids: int | None = None
        self._details_belong_to: str | None = None
        self._history: SampleLookup | None = None
        self._today, self._is_scan_requested = session.service(TodayModel), False
        # The instrument's thread is free between samples, whereas the database worker may be seconds into a report.
        self._lookups = BackgroundTasks(self, session, session.instrument, self._on_lookup_failed)
        self._may_override = session.may(Right.OVERRIDE_GATES)
        self.sample_id, self.declared = QLineEdit(placeholderText=_("Type or scan")), self.details.declared
        self.sample_id.setObjectName("sample_id")
        self.sample_id.setAccessibleName(_("Sample ID"))
        self.sample_id.setInputMethodHints(Qt.InputMethodHint.ImhPreferLatin | Qt.InputMethodHint.ImhNoPredictiveText)
        self.earlier, self.reason = Notice("caution"), EditableComboBox(_("Reason for the rescan"))
        self.reason.set_items({reason: _(reason) for reason in REASONS})
        self.reason.field.setPlaceholderText(self.reason.accessibleName())
        self.scan_controls, self.override = (
            ScanControls(session, BenchJob.SAMPLE, _("Scan")),
            button(_("Override as QA…")),
        )
        self.identify = button(_("What is this?"))
        self.identify.setToolTip(_("Scan the sample and try it against every product"))
        self.own_id = button(_("No rescan: it is of this lot"))
        self.add(self.sample_id, self.earlier, self.reason, self.own_id)
        self.add(self.scan_controls, self.identify, self.override, SPACER)

        self.sample_id.returnPressed.connect(self._on_return_pressed)
        self.sample_id.textChanged.connect(self._on_id_changed)
        for key, offset in ("Down", 1), ("Up", -1):
            shortcut = QShortcut(QKeySequence(key), self.sample_id, context=Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(partial(self._step_through_worklist, offset))
        self.reason.editTextChanged.connect(self._show_phase)
        self.details.finished.connect(self._return_to_id)
        self.details.product.picked.connect(self._on_product_picked)
        self.details.lot.returnPressed.connect(self._follow_entry)
        self.own_id.clicked.connect(self._on_own_id)
        self.identify.clicked.connect(self._identify)
        self.scan_controls.scan.clicked.connect(self._return_after_press)
        self.scan_controls.started.connect(self._on_scan_pressed)
        self.override.clicked.connect(self._override)
        session.changed.connect(self._show_phase)
        session.connected.connect(self._restart_lookup)
        session.sample_ended.connect(self._on_sample_ended)
        self._today.changed.connect(self._show_phase)
        self._delivery.changed.connect(self._on_delivery_changed)
        self._restart_lookup()

    @property
    def is_looking_up(self) -> bool:
        return self._lookups.is_busy

    def copy_state_from(self, old: "SamplePanel") -> None:
        self.sample_id.setText(old.sample_id.text())
        self.details.fill_blanks(old.details.texts())
        self.reason.show_value(old.reason.value())
        self._details_belong_to, self._picked_for = old._details_belong_to, old._picked_for
        self.sample_id.selectAll()

    def order_tabs(self) -> None:
        """Set the tab order. Call it once this panel and `details` are on one page."""
        product, *typed = self.details.fields
        for first, second in pairwise([product, self.sample_id, self.reason, *typed, self.scan_controls.scan]):
            QWidget.setTabOrder(first, second)

    def take(self, sample: SampleDetails) -> None:
        """Take a sample from the worklist, unless a measurement is running."""
        if not self._session.phase.is_measuring:
            if (in_hand := self._delivery.lot) and sample.is_of_another_lot(in_hand.sample("")):
                self._delivery.take_up(None)
            self.sample_id.setText(sample.sample_id)
            if sample.product and not self._session.setup.collecting:  # two products may share the ID
                self.choose_product(sample.product)
            if sample.lot and not self._delivery.lot:  # and so may two lots
                if self._details_belong_to:
                    self.details.clear()
                self.details.fill_blanks(sample.texts())
                self._details_belong_to = sample.sample_id
            self._return_to_id()
            self._follow_entry()

    def choose_product(self, product: str) -> None:
        if product != self._session.product:
            self._delivery.take_up(None)
            self._session.select_product(product)
        self._on_product_picked()

    def _typed_id(self) -> str:
        return self.sample_id.text().strip()

    def _typed_sample(self) -> SampleDetails:
        texts = self.details.texts()
        return SampleDetails(self._typed_id(), texts["lot"].strip(), texts["supplier"].strip())

    def _is_lot_assumed(self) -> bool:
        return self._delivery.lot is not None and self._delivery.lot.id != self._lot_with_own_ids

    def _on_own_id(self) -> None:
        """Take the operator's word that the delivery in hand uses IDs which other lots have too."""
        self._lot_with_own_ids = self._delivery.lot.id if self._delivery.lot else None
        self.reason.show_value("")
        self._restart_lookup()
        self._return_to_id()

    def _on_return_pressed(self) -> None:
        """Select the ID, so that a second barcode replaces it. A reader ends with Enter, which must not scan."""
        self._details_belong_to = self._typed_id() or None
        self.sample_id.selectAll()
        self._follow_entry()

    def _on_product_picked(self) -> None:
        self._picked_for = self._typed_id()
        self._restart_lookup()

    def _on_delivery_changed(self) -> None:
        """Offer the next container, if it was asked for before its ID had been read."""
        if self._wants_container and self._delivery.status and self._delivery.next_id:
            was_requested = self._is_scan_requested
            self._take_container()
            self._is_scan_requested = was_requested
        self._show_phase()

    def _take_container(self) -> None:
        lot, next_id = self._delivery.lot, self._delivery.next_id
        self._wants_container = bool(lot and not next_id)
        if lot and next_id:
            self.take(lot.sample(next_id))

    def _return_to_id(self) -> None:
        self.sample_id.setFocus()
        self.sample_id.selectAll()

    def _return_after_press(self) -> None:
        if self.isVisible():
            (self.reason if self._lacks_reason() else self.sample_id).setFocus()

    def _step_through_worklist(self, offset: int) -> None:
        """Take the next container of the delivery in hand, or else the next or previous sample on the worklist."""
        if self._session.phase.is_measuring:
            return
        if self._delivery.lot:
            self._take_container()
        elif waiting := self._today.worklist:
            is_collecting = bool(self._session.setup.collecting)
            current = (
                index + offset
                for index, sample in enumerate(waiting)
                if sample.sample_id == self._typed_id() and not sample.is_of_another_lot(self._typed_sample())
                if is_collecting or sample.product in ("", self._session.product)
            )
            self.take(waiting[next(current, min(offset, 0)) % len(waiting)])

    def _on_id_changed(self) -> None:
        self._session.clear_error(self)
        self._wants_container = False
        if self._details_belong_to not in (None, self._typed_id()):
            self._details_belong_to = None
            self.details.clear()
        if self._history and self._history.sample_id != self._typed_id():
            self.reason.show_value("")
        self._restart_lookup()

    def _restart_lookup(self) -> None:
        self._history, self._is_scan_requested = None, False
        self._look_up()
        self._show_phase()

    def _look_up(self) -> None:
        session = self._session
        self._lookups.cancel_read()
        if session.bench and self._typed_id() and not session.phase.is_measuring:
            set_name = session.setup.collecting
            typed = replace(self._typed_sample(), product="" if set_name else session.product)
            look_up = partial(look_up_sample, session.bench, typed, set_name, is_lot_assumed=self._is_lot_assumed())
            self._lookups.read(look_up, self._on_looked_up)

    def _follow_entry(self) -> None:
        """Look a whole ID up, and change to the product and the delivery that it belongs to."""
        session = self._session
        if session.setup.collecting:
            self._look_up()
        elif session.bench and not session.phase.is_measuring:
            typed, is_rescan = self._typed_sample(), bool(self.reason.value())
            texts = typed.sample_id, session.product, typed.lot, typed.supplier
            entry = TypedEntry(*texts, self._delivery.lot, self._picked_for, self._is_lot_assumed(), is_rescan)
            self._lookups.read(partial(resolve_entry, session.bench, entry), self._on_resolved)

    def _on_resolved(self, entry: ResolvedEntry) -> None:
        if self._session.phase.is_measuring:
            return
        # An origin that was typed for this sample must not give way to the lot's.
        keeps_origin = (
            entry.lot and entry.lookup and self.details.declared.value() not in ("", entry.lot.declared_origin)
        )
        if self._delivery.lot or (entry.lot and not keeps_origin):
            self._delivery.take_up(entry.lot)
        self._session.select_product(entry.product)
        if entry.lookup:
            self._on_looked_up(entry.lookup)
        else:  # the barcode was the lot's
            self.sample_id.clear()
            self._take_container()
        if entry.lot and not self.details.moisture.hasFocus():
            self._return_after_press()

    def _on_looked_up(self, history: SampleLookup) -> None:
        if self._session.phase.is_measuring:
            return
        self._history = history
        if history.details:
            self.details.fill_blanks(history.details.texts())
            self._details_belong_to = history.sample_id
        if history.attempts and not history.has_answer and not self.reason.currentText():
            self.reason.show_value(NO_ANSWER)
        self._show_phase()
        was_requested, self._is_scan_requested = self._is_scan_requested, False
        if (
            was_requested and self.isVisible()
        ):  # if the lab was slow, whoever pressed may have left or locked the window
            self._measure()

    def _on_lookup_failed(self, error: Exception) -> None:
        self._is_scan_requested = False
        self._session.report_error(error, self)

    def _lacks_reason(self) -> bool:
        return bool(self._history and self._history.attempts and not self.reason.currentText().strip())

    def _on_scan_pressed(self) -> None:
        """Look the sample up again before scanning, since another bench may have scanned or listed it meanwhile."""
        if self._wants_container and self._delivery.lot:
            self._is_scan_requested = True
        elif self._typed_id():
            self._session.clear_error(self)
            self._is_scan_requested = True
            self._follow_entry()
        elif not (lot := self._delivery.lot):
            self._measure()
        elif is_practice_lot(lot.number):
            self._take_container()
            self._is_scan_requested = True
        else:  # one press too many must not scan the last container's powder as the next one
            self._session.report_error(HerbscanError(_(TAKE_CONTAINER)), self)

    def _measure(self) -> None:
        try:
            sample = SampleDetails.of(sample_id=self._typed_id(), product=self._session.product, **self.details.texts())
        except HerbscanError as error:
            self._session.report_error(error, self)
            return
        if not self._lacks_reason():
            self._details_belong_to = sample.sample_id
            self._session.measure(sample, self.reason.value() if self._history and self._history.attempts else "")
        self._return_after_press()

    def _show_phase(self) -> None:
        session, history = self._session, self._history
        self.sample_id.setReadOnly(session.phase.is_measuring)
        offered = self._delivery.next_id if self._delivery.lot else ""
        offered = self.sample_id.fontMetrics().elidedText(offered, Qt.TextElideMode.ElideLeft, OFFERED_WIDTH)
        self.sample_id.setPlaceholderText(f"↓ {offered}" if offered else _("Type or scan"))
        self.reason.setEnabled(not session.phase.is_measuring)
        can_identify = len(self._today.product_titles()) > 1 and not session.setup.collecting
        self.identify.setVisible(can_identify and not session.phase.is_measuring)
        self.identify.setEnabled(session.phase == Phase.READY and not session.blocked)
        self.scan_controls.cancel.setVisible(self.identify.isHidden())
        self.earlier.setText(history.text() if history else "")
        self.reason.setVisible(bool(history and history.attempts))
        self.own_id.setVisible(bool(history and history.other_lots) and self._is_lot_assumed())
        is_blocked = session.phase == Phase.READY and overrides.overridable(session.findings) is not None
        self.override.setVisible(self._may_override and is_blocked)
        self.scan_controls.ready_prompt = self._ready_prompt()
        self.scan_controls.show_phase()

    def _ready_prompt(self) -> str:
        bench = self._session.bench
        if not self._typed_id():
            if self._delivery.lot:
                return _(TAKE_CONTAINER)
            if self._today.worklist:
                return _("Ready. Enter the sample ID, or press ↓ for the next on the worklist.")
            return _("Ready. Enter the sample ID.")
        if self._lacks_reason():
            return _("Rescan or mistake? Give a reason, or correct the ID.")
        if bench and any(station.identity.needs_person and station.needs_reference for station in bench.in_use):
            return _("Press Scan. The white tile comes first.")
        if bench and (first := next((station for station in bench.in_use if station.has_cup), None)):
            return on_instrument(first.number, _("Fill the cup, then press Scan."))
        return _("Press Scan.")

    def _on_sample_ended(self, is_done: bool) -> None:
        """Get ready for the next sample. One that needs another try keeps its details until the ID changes."""
        self._details_belong_to = self._typed_id()
        self.reason.show_value("")
        if is_done:
            self._picked_for = None
            self.sample_id.clear()
        self._restart_lookup()
        self._return_to_id()

    def _identify(self) -> None:
        self._session.identify(self._typed_id() or UNNAMED)

    def _override(self) -> None:
        session = self._session
        if not session.bench or not (finding := overrides.overridable(session.findings)):
            return
        effect = _(
            "An override allows results for {hours} hours. Its reason prints on each of their reports.",
            hours=overrides.LIFE_H,
        )
        store = partial(
            overrides.override, session.lab.access, session.bench.station_numbered(finding.instrument).logbook, finding
        )
        dialog = NoteDialog(self, session, _("Override"), sentences(finding.text(), effect), store, is_signed=True)
        dialog.accepted.connect(session.notify_logged)
