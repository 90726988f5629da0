"""The bench on the simulator: the wait for an answer, the growth of memory, and reports. Linux only."""

import os
import resource
import statistics
import sys
import time
from contextlib import closing
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qt.window import BenchWindow
from herbscan.appliance.reports.issuing import of_results, preview
from herbscan.appliance.scanning.flow import Phase


def wait_for_operator(session):
    while session.phase in (Phase.CONNECTING, Phase.WORKING):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()  # the repaint


def last_pack_ms(window, sample_id):
    window.bench.sample.sample_id.setText(sample_id)
    while True:
        started = time.perf_counter()
        window.bench.leader.scan.click()
        wait_for_operator(window.session)
        if window.session.phase == Phase.READY:
            assert window.bench.answer.result.sample_id == sample_id
            return 1000 * (time.perf_counter() - started)


def main(samples):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    QApplication([])
    with TemporaryDirectory() as folder, closing(Lab(folder)) as lab:
        window = BenchWindow(lab, "sim:?scan_s=0")
        window.resize(1366, 730)
        window.show()
        wait_for_operator(window.session)
        for half in "first", "second":
            waits = [last_pack_ms(window, f"{half} {number}") for number in range(samples // 2)]
            peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"{half} half, last press to the answer on screen: median {statistics.median(waits):.0f} ms, "
                f"worst {max(waits):.0f} ms; peak memory {peak_mb:.0f} MB"
            )
        window.close()
        for count in 1, samples // 2 * 2:
            started = time.perf_counter()
            preview(lab, of_results(lab, range(1, count + 1)), "en").pdf()
            print(f"report of {count}: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
