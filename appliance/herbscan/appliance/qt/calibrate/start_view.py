"""The Calibrate page's first screen: update a product's method, or start a new product."""

from functools import partial

from PySide6.QtWidgets import QWidget

from herbscan.appliance.lab.products import LabProduct
from herbscan.appliance.qt.calibrate.controller import CalibrationController
from herbscan.appliance.qt.widgets.controls import button, caption, label, text_field
from herbscan.appliance.qt.widgets.file_dialogs import choose_file
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, lay_out, row
from herbscan.appliance.qt.widgets.tables import STRETCH, SectionedText, Table
from herbscan.models.language import _
from herbscan.models.training_records.config import preset_path, read_config


class StartView(QWidget):
    def __init__(self, controller: CalibrationController) -> None:
        super().__init__()
        self._controller, self._shown = controller, list[LabProduct]()
        self.products = Table(
            {_("Product"): STRETCH, _("Version"): 80, _("Foreign materials"): 130, "": 48}, _("Products")
        )
        self.name = text_field(_("Name"))
        self.update_chosen, self.start = (
            button(_("Update its method"), "primary"),
            button(_("Start a new product"), "primary"),
        )
        self.from_file, self.from_preset = button(_("Configuration file…")), button(_("Gastrodia (built in)"))
        hint = _("Add a few samples of a new season, foreign materials or limits. The method keeps its own samples.")
        self._own = own = Card(
            _("UPDATE A METHOD"), label(hint, "note", wraps=True), row(self.update_chosen, SPACER), (self.products, 1)
        )
        needs = SectionedText(_("What you need"))
        needs.show_sections(
            {
                _("What you need"): [
                    _("Scans of 100 samples or so, from many lots, with their HPLC values."),
                    _("Scans of five or more samples of each look-alike and adulterant."),
                    _("Your lab's limit for each content."),
                    _("For approval, 20 further samples with HPLC values, to validate the method on."),
                ]
            }
        )
        new = Card(
            _("NEW PRODUCT"),
            row(caption(_("Name")), self.name, self.start, SPACER),
            label(_("Or start with names, origins and limits that are written down already:"), "note", wraps=True),
            row(self.from_file, self.from_preset, SPACER),
            (needs, 1),
        )
        new.column.setSpacing(12)
        self.name.setFixedWidth(260)
        lay_out(self, row((own, 1), (new, 1)))

        self.update_chosen.clicked.connect(self._update)
        self.products.itemActivated.connect(self._update)
        self.start.clicked.connect(self._start)
        self.name.returnPressed.connect(self._start)
        self.from_file.clicked.connect(self._ask_for_file)
        self.from_preset.clicked.connect(
            lambda: controller.start_product(lambda: read_config(preset_path("gastrodia")))
        )

    def show_state(self) -> None:
        methods = self._controller.products
        if self._shown != list(methods):
            self._shown = list(methods)
            self.products.show_rows(
                [
                    (
                        product.title(),
                        method.version,
                        str(len(method.foreign_materials) or _("Never challenged")),
                        _("SIM") * product.simulated,
                    )
                    for product, method in methods.items()
                ]
            )
            self.products.select_row(0)
        self._own.setVisible(bool(methods))

    def _update(self) -> None:
        for chosen in self.products.selected_rows():
            self._controller.start_update(self._shown[chosen])

    def _start(self) -> None:
        self._controller.start_product(partial(str, self.name.text()))

    def _ask_for_file(self) -> None:
        kinds = _("Configurations (*.toml);;All files (*)")
        choose_file(
            self,
            _("Choose a configuration"),
            kinds,
            lambda path: self._controller.start_product(partial(read_config, path)),
        )
