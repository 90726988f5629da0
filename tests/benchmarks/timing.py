"""How everything is timed. Suites run in a scratch folder, so their commands name files as a user would."""

import shlex
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from tempfile import NamedTemporaryFile

from tests.benchmarks.figure import Figure

STOPWATCH = sys.executable, "-I", "-S", Path(__file__).with_name("stopwatch.py")
TIMED_CALL = "{setup}\nimport time\nstarted = time.perf_counter()\n{statement}\nprint(time.perf_counter() - started)"


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    printed: str
    interface: str = "command"

    def figure(self, feature, size, **more):
        return Figure(feature, self.interface, size, self.seconds, "s", self.peak_mb, **more)


def run(line, *arguments, until="end", env=None):
    """A whole process of a program beside this Python. It must succeed, and write what `-o` names."""
    program, *words = *shlex.split(line), *map(str, arguments)
    outputs = [Path(name) for option, name in pairwise(words) if option == "-o"]
    for output in outputs:
        output.unlink(missing_ok=True)
    with NamedTemporaryFile("r") as report:
        command = [*STOPWATCH, report.name, until, Path(sys.executable).with_name(program), *words]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", env=env)
        if done.returncode or not all(output.exists() for output in outputs):
            raise RuntimeError(f"`{line}` failed or wrote nothing:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        seconds, peak_bytes = map(float, report.read().split())
    return Run(seconds, peak_bytes / 1e6, done.stdout)


def call(statement, setup):
    """A statement's first run in a new process. The time leaves out `setup`; the peak memory is the process's."""
    done = run("python -c", TIMED_CALL.format(setup=setup, statement=statement))
    return replace(done, seconds=float(done.printed.split()[-1]), interface="Python")


def in_process(job):
    """For what a running program does again and again. It has no peak memory of its own."""
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def side_by_side(*jobs, rounds=3):
    """Each job's quickest run. They take turns, so that a busy spell slows them all. A job gives a Run or seconds."""
    runs = [[job() for job in jobs] for _ in range(rounds)]
    return [min(own, key=lambda done: getattr(done, "seconds", done)) for own in zip(*runs, strict=True)]
