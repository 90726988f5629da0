"""Make QA's and the administrator's pictures in docs/images from the real window, on the simulator.

`python packaging/qa_screenshots.py`
"""

import os
import threading
from contextlib import closing
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from zipfile import ZipFile

import numpy as np
from PySide6.QtCore import QEventLoop
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from herbscan.appliance.backup.backups import Backups
from herbscan.appliance.bench.guide import BenchOperator
from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.commands.terminal import TerminalGuide
from herbscan.appliance.lab import approvals
from herbscan.appliance.lab.deliveries import register_lot
from herbscan.appliance.lab.lot_status import LotDisposition
from herbscan.appliance.lab.lots import lot_status, sign_lot, why_not_release
from herbscan.appliance.lab.roles import Role
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.users import Users
from herbscan.appliance.qt.administration.trail_page import TrailPage
from herbscan.appliance.qt.administration.users_page import UsersPage
from herbscan.appliance.qt.follow_up.page import FollowUpPage
from herbscan.appliance.qt.quality.lots_page import LotsPage
from herbscan.appliance.qt.quality.products_page import ProductsPage
from herbscan.appliance.qt.quality.review_page import ReviewPage
from herbscan.appliance.qt.quality.trends_page import TrendsPage
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.window import BenchWindow
from herbscan.appliance.records import clock
from herbscan.models.method_file import DEMO_PATH, MethodFile, load_method, pack_method, unpack_method

PICTURES = Path(__file__).parents[1] / "docs" / "images"
PASSWORD = "for the pictures"
ACCOUNTS = {"admin": ("Administrator", Role.ADMINISTRATOR), "op": ("Operator", Role.OPERATOR), "qa": ("QA", Role.QA)}
PAGES: dict[str, dict[str, type[Page]]] = {  # by the login that sees them, and then by the picture's name
    "qa": {
        "lots": LotsPage,
        "review": ReviewPage,
        "hplc": FollowUpPage,
        "trends": TrendsPage,
        "products": ProductsPage,
    },
    "admin": {"users": UsersPage, "trail": TrailPage},
}
PRODUCTS = {
    "powder": ("Simulated powder", "模拟粉末"),
    "slices": ("Simulated slices", "模拟饮片"),
    "granules": ("Simulated granules", "模拟颗粒"),
}
DELIVERIES = [  # days ago, product, lot, supplier, declared origin, and the origin of each container
    (75, "powder", "L2611", "Supplier A", "DJ", ["DJ"] * 4),
    (60, "powder", "B-118", "Supplier B", "ZT", ["ZT"] * 4),
    (52, "slices", "S-4407", "Supplier C", "DJ", ["DJ"] * 3),
    (41, "powder", "L2650", "Supplier A", "DJ", ["DJ"] * 4),
    (22, "powder", "B-131", "Supplier B", "LS", ["LS"] * 4),
    (9, "granules", "G-0912", "Supplier C", "DJ", ["DJ"] * 3),
    (0, "slices", "S-4520", "Supplier B", "DJ", ["DJ"] * 3),
    (0, "powder", "L2701", "Supplier A", "DJ", ["DJ", "DJ", "DJ", "DF", "DJ", "DJ"]),
]


def renamed(demo: MethodFile, name: str, label: str, label_zh: str, version: str = "1") -> MethodFile:
    """Return the demo method as the method of another product."""
    product = demo.method.product.model_copy(update={"name": name, "label": label, "label_zh": label_zh})
    with ZipFile(BytesIO(demo.content)) as archive:
        graphs = {graph.file: archive.read(graph.file) for graph in demo.method.graphs}
    known = np.array([answer.spectrum for answer in demo.method.known_answers])
    return unpack_method(
        pack_method(
            demo.method.model_copy(update={"product": product, "version": version}),
            graphs,
            demo.validation_json().decode(),
            known,
            demo.sample_members(),
        ),
        name,
    )


def fill(lab: Lab) -> None:
    """Give a new lab its accounts, three products with approved methods, a draft, and simulated deliveries."""
    demo, now = load_method(DEMO_PATH), clock.now()
    methods = {name: renamed(demo, name, *labels) for name, labels in PRODUCTS.items()}
    operator = BenchOperator(TerminalGuide(waits=False), threading.Event())
    for name, (full_name, role) in ACCOUNTS.items():
        Users(lab.database, lab.access).add(name, full_name, role, PASSWORD, temporary=False)
    for method_file in methods.values():
        approvals.submit(lab, method_file)
    lab.access.log_in("qa", PASSWORD)
    for method_file in methods.values():
        approvals.approve(lab, method_file.sha256, PASSWORD, reason="For practice")
    for days, product, lot_number, supplier, declared, origins in DELIVERIES:
        with patch.object(clock, "now", return_value=now - timedelta(days=days)):
            lab.access.log_in("op", PASSWORD)
            lot = register_lot(lab, lot_number, product, len(origins), supplier=supplier, declared_origin=declared)
            for container, origin in enumerate(origins, 1):
                with closing(Bench(lab, f"sim:?origin={origin}", methods[product])) as bench:
                    bench.measure(f"{lot_number}-{container:02}", declared, operator, lot=lot_number, supplier=supplier)
            lab.access.log_in("qa", PASSWORD)
            if days and not why_not_release(status := lot_status(lab, lot)):
                sign_lot(lab, status, LotDisposition.RELEASED, PASSWORD)
    lab.access.log_in("admin", PASSWORD)
    approvals.submit(lab, renamed(demo, "powder", *PRODUCTS["powder"], version="2"))


def settle(window: BenchWindow) -> None:
    """Wait until nothing is being read, and what was read has been laid out."""
    window.building.finish()
    for _round in range(5):
        QApplication.processEvents()
        while not window.session.is_idle:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def take_pictures(lab: Lab, login: str, pages: dict[str, type[Page]]) -> None:
    """Open the window as one user, and save a picture of each page."""
    lab.access.log_in(login, PASSWORD)
    with closing(BenchWindow(lab)) as window:
        window.resize(1366, 730)
        window.show()
        for name, page_class in pages.items():
            settle(window)
            page = window.show_page(page_class)
            settle(window)
            if isinstance(page, TrendsPage):
                page.product.setCurrentIndex(page.product.findData("powder"))
                page.refresh()
            elif isinstance(page, TrailPage):
                page.changes_only.click()
            settle(window)
            picture = window.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
            picture.save(str(PICTURES / f"{name}.png"), quality=0)


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    with TemporaryDirectory() as folder, closing(Lab(Path(folder, "lab"))) as lab:
        fill(lab)
        Backups(lab.database).back_up(Path(folder, "backup.zip"))
        for login, pages in PAGES.items():
            take_pictures(lab, login, pages)
    application.quit()


if __name__ == "__main__":
    main()
