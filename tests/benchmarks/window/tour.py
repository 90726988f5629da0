"""Every page for the first time, and every job: how long each takes, and the window's longest stall meanwhile."""

import time
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtPrintSupport import QPrintDialog

from herbscan.appliance.qt.calibrate.scans_step import ScansStep
from herbscan.appliance.qt.calibrate.targets_step import TargetsStep
from herbscan.appliance.qt.calibrate.train_step import TrainStep
from tests.appliance.staff import PASSWORD
from tests.benchmarks.figure import Figure
from tests.benchmarks.window.driver import open_window, peak_mb, process_status

STALL_MS, KEPT_MB = 100, 100


def every_page_and_job(given):
    with open_window(given.lab, "sim:?scan_s=0.05") as driver:
        started, size = time.perf_counter(), f"{given.results:,} results"
        for name in steps(driver, given):
            driver.settle()
            if isinstance(name, Figure):
                yield name
                continue
            yield Figure(name, "window", size, time.perf_counter() - started, "s", peak_mb())
            yield Figure(f"{name}: longest stall", "window", size, 1000 * driver.longest_gap_s, "ms", at_most=STALL_MS)
            driver.watch_afresh()
            started = time.perf_counter()


def steps(driver, given):
    """Does each step, and then yields its name, or a figure of its own."""
    driver.pause(1)
    yield "the first second"
    for part in _at_the_bench, _in_quality, _in_follow_up, _calibrating, _as_administrator:
        yield from part(driver, given)


def _log_in(driver, name):
    controller = driver.window.login_controller
    controller.lock()
    controller.screen.name.setText(name)
    controller.screen.password.setText(PASSWORD)
    controller.screen.enter.click()
    driver.until(lambda: controller.screen is None)


def _at_the_bench(driver, given):
    _log_in(driver, "op")
    yield "logging in"
    driver.scan("T-1")
    yield "a sample, with its reference"
    driver.scan("T-2")
    yield "a sample"
    page = driver.open_page("Instrument")
    yield "Instrument page"
    page.scan_controls.scan.click()
    driver.pause(0.5)
    page.scan_controls.cancel.click()
    yield "live view"
    page.limits.click()
    driver.dialog().close()
    yield "limits"
    for title in "Check sample", "Qualification":
        driver.open_page(title)
        yield f"{title} page"
        driver.press_through()
        yield title.lower()
    page = driver.open_page("Files")
    yield "Files page"
    driver.pick(page.open_files, "big.csv")
    driver.until(lambda: page.table.topLevelItemCount() == given.in_file)
    yield f"opening {given.in_file:,} samples from a file"
    _log_in(driver, "qa")
    yield "changing user"


def _in_quality(driver, given):
    page = driver.open_page("Review")
    yield "Review page"
    if page.view.sign.isVisible():
        page.view.sign.click()
        driver.answer(password=PASSWORD)
    else:
        page.view.reject_sample.click()
        driver.answer(password=PASSWORD, note="Unlike the product")
    yield "signing a result"
    if page.sign_clean.isEnabled():  # in a large lab, exceptions fill the list
        page.sign_clean.click()
        driver.answer(password=PASSWORD)
        yield "signing the clean results"
    page = driver.open_page("Search")
    yield "Search page"
    page.lot.setText(given.lot)
    driver.until(lambda: page.export.isEnabled() and page.results[0].lot == given.lot)
    yield "a search, with the pause after typing"
    page.open_result.click()
    driver.until(lambda: page.view.result)
    page.view.bar.print.click()
    preview = driver.dialog()
    driver.until(lambda: preview.view.pages)
    yield "a report's print preview"
    _print(driver, preview, "one.pdf")
    yield "printing a report"
    page = driver.open_page("Lots")
    yield "Lots page"
    page.number.setText(given.lot)
    driver.until(lambda: len(page.lots) == 1 and page.view.certificate.isEnabled())
    driver.settle()
    yield f"opening a lot of {given.in_lot}"
    before_kb = process_status("VmRSS")
    page.sample_pages.setChecked(True)
    report = page.certificate
    driver.until(lambda: report.pdf_view.pages)
    yield f"previewing a lot of {given.in_lot}"
    report.issue.click()
    driver.until(lambda: report.bar.print.isEnabled() and report.pdf_view.pages)
    yield f"issuing a lot of {given.in_lot}"
    report.bar.print.click()
    _print(driver, driver.dialog(), "lot.pdf", pages=10)
    yield "printing its first 10 pages"
    kept_mb, size = (process_status("VmRSS") - before_kb) / 1000, f"a lot of {given.in_lot}"
    yield Figure("memory kept after a lot is reported", "window", size, kept_mb, "MB", peak_mb(), at_most=KEPT_MB)


