"""The suites. Each is a module or package here whose `measure(large)` yields figures.

One that times commands lists them in `COMMANDS`, and Python calls in `CALLS`; a test holds those against the product.
"""

import multiprocessing
import os
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

USUAL = ("start", "files", "predict", "engines", "training", "lab", "instruments", "million", "follow_up", "window")
ONLY_BY_NAME = ("recipes", "scale", "soak", "kills")
ON_PUBLIC_SETS = ("accuracy", "origins", "authenticity", "seasons", "selection", "transfer")
SETS_VARIABLE = "BENCHMARK_SETS"
ROOT = Path(__file__).parents[2]


class SuiteError(Exception):
    pass


def figures_of(suite, large):
    """From a process of its own, in a scratch folder that is also its home."""
    processes = multiprocessing.get_context("spawn")
    heard, told = processes.Pipe(duplex=False)
    with TemporaryDirectory(prefix="herbscan-benchmark-") as scratch:
        process = processes.Process(target=_measure, args=(suite, large, scratch, told))
        process.start()
        told.close()
        try:
            with suppress(EOFError):
                while True:
                    yield heard.recv()
        finally:
            heard.close()
            process.join()
    if process.exitcode:
        raise SuiteError(suite)


def _measure(suite, large, scratch, pipe):
    for name in [name for name in os.environ if name.startswith("HERBSCAN_")]:
        del os.environ[name]
    homes = {f"XDG_{kind}_HOME": str(Path(scratch, kind.lower())) for kind in ("DATA", "CONFIG", "STATE")}
    os.environ.update(homes, HERBSCAN_LANGUAGE="en", ORT_DISABLE_TELEMETRY="1", PYTHONPATH=str(ROOT))
    os.chdir(scratch)
    figure = None
    for figure in import_module(f"tests.benchmarks.{suite}").measure(large):
        pipe.send(figure)
    if figure is None:
        raise SystemExit(f"The suite {suite} found nothing to measure.")
