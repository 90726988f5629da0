"""A person at the real window."""

from PySide6.QtCore import Qt

from herbscan.appliance.bench.flow import Phase
from herbscan.appliance.qt.bench.delivery_dialog import DeliveryDialog

PATIENCE_MS = 30_000
MAX_STEPS = 50  # well over a qualification's


class Operator:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def reach(self, phase):
        session = self.window.session

        def is_reached():
            assert session.phase == phase, (session.step, session.problem)

        self.qtbot.waitUntil(is_reached, timeout=PATIENCE_MS)

    def press(self, key):
        self.qtbot.keyClick(self.window.focusWidget() or self.window, key)
        if key == Qt.Key.Key_F5 and self.window.login_controller.screen is None:
            self.until(lambda: not self.window.bench.sample.is_looking_up)

    def settle(self):
        self.until(lambda: self.window.session.is_idle and self.window.building.is_done)

    def begin(self, sample_id):
        self.reach(Phase.READY)
        self.qtbot.keyClicks(self.window.bench.sample.sample_id, sample_id)
        self.press(Qt.Key.Key_Return)
        self.press(Qt.Key.Key_F5)

    def finish(self):
        """Returns each instruction that was given."""
        instructions = []
        for _ in range(MAX_STEPS):
            self.until(lambda: self.window.session.phase in (Phase.WAITING, Phase.READY))
            if self.window.session.phase == Phase.READY:
                return instructions
            instructions.append(self.window.page.scan_controls.prompt.text())
            self.press(Qt.Key.Key_F5)
        raise AssertionError(f"F5 does not get past: {instructions[-1]}")

    def scan(self, sample_id):
        self.begin(sample_id)
        return self.finish()

    def pick_product(self, name):
        self.reach(Phase.READY)
        box = self.window.bench.sample.details.product
        self.until(lambda: box.findData(name) >= 0)
        box.setCurrentIndex(box.findData(name))
        box.activated.emit(box.currentIndex())
        self.settle()

    def register(self, product, supplier, lot, containers, origin=""):
        self.reach(Phase.READY)
        self.window.bench.sample.details.register.click()
        dialog = self.window.findChildren(DeliveryDialog)[-1]
        self.until(lambda: dialog.product.findData(product) >= 0)
        dialog.product.setCurrentIndex(dialog.product.findData(product))
        dialog.product.activated.emit(dialog.product.currentIndex())
        dialog.supplier.setEditText(supplier)
        dialog.lot.setText(lot)
        dialog.declared.setEditText(origin)
        dialog.containers.setText(str(containers))
        with self.qtbot.waitSignal(dialog.saved, timeout=PATIENCE_MS):
            dialog.save.click()
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        self.settle()

    def scan_container(self):
        """Two keys begin it."""
        self.settle()
        self.press(Qt.Key.Key_Down)
        self.run_page()
        self.settle()
        return self.window.bench.answer.headline.text()

    def show_page(self, kind):
        self.reach(Phase.READY)
        return self.window.show_page(kind)

    def run_page(self):
        self.press(Qt.Key.Key_F5)
        return self.finish()
