"""A PDF on paper, on the screen or in a file. What is printed is drawn from the very bytes that are stored."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import pypdfium2
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintEngine, QPainter
from PySide6.QtPrintSupport import QPrinter, QPrintPreviewDialog, QPrintPreviewWidget
from PySide6.QtWidgets import QApplication, QGraphicsView, QWidget

from herbscan.appliance.qt.widgets.file_choice import choose_file
from herbscan.appliance.qt.widgets.print_bar import announce
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.reports.documents import Printable, save_document
from herbscan.models.language import _

A4_WIDTH_IN = 8.27
PRINT_DPI, PREVIEW_DPI = 300, 130
PREVIEWED_PAGES = 20  # a preview keeps every page in memory, so more than these are drawn coarser


def page_count(pdf: bytes) -> int:
    with closing(pypdfium2.PdfDocument(pdf)) as pages:
        return len(pages)


def page_image(pdf: bytes, number: int, width_pixels: float) -> QImage:
    """On the window's thread only: PDFium is not thread-safe."""
    with closing(pypdfium2.PdfDocument(pdf)) as pages:
        page = pages[number]
        drawn = page.render(scale=width_pixels / page.get_width(), prefer_bgrx=True)
        return QImage(bytes(drawn.buffer), drawn.width, drawn.height, drawn.stride, QImage.Format.Format_RGB32).copy()


def preview(window: QWidget, session: Session, document: Callable[[], Printable], name: str) -> None:
    def show(pdf: bytes) -> None:
        if QApplication.activeModalWidget() or not window.isVisible():  # Print was pressed twice
            return
        dialog = QPrintPreviewDialog(window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.printer().setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        dialog.printer().setDocName(f"herbscan {name}")
        dialog.paintRequested.connect(partial(paint_pages, pdf))
        dialog.resize(window.width() * 2 // 3, window.height() * 9 // 10)
        for view in dialog.findChildren(QGraphicsView):
            view.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        dialog.open()
        for sheet in dialog.findChildren(QPrintPreviewWidget):
            sheet.fitToWidth()

    session.desk.run(lambda: document().pdf(), show, session.report_fault)


def paint_pages(pdf: bytes, printer: QPrinter) -> None:
    printer.setFullPage(True)  # the pages bring their own margins
    painter = QPainter()
    if not painter.begin(printer):
        return  # Qt's print dialog has said why
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    paper, count, dots_per_inch = painter.viewport(), page_count(pdf), float(PRINT_DPI)
    numbers = list(range(count))
    if painter.paintEngine().type() == QPaintEngine.Type.Picture:
        dots_per_inch = PREVIEW_DPI * min(1, PREVIEWED_PAGES / count) ** 0.5
    elif not printer.pageRanges().isEmpty():
        numbers = [number for number in numbers if printer.pageRanges().contains(number + 1)]
    for number in numbers:
        if number != numbers[0]:
            printer.newPage()
        page = page_image(pdf, number, A4_WIDTH_IN * dots_per_inch)
        fitted = page.size().scaled(paper.size(), Qt.AspectRatioMode.KeepAspectRatio)
        painter.drawImage(QRect(paper.topLeft(), fitted), page)
    painter.end()


def save_as_pdf(window: QWidget, session: Session, document: Callable[[], Printable], name: str) -> None:
    def save(path: Path) -> None:
        session.desk.run(
            lambda: save_document(session.lab, document(), path),
            lambda _made: announce(window, _("Saved {path}", path=path)),
            session.report_fault,
        )

    choose_file(window, _("Save the report"), "PDF (*.pdf)", save, new=f"{name}.pdf")
