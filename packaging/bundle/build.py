"""Builds build/bundle/herbscan: a folder that runs with no Python installed. The same on Linux and Windows."""

import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = ROOT / "build" / "bundle"


def main() -> None:
    # A new environment each time, so that the bundle holds what pyproject.toml names and nothing else.
    environment = BUILD / "environment"
    venv.create(environment, clear=True, with_pip=True)
    python = environment / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", f"{ROOT}[bundle]"], check=True)
    folders = ["--distpath", BUILD, "--workpath", BUILD / "work"]
    options = ["--clean", "--noconfirm", "--log-level", "WARN", *folders]
    subprocess.run([python, "-m", "PyInstaller", *options, HERE / "herbscan.spec"], check=True)
    subprocess.run([python, HERE / "licences.py", BUILD / "herbscan" / "licences"], check=True)


if __name__ == "__main__":
    main()
