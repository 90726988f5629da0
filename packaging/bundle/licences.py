"""Gathers the licences of Python and of everything installed beside herbscan into the folder that is named."""

import re
import shutil
import sys
import sysconfig
from importlib.metadata import Distribution, distributions
from pathlib import Path

NOT_BUNDLED = {"altgraph", "herbscan", "pefile", "pip", "pyinstaller-hooks-contrib", "pywin32-ctypes", "setuptools"}
NOTICE = re.compile(r"licen[cs]e|copying|notice|\.dist-info/sboms/.*\.json$", re.IGNORECASE)
INTRODUCTION = """\
herbscan carries the software below. The folder of each name holds the licence texts and bills of materials that its
makers ship with it.

Qt, PySide6, shiboken6 and psycopg are used unchanged under the GNU LGPL, version 3, whose text is in psycopg/. They
are separate files under _internal/, which you may replace. Qt's and PySide6's source is at https://code.qt.io, and
the notices of the code inside Qt are at https://doc.qt.io/qt-6/licenses-used-in-qt.html.
Of PyInstaller only the start-up code is here, which its licence lets anyone distribute without restriction.
"""


def licence_name(package: Distribution) -> str:
    metadata = package.metadata
    classified = [line.split(" :: ")[-1] for line in metadata.get_all("Classifier", []) if line.startswith("License")]
    stated = metadata.get("License-Expression") or ", ".join(classified) or metadata.get("License")
    return stated.splitlines()[0] if stated else "see its folder"


def copy_notices(package: Distribution, folder: Path) -> None:
    # METADATA names the authors and their site, where a package ships no licence text.
    for file in package.files or []:
        is_code = file.suffix in {".py", ".pyc"}
        if file.name == "METADATA" or (NOTICE.search(file.as_posix()) and not is_code):
            target = folder.joinpath(*file.parts[1:])
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file.locate(), target)


def main(folder: Path) -> None:
    (folder / "Python").mkdir(parents=True)
    python_folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    shutil.copy(Path(python_folder, "LICENSE.txt"), folder / "Python")
    lines = [INTRODUCTION, f"Python {sys.version.split()[0]}: PSF-2.0"]
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        if package.name not in NOT_BUNDLED:
            copy_notices(package, folder / package.name)
            lines.append(f"{package.name} {package.version}: {licence_name(package)}")
    (folder / "README.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
