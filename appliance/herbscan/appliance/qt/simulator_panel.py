"""What lies in the simulator's cup, and what is wrong with the instrument."""

from collections.abc import Iterable
from urllib.parse import parse_qsl, urlencode

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFormLayout

from herbscan.appliance.flow import Event
from herbscan.appliance.lab.records import SIMULATOR_URL
from herbscan.appliance.qt.session import Session
from herbscan.appliance.qt.theme import Card
from herbscan.appliance.station import is_simulator
from herbscan.drivers.simulator.options import Fault, Sample
from herbscan.drivers.simulator.study import ORIGINS


class SimulatorPanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("SIMULATOR")
        self._session = session
        self._form = QFormLayout()
        self.column.addLayout(self._form)
        self.choices = {
            "sample": self._add_choice("In the cup", _spelt_out(Sample)),
            "origin": self._add_choice("Origin", {"": "Any"} | {name: name for name in ORIGINS}),
            "fault": self._add_choice("Fault", _spelt_out(Fault)),
        }
        session.changed.connect(self._show_phase)

    def _add_choice(self, title: str, texts: dict[str, str]) -> QComboBox:
        choice = QComboBox()
        choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for value, text in texts.items():
            choice.addItem(text, value)
        choice.view().setMinimumWidth(choice.view().sizeHintForColumn(0))
        choice.activated.connect(self._reconnect)
        self._form.addRow(title, choice)
        return choice

    def _options(self) -> dict[str, str]:
        return {name.lower(): value for name, value in parse_qsl(self._session.url.partition("?")[2])}

    def _show_phase(self) -> None:
        self.setVisible(is_simulator(self._session.url))
        self.setEnabled(self._session.allows(Event.SETUP_CHOSEN))
        if self.isEnabled():
            for name, choice in self.choices.items():
                found = choice.findData(self._options().get(name, ""), flags=Qt.MatchFlag.MatchFixedString)
                choice.setCurrentIndex(max(found, 0))

    def _reconnect(self) -> None:
        options = self._options() | {
            name: choice.currentData() if choice.currentIndex() else "" for name, choice in self.choices.items()
        }
        query = urlencode({name: value for name, value in options.items() if value})
        self._session.reconnect(f"{SIMULATOR_URL}?{query}")


def _spelt_out(values: Iterable[str]) -> dict[str, str]:
    return {str(value): value.replace("_", " ").capitalize() for value in values}
