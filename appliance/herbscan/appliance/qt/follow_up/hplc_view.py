"""Lists the samples that wait for HPLC, and those whose values have come back."""

from pathlib import Path

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.hplc_candidates import DRAWN_PERCENT
from herbscan.appliance.lab.lot_status import LotStatus
from herbscan.appliance.lab.lots import lot_of, lot_status
from herbscan.appliance.qa.hplc.assays import (
    HplcComparison,
    comparison_header,
    recent_comparisons,
)
from herbscan.appliance.qa.hplc.sending import SendList, samples_to_send, write_request
from herbscan.appliance.qt.follow_up.import_dialog import ImportDialog
from herbscan.appliance.qt.follow_up.view import SHOWN_ROWS, FollowUpView
from herbscan.appliance.qt.widgets.controls import ElidedLabel, button, label
from herbscan.appliance.qt.widgets.file_dialogs import choose_file
from herbscan.appliance.qt.widgets.hplc_dialog import HplcDialog
from herbscan.appliance.qt.widgets.layouts import SPACER, Card
from herbscan.appliance.qt.widgets.tables import Table
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.results.lot_summary import lot_headline
from herbscan.models.language import _, sentences

SHOWN_ASSAYS = 200


class HplcView(FollowUpView):
    has_period = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._compared: list[HplcComparison] = []
        self.save_list, self.import_values = button(_("Save the sheet…"), "primary"), button(_("Import values…"))
        self._waiting: list[Result] = []
        self.type_value, header = button(_("Type a value…")), (_("Sample ID"), _("Lot"), _("Time"), _("Why"))
        self.waiting = Table.fitted([*header, _("Product")], _("TO SEND TO HPLC"), (3,))
        self.back = Table.fitted([*comparison_header(), _("Product")], _("BACK FROM HPLC"), (3,)).wrap(3)
        for table in self.waiting, self.back:
            table.header().moveSection(table.columnCount() - 1, 1)
        self._note, self.lot = label(role="note", wraps=True), ElidedLabel("fact")
        self._lot_tasks = BackgroundTasks(self, session)
        upper = Card(
            _("TO SEND TO HPLC"), (self.waiting, 1), self._note, beside=(SPACER, self.type_value, self.save_list)
        )
        self._lower = Card(_("BACK FROM HPLC"), (self.back, 1), self.lot, beside=(SPACER, self.import_values))
        self.add((upper, 1), (self._lower, 1))
        self.save_list.clicked.connect(self._save)
        self.import_values.clicked.connect(self._choose_sheet)
        self.type_value.clicked.connect(self._type_value)
        self.waiting.itemActivated.connect(self._type_value)
        self.back.row_selected.connect(self._read_lot)

    def read(self) -> None:
        lab, (simulated, since) = self._lab, self.scope

        def read() -> tuple[SendList, list[HplcComparison]]:
            waiting = samples_to_send(lab, since, simulated=simulated, limit=SHOWN_ROWS)
            return waiting, recent_comparisons(lab, simulated=simulated, limit=SHOWN_ASSAYS)

        self._tasks.read(read, lambda loaded: self._show(*loaded))

    def open_sheet(self, path: Path) -> ImportDialog:
        dialog = ImportDialog(self.window(), self._session, path, simulated=self.scope.simulated)
        dialog.accepted.connect(self.on_changed)
        return dialog

    def _show(self, waiting: SendList, back: list[HplcComparison]) -> None:
        self._lot_tasks.cancel_read()
        samples, self._compared = waiting.samples, back
        self._waiting = [sample.result for sample in samples]
        rows = [[*sample.cells(), sample.result.method.product.title()] for sample in samples]
        self.waiting.show_rows(rows, [result.outcome for result in self._waiting], 3)
        self.waiting.select_row(0)
        self.type_value.setEnabled(bool(samples))
        rows = [[*assay.cells(), assay.result.method.product.title()] for assay in back]
        self.back.show_rows(rows, [assay.outcome for assay in back], 4)
        self.back.setVisible(bool(back))
        self.column.setStretchFactor(self._lower, bool(back))
        self.save_list.setEnabled(bool(samples))
        count = _("Waiting: {count}.", count=str(len(samples)) + "+" * waiting.has_more)
        rule = _("Every fail, review and confirm goes, and {share} % of the rest at random.", share=DRAWN_PERCENT)
        self._note.setText(sentences(count, rule))
        self.lot.setText(
            _("HPLC decides, and the prediction stays on record. Choose a sample to see its lot.")
            if back
            else _("No HPLC values yet")
        )

    def _type_value(self) -> None:
        if rows := self.waiting.selected_rows():
            HplcDialog(self.window(), self._session, self._waiting[rows[0]]).accepted.connect(self.on_changed)

    def _read_lot(self, row: int) -> None:
        def show(status: LotStatus) -> None:
            self.lot.setText(lot_headline(status))

        result = self._compared[row].result
        if result.lot:
            self._lot_tasks.read(
                lambda: lot_status(self._lab, lot_of(self._lab, result), simulated=result.simulated), show
            )
        else:
            self._lot_tasks.cancel_read()
            self.lot.setText(_("This sample has no lot."))

    def _save(self) -> None:
        lab, (simulated, since) = self._lab, self.scope
        self.save_table(
            "hplc", lambda path: write_request(samples_to_send(lab, since, simulated=simulated).samples, path)
        )

    def _choose_sheet(self) -> None:
        choose_file(self, _("Import HPLC values"), "", self.open_sheet)
