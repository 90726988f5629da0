"""A report or a record on paper or in a file."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter
from PySide6.QtPrintSupport import QPrinter, QPrintPreviewDialog, QPrintPreviewWidget
from PySide6.QtWidgets import QApplication, QFileDialog, QGraphicsView, QMainWindow, QWidget

from herbscan.appliance.qt.session import Session
from herbscan.appliance.report import save_document
from herbscan.models.pdf import Document

PRINT_DPI = 300
NOTICE_MS = 8000


def preview(window: QWidget, session: Session, document: Callable[[], Document], name: str) -> None:
    def render() -> list[QImage]:
        return [QImage.fromData(page) for page in document().png_pages(PRINT_DPI)]

    def show(pages: list[QImage]) -> None:
        if QApplication.activeModalWidget():  # Print was pressed twice
            return
        dialog = QPrintPreviewDialog(window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.printer().setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        dialog.printer().setDocName(f"herbscan {name}")
        dialog.paintRequested.connect(partial(paint_pages, pages))
        dialog.resize(window.width() * 2 // 3, window.height() * 9 // 10)
        for view in dialog.findChildren(QGraphicsView):
            view.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        dialog.open()
        for sheet in dialog.findChildren(QPrintPreviewWidget):
            sheet.fitToWidth()

    session.desk.run(render, show, session.report_fault)


def paint_pages(pages: Sequence[QImage], printer: QPrinter) -> None:
    printer.setFullPage(True)  # the pages bring their own margins
    painter = QPainter()
    if not painter.begin(printer):
        return  # Qt's print dialog has said why
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    paper = painter.viewport()
    for number, page in enumerate(pages):
        if number:
            printer.newPage()
        fitted = page.size().scaled(paper.size(), Qt.AspectRatioMode.KeepAspectRatio)
        painter.drawImage(QRect(paper.topLeft(), fitted), page)
    painter.end()


def save_as_pdf(window: QWidget, session: Session, document: Callable[[], Document], name: str) -> None:
    assert isinstance(window, QMainWindow)

    def save(path: str) -> None:
        session.desk.run(
            lambda: save_document(session.lab, document(), Path(path)),
            lambda _: window.statusBar().showMessage(f"Saved {path}", NOTICE_MS),
            session.report_fault,
        )

    dialog = QFileDialog(window, "Save the report", filter="PDF (*.pdf)")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("pdf")
    dialog.selectFile(f"{name}.pdf")
    dialog.fileSelected.connect(save)
    dialog.open()
