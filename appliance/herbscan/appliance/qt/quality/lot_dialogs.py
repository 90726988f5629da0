"""The dialogs in which QA signs a lot, and states or corrects its containers."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QSpinBox, QWidget

from herbscan.appliance.lab.deliveries import Lot, correct_lot, register_lot
from herbscan.appliance.lab.lot_status import LotDisposition, LotStatus
from herbscan.appliance.lab.lots import NOTHING_TO_JUDGE, sign_lot
from herbscan.appliance.qa.lot_overview import ContainerLine, lot_decision
from herbscan.appliance.qt.widgets.controls import text_field
from herbscan.appliance.qt.widgets.dialogs import Dialog, NoteDialog
from herbscan.appliance.qt.widgets.tables import SectionedText
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.sampling_plan import MAX_CONTAINERS
from herbscan.models.language import _


class SignLotDialog(NoteDialog):
    """Lists a lot's exceptions above the signature that releases or rejects it."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        status: LotStatus,
        title: str,
        lines: Sequence[ContainerLine],
        disposition: LotDisposition,
    ) -> None:
        def store(reason: str, password: str) -> None:
            sign_lot(session.lab, status, disposition, password, reason)

        listing, decision = SectionedText(_("Exceptions")), lot_decision(status)
        exceptions = [
            "  ·  ".join(filter(None, [line.result.sample_id, line.headline, line.values_text, line.remarks]))
            for line in lines
            if line.is_exception
        ]
        listing.show_sections(
            {
                decision.title: [decision.explanation],
                _("Exceptions: {count}", count=len(exceptions)): exceptions or [_("No container stands out.")],
            }
        )
        listing.document().setDocumentMargin(8)
        listing.setMinimumHeight(180)
        if is_release := disposition == LotDisposition.RELEASED:
            action, question = _("Release the lot"), _("You release {lot}, and sign its results.", lot=title)
        else:
            action, question = _("Reject the lot"), _("You reject {lot}, and sign its results.", lot=title)
        comment = _("Comment (optional)") * (is_release and status.decision not in NOTHING_TO_JUDGE)
        super().__init__(
            parent, session, action, question, store, comment=comment, is_signed=True, parts=[(listing, 1)]
        )
        self.exceptions = listing
        self.setMinimumWidth(640)


class LotDetailsDialog(Dialog):
    """Registers a lot that only its samples name, or corrects a registered one. `saved` gives the lot."""

    def __init__(self, parent: QWidget, session: Session, lot: Lot) -> None:
        super().__init__(parent, session, _("Lot {name}", name=lot.number))
        self._lot = lot
        # It starts blank: a lot that is left at one container would be complete after one scan.
        self.containers = QSpinBox(maximum=MAX_CONTAINERS)
        self.containers.setSpecialValueText(" ")
        self.containers.setAccessibleName(_("Containers"))
        self.containers.setValue(lot.containers or 0)
        self.origin, self.reason = text_field(_("Declared origin"), lot.declared_origin), text_field(_("Reason"))
        for field in self.containers, self.origin, *[self.reason] * bool(lot.id):
            self.form.addRow(field.accessibleName(), field)
        self.ask(
            _("The old values stay on record, and any signature of the lot ends.")
            if lot.id
            else _("Count the containers, and type their number.")
        )

    def job(self) -> Callable[[], object]:
        lab, lot, containers, origin = self._session.lab, self._lot, self.containers.value(), self.origin.text()
        if lot.id:
            return partial(correct_lot, lab, lot, self.reason.text(), containers=containers, declared_origin=origin)
        return partial(
            register_lot, lab, lot.number, lot.product, containers, supplier=lot.supplier, declared_origin=origin
        )
