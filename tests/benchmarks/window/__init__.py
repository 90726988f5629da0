"""The window on a real X server: its launch, its answers, its live plot, its stalls, and a long run of samples."""

import multiprocessing
import os
import subprocess
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pkgutil import resolve_name

SOAK_SAMPLES, LARGE_SOAK_SAMPLES = 150, 5000
LAB_RESULTS, LARGE_LAB_RESULTS = 300, 3000


def measure(large):
    # Each part's process imports this module, and has to start with as little loaded as the product does.
    from tests.benchmarks.inputs import shrunk
    from tests.benchmarks.window import launch, material

    samples = shrunk(LARGE_SOAK_SAMPLES if large else SOAK_SAMPLES, least=20)
    results = shrunk(LARGE_LAB_RESULTS if large else LAB_RESULTS, least=50)
    with display():
        yield from launch.figures(None, "a new lab", large)
        yield from _in_a_new_process("scanning:soak", "soaked", samples)
        yield from launch.figures("soaked", f"{samples:,} results", large)
        for method in "demo", material.auto_method(large):
            yield from _in_a_new_process("scanning:answers", method, 200 if large else 20)
        yield from _in_a_new_process("scanning:live_plot")
        yield from _in_a_new_process("tour:every_page_and_job", material.for_the_tour(results, large))


@contextmanager
def display():
    """The desktop's if there is one, or else an Xvfb the size of a small laptop's screen."""
    os.environ["QT_QPA_PLATFORM"] = "xcb"
    if os.environ.get("DISPLAY"):
        yield
        return
    command = "Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
            yield
        finally:
            os.environ.pop("DISPLAY", None)
            server.terminate()


def _in_a_new_process(part, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_figures, part, *arguments).result()


def _figures(part, *arguments):
    return list(resolve_name(f"{__name__}.{part}")(*arguments))
