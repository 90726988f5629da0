"""Helpers for tests and benchmarks."""

import subprocess
import sys
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"


def run(command, *arguments, expect=0, **options):
    """Run `herbscan` or `herbscan-train` as a user does, and check its exit status."""
    program = Path(sys.executable).with_name(command)
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
    assert done.returncode == expect, done.stderr
    assert "Traceback" not in done.stderr
    assert "fault of its own" not in done.stderr, done.stderr
    return done
