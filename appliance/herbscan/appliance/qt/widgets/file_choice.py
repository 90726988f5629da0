"""Asking for files. Qt's static dialogs are not used: they run an event loop of their own, under the idle lock."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget


def choose_file(parent: QWidget, title: str, kinds: str, chosen: Callable[[Path], object], *, new: str = "") -> None:
    """An existing file or, given the `new` name to suggest, one to write."""
    dialog = _dialog(parent, title, QFileDialog.FileMode.AnyFile if new else QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilter(kinds)
    if new:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(new.rpartition(".")[2])
        dialog.selectFile(new)
    dialog.fileSelected.connect(lambda path: chosen(Path(path)))
    dialog.open()


def choose_files(parent: QWidget, title: str, chosen: Callable[[list[Path]], object]) -> None:
    dialog = _dialog(parent, title, QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda paths: chosen(list(map(Path, paths))))
    dialog.open()


def choose_folder(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title, QFileDialog.FileMode.Directory)
    dialog.fileSelected.connect(lambda path: chosen(Path(path)))
    dialog.open()


def _dialog(parent: QWidget, title: str, mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent, title, fileMode=mode)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return dialog
