"""`stopwatch.py REPORT end|first-line COMMAND...` runs a command, and writes its seconds and peak bytes to REPORT.

A process's peak memory starts at that of its parent, so commands are started from this small one.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

report, until, *command = sys.argv[1:]
started = time.perf_counter()
with subprocess.Popen(command, stdout=None if until == "end" else subprocess.PIPE) as child:
    if until == "end":
        child.wait()
    else:
        sys.stdout.buffer.write(child.stdout.readline())
    seconds = time.perf_counter() - started
    child.terminate()
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
Path(report).write_text(f"{seconds} {peak}")
sys.exit(bool(child.returncode))
