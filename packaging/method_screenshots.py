"""Make the pictures of building and updating a method, on the simulator: `python packaging/method_screenshots.py`."""

import os
import threading
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2
from PySide6.QtWidgets import QAbstractButton, QApplication
from screenshots import IMAGES, Camera, run

from herbscan.appliance.bench.guide import BenchOperator
from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.commands.terminal import TerminalGuide
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qt.bench.bench_page import BenchPage
from herbscan.appliance.qt.calibrate.controller import TRAIN
from herbscan.appliance.qt.calibrate.page import CalibratePage
from herbscan.appliance.qt.calibrate.targets_step import TargetsStep
from herbscan.appliance.qt.calibrate.train_step import TrainStep
from herbscan.appliance.qt.widgets.pdf_view import page_image
from herbscan.appliance.qt.window import BenchWindow
from herbscan.models.method_file import MethodFile

REPORT_WIDTH_PIXELS = 760


def press(camera: Camera, page: CalibratePage, *buttons: QAbstractButton) -> None:
    for button in buttons:
        button.click()
        camera.wait_until(lambda: not page.controller.tasks)
        if page.controller.problem:
            raise SystemExit(page.controller.problem)


def build(camera: Camera, work: Path) -> MethodFile:
    """Train a method in Calibrate, and picture its summary and the first page of its report."""
    run("herbscan", "simulate", "--samples", 100, "-o", work / "table.csv")
    run("herbscan", "simulate", "--foreign", "potato_starch", "--foreign", "canna", "-o", work / "foreign.csv")
    page = camera.window.show_page(CalibratePage)
    press(camera, page, page.start_view.from_preset)
    page.controller.choose(files=(work / "table.csv",))
    page.controller.choose_foreign(files=((work / "foreign.csv",),))
    camera.wait_until(lambda: not page.controller.tasks)
    press(camera, page, page.next, page.step(TargetsStep).units_are_right, page.step_buttons[TRAIN], page.next)
    step = page.step(TrainStep)
    step.summary.table.select_row(0)
    camera.take("calibrate")
    press(camera, page, step.turn)
    with closing(pypdfium2.PdfDocument(step.pdf.pdf)) as pages, page_image(pages, 0, REPORT_WIDTH_PIXELS) as image:
        image.save(str(IMAGES / "validation.png"), quality=0)
    method_file = page.controller.state.draft.method_file
    page.controller.discard()
    return method_file


def update(camera: Camera, method_file: MethodFile, work: Path) -> None:
    """Scan a damp season with the method, and picture the advice to update it."""
    (work / "method.hsm").write_bytes(method_file.content)
    camera.session.setup.change_settings("", "", str(work / "method.hsm"))
    camera.settle()
    operator = BenchOperator(TerminalGuide(waits=False), threading.Event())
    for material, numbers in ("gastrodia", range(1, 13)), ("wet", range(13, 21)):
        with closing(Bench(camera.session.lab, f"sim:?sample={material}", method_file)) as bench:
            for number in numbers:
                bench.measure(f"TM-{number:04}", "", operator, lot=f"L{number // 2}")
    camera.window.show_page(BenchPage)
    camera.session.notify_logged()
    camera.wait_until(camera.window.page_stack.update_notice.isVisible)
    camera.take("update")


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    with (
        TemporaryDirectory() as work,
        closing(Lab(Path(work, "lab"))) as lab,
        closing(BenchWindow(lab, "sim:")) as window,
    ):
        window.resize(1366, 730)
        window.show()
        camera = Camera(window, IMAGES)
        camera.settle()
        update(camera, build(camera, Path(work)), Path(work))
    application.quit()


if __name__ == "__main__":
    main()
