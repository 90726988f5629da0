"""Shows one lot: its decision, its contents and each container, with the actions that end its day."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal

from herbscan.appliance.lab.deliveries import Lot
from herbscan.appliance.lab.lot_status import LotDisposition, LotStatus
from herbscan.appliance.lab.lots import lot_status, why_not_release
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.qa.lot_overview import (
    ContainerLine,
    container_lines,
    lot_decision,
    lot_disposition,
    spread_cells,
    spread_header,
)
from herbscan.appliance.qt.quality.content_plots import draw_containers
from herbscan.appliance.qt.quality.lot_dialogs import LotDetailsDialog, SignLotDialog
from herbscan.appliance.qt.widgets.controls import ElidedLabel, button, label, set_primary
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, row
from herbscan.appliance.qt.widgets.plots import plain_plot
from herbscan.appliance.qt.widgets.tables import Banner, Table
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.outcome import Outcome
from herbscan.models.language import _, sentences

DECISION_COLUMN = 2


class LoadedLot(NamedTuple):
    status: LotStatus
    lines: list[ContainerLine]


class LotView(Card):
    changed = Signal(object)  # with the lot
    result_chosen = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._tasks = session, BackgroundTasks(self, session)
        self.status: LotStatus | None = None
        self._lines: list[ContainerLine] = []
        self.title, self.facts, self.banner = ElidedLabel("strong"), label(role="note", wraps=True), Banner()
        self.spreads, self._plot = Table.fitted(spread_header(), _("Limits and contents"), ()), plain_plot()
        self.spreads.header().setStretchLastSection(True)
        self._plot.setMinimumSize(160, 120)
        header = "", _("Sample"), _("Decision"), _("Result"), _("Origin found"), _("Remarks")
        self.containers = Table.fitted(header, _("Containers"), (5,)).wrap(5)
        self.details, self.open_result = button("", "small"), button(_("Open the result"))
        self.reject_lot, self.release_lot = button(_("Reject…"), "urgent"), button(_("Release the lot…"), "primary")
        self.certificate, self.hint = button(_("Certificate")), label(role="note", wraps=True)
        self.add(row((self.title, 1), self.details), self.facts, self.banner)
        self._contents = row((self.spreads, 2), (self._plot, 1))
        self.add(self._contents, self.containers, SPACER)
        self.add(row(self.open_result, (self.hint, 1), self.reject_lot, self.release_lot, self.certificate))

        self.spreads.row_selected.connect(self._draw)
        self.containers.row_selected.connect(self._allow_opening)
        self.containers.itemActivated.connect(self._choose_result)
        self.open_result.clicked.connect(self._choose_result)
        self.details.clicked.connect(self._edit)
        self.release_lot.clicked.connect(partial(self._sign, LotDisposition.RELEASED))
        self.reject_lot.clicked.connect(partial(self._sign, LotDisposition.REJECTED))
        self.show_nothing("", "")

    def show_nothing(self, headline: str, explanation: str) -> None:
        self._tasks.cancel_read()
        self.status = None
        self.banner.show_outcome(None, headline, explanation)
        for text in self.title, self.facts, self.hint:
            text.setText("")
        tables = self.spreads, self._plot, self.containers
        for part in *tables, self.details, self.open_result, self.reject_lot, self.release_lot, self.certificate:
            part.hide()

    def open(self, lot: Lot, product_title: str) -> None:
        def read() -> LoadedLot:
            return LoadedLot(status := lot_status(lab, lot), container_lines(status))

        lab = self._session.lab
        self.disable_actions()
        self._tasks.read(read, partial(self._show, product_title))

    def disable_actions(self) -> None:
        """Disable the actions until the lot is read again, so that nothing is signed that is not on the screen."""
        for action in self.details, self.reject_lot, self.release_lot, self.certificate:
            action.setEnabled(False)

    def _show(self, product_title: str, loaded: LoadedLot) -> None:
        self.status, self._lines = status, lines = loaded
        lot = status.lot
        self.title.setText("  ·  ".join(filter(None, [_("Lot {name}", name=lot.number), product_title, lot.supplier])))
        self.facts.setText(_facts(status))
        decision, disposition = lot_decision(status), lot_disposition(status)
        if status.signature:
            explanation = f"{disposition.explanation}\n{decision.title}  ·  {decision.explanation}"
            self.banner.show_outcome(disposition.outcome, disposition.title, explanation)
        else:
            explanation = sentences(decision.explanation, disposition.explanation)
            self.banner.show_outcome(decision.outcome, decision.title, explanation)
        self.spreads.show_rows(list(map(spread_cells, status.spreads)))
        self.spreads.select_row(0)
        for part in self.spreads, self._plot:
            part.setVisible(bool(status.spreads))
        self._show_containers(status, lines)
        self._show_actions(status)

    def _show_containers(self, status: LotStatus, lines: list[ContainerLine]) -> None:
        rows = [
            [
                str(number),
                line.result.sample_id,
                line.headline,
                line.values_text,
                line.origin,
                line.remarks,
            ]
            for number, line in enumerate(lines, 1)
        ]
        rows += [["", sample_id, _("Not scanned yet")] for sample_id in status.waiting]
        self.containers.show_rows(rows, [line.outcome for line in lines], DECISION_COLUMN)
        self.containers.setColumnHidden(4, not any(line.origin for line in lines))
        self.containers.show()
        # The two tables share the height by their rows. The containers come first, and may take two thirds.
        contents = min(len(status.spreads) + 3, 7) * bool(status.spreads)
        self.column.setStretchFactor(self._contents, contents)
        self.column.setStretchFactor(self.containers, min(len(rows) + 3, 2 * contents or 1))
        self.open_result.setVisible(bool(lines))
        exceptions = [row for row, line in enumerate(lines) if line.is_exception]
        self.containers.select_row(min(exceptions, key=lambda row: lines[row].outcome == Outcome.PASS, default=0))

    def _show_actions(self, status: LotStatus) -> None:
        session, is_registered = self._session, bool(status.lot.id)
        has_user, signed = session.lab.access.user is not None, status.signature and status.signature.disposition
        may_sign = session.may(Right.REVIEW) and has_user
        self.details.setText(_("Correct…") if is_registered else _("Register…"))
        self.details.setVisible(session.may(Right.REVIEW if is_registered else Right.SCAN))
        self.release_lot.setVisible(may_sign and signed != LotDisposition.RELEASED)
        self.release_lot.setEnabled(is_registered and not why_not_release(status))
        self.reject_lot.setVisible(may_sign and signed != LotDisposition.REJECTED)
        self.reject_lot.setEnabled(is_registered)
        self.details.setEnabled(True)
        self.certificate.setEnabled(bool(status.samples))
        self.certificate.show()
        set_primary(self.certificate, bool(signed))
        set_primary(self.release_lot, not signed)
        if not has_user:
            self.hint.setText(_("Releasing a lot needs accounts. Until then its certificate is a draft."))
        elif not is_registered:
            self.hint.setText(_("Register the lot to release or reject it.") * may_sign)
        else:
            is_open = may_sign and not signed and bool(why_not_release(status))
            self.hint.setText(_("Only a lot that passes can be released.") * is_open)

    def _draw(self, row: int) -> None:
        if self.status:
            draw_containers(self._plot, self.status.spreads[row], self._lines)

    def _allow_opening(self, row: int) -> None:
        self.open_result.setEnabled(row < len(self._lines))

    def _choose_result(self) -> None:
        if 0 <= (row := self.containers.currentIndex().row()) < len(self._lines):
            self.result_chosen.emit(self._lines[row].result.id)

    def _edit(self) -> None:
        if self.status:
            LotDetailsDialog(self, self._session, self.status.lot).saved.connect(self.changed)

    def _sign(self, disposition: LotDisposition) -> None:
        if status := self.status:
            dialog = SignLotDialog(self, self._session, status, self.title.text(), self._lines, disposition)
            dialog.accepted.connect(partial(self.changed.emit, status.lot))


def _facts(status: LotStatus) -> str:
    lot = status.lot
    facts = {
        _("Containers"): lot.containers or _("Not registered"),
        _("Sampling plan"): lot.plan and lot.plan.label,
        _("Declared origin"): lot.declared_origin,
    }
    texts = [_("{what}: {reason}", what=name, reason=fact) for name, fact in facts.items() if fact]
    return "  ·  ".join([*[_("SIMULATED")] * status.simulated, *texts])
