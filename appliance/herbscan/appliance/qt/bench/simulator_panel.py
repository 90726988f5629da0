"""Chooses the simulator's sample, its share, the origin and the fault."""

from urllib.parse import parse_qsl, urlencode

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFormLayout

from herbscan.appliance.bench.flow import BenchEvent
from herbscan.appliance.lab.stored_settings import SIMULATOR_URL
from herbscan.appliance.qt.widgets.controls import allow_shrinking, combo_box
from herbscan.appliance.qt.widgets.layouts import Card
from herbscan.appliance.qt.work.session import Session
from herbscan.drivers.simulator.options import FOREIGN_MATERIALS, SimulatedMaterial, SimulatorFault
from herbscan.drivers.simulator.study import ORIGINS
from herbscan.models.language import N_, _

SAMPLES: dict[str, str] = {
    SimulatedMaterial.GASTRODIA: N_("Gastrodia"),
    SimulatedMaterial.POTATO: N_("Potato"),
    SimulatedMaterial.CANNA: N_("Canna"),
    SimulatedMaterial.DAHLIA: N_("Dahlia"),
    SimulatedMaterial.POTATO_STARCH: N_("Potato starch"),
    SimulatedMaterial.DEXTRIN: N_("Dextrin"),
    SimulatedMaterial.EXTRACTED_RESIDUE: N_("Extracted residue"),
    SimulatedMaterial.ADULTERATED: N_("Adulterated"),
    SimulatedMaterial.WET: N_("Wet"),
    SimulatedMaterial.EMPTY_CUP: N_("Empty cup"),
    SimulatedMaterial.CHECK_SAMPLE: N_("Check sample"),
    SimulatedMaterial.WAVELENGTH_STANDARD: N_("Wavelength standard"),
    SimulatedMaterial.GREY_10: N_("Grey 10"),
    SimulatedMaterial.GREY_20: N_("Grey 20"),
    SimulatedMaterial.GREY_40: N_("Grey 40"),
    SimulatedMaterial.GREY_80: N_("Grey 80"),
    SimulatedMaterial.GREY_99: N_("Grey 99"),
}
FAULTS: dict[str, str] = {
    SimulatorFault.NONE: N_("None"),
    SimulatorFault.SATURATION: N_("Saturation"),
    SimulatorFault.DEAD_LAMP: N_("Dead lamp"),
    SimulatorFault.COLD_LAMP: N_("Cold lamp"),
    SimulatorFault.DIRTY_TILE: N_("Dirty tile"),
    SimulatorFault.DISCONNECT: N_("Disconnect"),
    SimulatorFault.NOISE: N_("Noise"),
    SimulatorFault.SHIFTED_AXIS: N_("Shifted axis"),
    SimulatorFault.DRIFT: N_("Drift"),
    SimulatorFault.ODD_PACK: N_("Odd pack"),
}
PERCENTS = ("100", "50", "30", "20", "10", "5", "2", "1")


class SimulatorPanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__(_("SIMULATOR"))
        self._session = session
        self._form = QFormLayout()
        self.add(self._form)
        self.choices = {
            "sample": self._add_choice(_("In the cup"), _translated(SAMPLES)),
            "percent": self._add_choice(_("Share"), {percent: f"{percent} %" for percent in PERCENTS}),
            "origin": self._add_choice(_("Origin"), {"": _("Any")} | {name: name for name in ORIGINS}),
            "fault": self._add_choice(_("Fault"), _translated(FAULTS)),
        }
        session.changed.connect(self._show_phase)
        self.choices["percent"].setToolTip(_("The rest is Gastrodia."))
        self._show_choices()
        if not session.setup.is_simulator:  # showing it here, with no parent yet, would open a window
            self.hide()

    def _add_choice(self, title: str, texts: dict[str, str]) -> QComboBox:
        box = allow_shrinking(combo_box(title, texts))
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0))
        box.activated.connect(self._reconnect)
        self._form.addRow(title, box)
        return box

    def _show_phase(self) -> None:
        self.setVisible(self._session.setup.is_simulator)
        self._show_choices()

    def _show_choices(self) -> None:
        self.setEnabled(self._session.allows(BenchEvent.SETUP_CHOSEN))
        if self.isEnabled():
            options, share = _options(self._session.setup.urls[0]), self.choices["percent"]
            if (percent := options.get("percent")) and share.findData(percent) < 0:
                share.addItem(f"{percent} %", percent)  # the URL may hold any share
            for name, box in self.choices.items():
                index = box.findData(options.get(name, ""), flags=Qt.MatchFlag.MatchFixedString)
                box.setCurrentIndex(max(index, 0))
            self._form.setRowVisible(share, self._is_foreign())

    def _is_foreign(self) -> bool:
        return self.choices["sample"].currentData() in FOREIGN_MATERIALS

    def _reconnect(self) -> None:
        chosen = {name: box.currentData() if box.currentIndex() else "" for name, box in self.choices.items()}
        if not self._is_foreign():
            chosen["percent"] = ""
        all_options = (_options(url) | chosen for url in self._session.setup.urls)
        queries = (urlencode({name: value for name, value in options.items() if value}) for options in all_options)
        self._session.reconnect([f"{SIMULATOR_URL}?{query}" for query in queries])


def _options(url: str) -> dict[str, str]:
    return {name.lower(): value for name, value in parse_qsl(url.partition("?")[2])}


def _translated(texts: dict[str, str]) -> dict[str, str]:
    return {str(value): _(text) for value, text in texts.items()}
