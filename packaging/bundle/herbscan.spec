"""PyInstaller's recipe: a program for each of herbscan's entry points, over one shared runtime."""

import sys
from importlib.metadata import distribution
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata
from PySide6.QtGui import QImage

from herbscan.appliance.qt.application import ICON

# Qt's other plugins serve embedded screens, QML or the network, and some would bring GPL code with them.
QT_PLUGINS = (
    "*/platforms/*q[owx]*",  # offscreen, wayland, windows, xcb
    "*/platforminputcontexts/*[ce]platforminputcontext*",  # compose, for accents
    "*/platforminputcontexts/*ibus*",  # typing Chinese
    "*/imageformats/*qjpeg*",
    "*/imageformats/*qsvg*",
    "*/iconengines/*",
    "*/printsupport/*",
    "*/styles/*",
    "*/wayland-decoration-client/*bradient*",
    "*/wayland-shell-integration/*xdg-shell*",
)
IMPORTED_BY_NAME = ["psycopg_binary", *collect_submodules("serial.urlhandler")]
UNUSED_FILES = ("libQt6EglF*", "libQt6Network*", "libQt6WlShell*", "*.dist-info/direct_url.json", "*.dist-info/sboms/*")
UNUSED_MODULES = ["readline", "setuptools", "tkinter", "PySide6.QtNetwork", "PySide6.QtTest"]
# These hooks import their libraries in every command, `--help` too, and herbscan needs none of them.
SLOW_START_HOOKS = {"pyi_rth_pyside6", "pyi_rth_multiprocessing", "pyi_rth_pyqtgraph_multiprocess"}

herbscan = distribution("herbscan")
own_files = [file for file in herbscan.files if file.parts[0] == "herbscan" and file.suffix != ".pyc"]
# Drivers, recipes and pages are imported by name, so every module is listed.
modules = [".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in own_files if file.suffix == ".py"]
# Alembic reads the migrations as source files.
data_files = [file for file in own_files if file.suffix != ".py" or "migrations" in file.parts]

launchers = {}
for entry in herbscan.entry_points:
    launchers[entry] = Path(workpath, f"start-{entry.name}.py")
    launchers[entry].write_text(f"from {entry.module} import {entry.attr}\n\n{entry.attr}()\n")

analysis = Analysis(
    list(launchers.values()),
    hiddenimports=[module for module in modules if ".migrations" not in module] + IMPORTED_BY_NAME,
    datas=[(file.locate(), file.parent) for file in data_files] + copy_metadata("herbscan", recursive=True),
    excludes=UNUSED_MODULES,
    noarchive=True,  # or each program would carry its own copy of every module
)
if sys.platform == "linux":
    analysis.exclude_system_libraries()  # the package depends on Debian's, which get security updates


def is_used(name):
    path = Path(name)
    if path.parent.parent.name == "plugins":
        return any(map(path.match, QT_PLUGINS))
    return not any(map(path.match, UNUSED_FILES))


analysis.binaries = [file for file in analysis.binaries if is_used(file[0])]
analysis.datas = [file for file in analysis.datas if is_used(file[0])]

icon = str(Path(workpath, "herbscan.ico"))
QImage(str(ICON)).save(icon)
hooks = [script for script in analysis.scripts if script[0].startswith("pyi_") and script[0] not in SLOW_START_HOOKS]
programs = [
    EXE(
        PYZ(analysis.pure),
        [*hooks, (launcher.stem, str(launcher), "PYSOURCE")],
        exclude_binaries=True,
        name=entry.name,
        console=entry.group == "console_scripts",
        icon=icon if sys.platform == "win32" else None,
    )
    for entry, launcher in launchers.items()
]
COLLECT(*programs, analysis.binaries, analysis.datas, name="herbscan")