def _print(driver, preview, path, pages=None):
    preview.save.click()
    choosing = driver.dialog(QPrintDialog)
    choosing.printer().setOutputFileName(path)
    if pages:
        choosing.printer().setFromTo(1, pages)
    choosing.done(QPrintDialog.DialogCode.Accepted)
    driver.settle()
    assert Path(path).stat().st_size


def _in_follow_up(driver, given):
    page = driver.open_page("Follow-up")
    yield "Follow-up page"
    driver.pick(page.hplc.import_values, "hplc.csv")
    driver.answer()
    assert page.hplc.back.topLevelItemCount()
    yield f"importing {given.assays} HPLC values"
    for name, view in ("Drift", page.drift), ("Failed checks", page.impact):
        page.show_view(view)
        yield f"{name} view"
    driver.open_page("Trends")
    yield "Trends page"
    lims = driver.open_page("LIMS").records
    yield "LIMS page"
    Path("lims").mkdir()
    driver.pick(lims.choose, "lims")
    lims.send.click()
    driver.settle()
    assert any(Path("lims").glob("*.csv"))
    yield "LIMS export"


def _calibrating(driver, given):
    def go_on():
        assert page.next.isEnabled(), page.problem.toPlainText()
        page.next.click()
        driver.settle()
        assert not page.problem.toPlainText(), page.problem.toPlainText()

    page = driver.open_page("Calibrate")
    yield "Calibrate page"
    page.start_view.from_preset.click()
    driver.settle()
    driver.pick(page.step(ScansStep).add_files, "set.csv")
    yield f"Calibrate: reading {given.in_set} samples"
    go_on()
    if page.step(TargetsStep).units_are_right.isVisible():
        page.step(TargetsStep).units_are_right.click()
    yield "Calibrate: contents and limits"
    go_on()
    yield "Calibrate: looking at the samples"
    go_on()
    yield "Calibrate: foreign materials"
    go_on()
    recipe = page.step(TrainStep).recipe
    recipe.setCurrentIndex(recipe.findText("PLS", Qt.MatchFlag.MatchStartsWith))
    recipe.activated.emit(recipe.currentIndex())
    go_on()
    yield "Calibrate: training PLS"
    page.step(TrainStep).turn.click()
    driver.until(lambda: page.step(TrainStep).pdf.pages)
    yield "Calibrate: the validation report"
    go_on()
    yield "Calibrate: comparing"
    page.next.click()
    driver.answer(note="Simulated")
    yield "Calibrate: submitting"
    _log_in(driver, "qa2")
    yield "changing user on the Calibrate page"
    page = driver.open_page("Products").methods
    yield "Products page"
    page.approve.click()
    driver.answer(password=PASSWORD, note="For the benchmark")
    page.use.click()
    driver.settle()
    assert driver.session.bench.method_file.sha256 == page.chosen.key
    yield "approving and changing the method"


def _as_administrator(driver, given):
    page = driver.open_page("Audit trail")
    yield "Audit trail page"
    page.verify.click()
    driver.settle()
    assert driver.window.backup_scheduler.verification.is_intact
    yield "verifying the lab"
    _log_in(driver, "admin")
    yield "changing user on the Audit trail page"
    page = driver.open_page("Backup")
    yield "Backup page"
    driver.pick(page.save_as, "lab.hsbackup")
    assert Path("lab.hsbackup").exists()
    yield "a backup"
    driver.open_page("Users")
    yield "Users page"
    driver.open_page("Bench")
    driver.window.header.user.languages["zh"].trigger()
    yield "changing the language"
