"""Make the operator's pictures in docs/images from the real window, on the simulator.

`python packaging/screenshots.py [FOLDER [WIDTH HEIGHT]]`. HERBSCAN_LANGUAGE chooses the language.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QApplication

from herbscan.appliance.bench.flow import Phase
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qt.bench.bench_page import BenchPage
from herbscan.appliance.qt.bench.delivery_dialog import DeliveryDialog
from herbscan.appliance.qt.bench.files_page import FilesPage
from herbscan.appliance.qt.instrument.check_page import CheckPage
from herbscan.appliance.qt.instrument.instrument_page import InstrumentPage
from herbscan.appliance.qt.shell.translator import translate_qt
from herbscan.appliance.qt.window import BenchWindow
from herbscan.appliance.qt.work.delivery import DeliveryModel
from herbscan.models.language import environment_language, set_language
from herbscan.models.method_file import DEMO

IMAGES = Path(__file__).parents[1] / "docs" / "images"
PATIENCE_S = 120
CHECKS = 8
SHADE = QColor(0, 0, 0, 90)  # behind a dialog, which has no frame off screen


class Camera:
    """Works the window as an operator would, and takes its picture."""

    def __init__(self, window: BenchWindow, folder: Path) -> None:
        self.window, self.session, self._folder = window, window.session, folder

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            if self.session.problem or time.monotonic() > deadline:
                raise SystemExit(self.session.problem or "The window did not get there in time.")
            QApplication.processEvents()
            time.sleep(0.005)

    def settle(self) -> None:
        for _round in range(2):  # the lists are read a moment after the work that changes them
            soon = time.monotonic() + 0.1
            self.wait_until(lambda soon=soon: time.monotonic() > soon and self.session.is_idle)

    def put_in_cup(self, options: str) -> None:
        self.session.reconnect([f"sim:?{options}"])
        self.settle()

    def press_through(self, start: Callable[[], object]) -> None:
        start()
        self.wait_until(lambda: self.session.phase.is_measuring)
        while self.session.phase.is_measuring:
            self.session.go_on()
            self.wait_until(lambda: self.session.phase != Phase.WORKING)
        self.settle()

    def scan_containers(self, count: int) -> None:
        for _container in range(count):
            self.window.bench.sample.sample_id.setText(self.session.service(DeliveryModel).next_id)
            self.press_through(self.window.bench.scan_controls.scan.click)

    def take(self, name: str) -> None:
        self.settle()
        picture = self.window.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
        if dialog := QApplication.activeModalWidget():
            with QPainter(picture) as painter:
                painter.fillRect(picture.rect(), SHADE)
                painter.drawPixmap(self.window.rect().center() - dialog.rect().center(), dialog.grab())
        picture.save(str(self._folder / f"{name}.png"), quality=0)


def run(*command: object) -> None:
    program, *arguments = map(str, command)
    subprocess.run([Path(sys.executable).with_name(program), *arguments], check=True, capture_output=True)


def practice(camera: Camera) -> None:
    camera.settle()
    camera.window.bench.sample.details.practise.click()
    camera.settle()
    camera.scan_containers(2)
    camera.take("answer")
    camera.scan_containers(1)


def delivery(camera: Camera) -> None:
    camera.window.bench.sample.details.register.click()
    dialog = camera.window.findChild(DeliveryDialog)
    dialog.supplier.setEditText("Supplier A")
    dialog.lot.setText("L2701")
    camera.settle()
    dialog.declared.show_value("DJ")
    dialog.containers.setText("20")
    camera.take("delivery")
    dialog.accept()
    camera.settle()
    camera.window.activateWindow()
    camera.settle()
    camera.put_in_cup("origin=DJ")
    camera.scan_containers(5)
    camera.put_in_cup("origin=DJ&sample=potato_starch&percent=30")
    camera.scan_containers(1)
    camera.take("window")
    camera.window.bench.sample.details.leave.click()


def daily_check(camera: Camera) -> None:
    camera.put_in_cup("sample=check_sample")
    for _check in range(CHECKS):
        camera.press_through(camera.window.show_page(CheckPage).scan_controls.scan.click)
    camera.take("check")
    camera.window.show_page(InstrumentPage)
    camera.take("instrument")


def unknown_sample(camera: Camera, work: Path) -> None:
    """Give the lab a second product, simulated canna, and ask what an unlabelled sample is."""
    (work / "canna.toml").write_text('name = "canna"\nlabel = "Canna"\nlabel_zh = "芭蕉芋"\n', encoding="utf-8")
    run("herbscan", "simulate", "--foreign", "canna", "--samples", 40, "-o", work / "canna.csv")
    run("herbscan-train", "fit", work / "canna.csv", "--config", work / "canna.toml", "-o", work / "canna.hsm")
    for method in work / "canna.hsm", DEMO:
        camera.session.setup.change_settings("", "", str(method))
    bench = camera.window.show_page(BenchPage)
    camera.put_in_cup("sample=canna")
    bench.sample.sample_id.setText("Unlabelled drum")
    camera.press_through(bench.sample.identify.click)
    camera.take("identify")


def files(camera: Camera, work: Path) -> None:
    run("herbscan", "simulate", "--samples", 12, "-o", work / "scans.csv")
    camera.window.show_page(FilesPage).open([work / "scans.csv"])
    camera.take("files")


def main(folder: str | Path = IMAGES, width: str = "1366", height: str = "730") -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    set_language(environment_language())
    translate_qt()
    Path(folder).mkdir(parents=True, exist_ok=True)
    with (
        TemporaryDirectory() as work,
        closing(Lab(Path(work, "lab"))) as lab,
        closing(BenchWindow(lab, "sim:")) as window,
    ):
        window.resize(int(width), int(height))
        window.show()
        camera = Camera(window, Path(folder))
        practice(camera)
        delivery(camera)
        daily_check(camera)
        files(camera, Path(work))
        unknown_sample(camera, Path(work))
    application.quit()


if __name__ == "__main__":
    main(*sys.argv[1:])
