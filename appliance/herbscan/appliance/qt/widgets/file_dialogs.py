"""File dialogs. Qt's static ones are not used: their nested event loop would run on under the idle lock."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from herbscan.models.language import _


def choose_file(
    parent: QWidget, title: str, name_filter: str, on_chosen: Callable[[Path], object], *, new: str = ""
) -> None:
    """Ask for an existing file or, given a `new` name to suggest, for a file to write."""
    dialog = _dialog(parent, title, QFileDialog.FileMode.AnyFile if new else QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilter(name_filter)
    if new:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(new.rpartition(".")[2])
        dialog.selectFile(new)
    dialog.fileSelected.connect(lambda path: on_chosen(Path(path)))
    dialog.open()


def choose_files(parent: QWidget, title: str, on_chosen: Callable[[list[Path]], object]) -> None:
    dialog = _dialog(parent, title, QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda paths: on_chosen(list(map(Path, paths))))
    dialog.open()


def choose_tables(
    parent: QWidget, title: str, n_tables: int, on_chosen: Callable[[list[tuple[Path, ...]]], object]
) -> None:
    """Ask for scans: any files for a method that reads one table, or else one file for each table in turn.

    Each tuple that is chosen holds the same samples.
    """

    def ask_next(*chosen: Path) -> None:
        if len(chosen) == n_tables:
            on_chosen([chosen])
        else:
            step = _("{title}: table {number} of {count}", title=title, number=len(chosen) + 1, count=n_tables)
            choose_file(parent, step, "", partial(ask_next, *chosen))

    if n_tables == 1:
        choose_files(parent, title, lambda paths: on_chosen([(path,) for path in paths]))
    else:
        ask_next()


def choose_folder(parent: QWidget, title: str, on_chosen: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title, QFileDialog.FileMode.Directory)
    dialog.fileSelected.connect(lambda path: on_chosen(Path(path)))
    dialog.open()


def _dialog(parent: QWidget, title: str, mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent, title, fileMode=mode)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(860, 520)  # Qt's own size cuts off the names, kinds and dates
    return dialog
