"""Starting herbscan's own programs, from a Python environment or from a bundle."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

NO_CONSOLE: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # Windows would flash one up


def own_program(name: str) -> str | None:
    """The one that was installed with this herbscan, whatever else is on the PATH."""
    if getattr(sys, "frozen", False):
        return shutil.which(str(Path(sys.executable).with_stem(name)))
    schemes = sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")
    return next(filter(None, (shutil.which(name, path=sysconfig.get_path("scripts", own)) for own in schemes)), None)
