"""Shows a PDF, one page at a time."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

import pypdfium2
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from herbscan.appliance.qt.widgets.controls import button, caption, label
from herbscan.appliance.qt.widgets.layouts import lay_out, row
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.models.language import _

PDF_THREAD = "pdfium"  # PDFium is not thread-safe, so this one thread makes every call of it


@contextmanager
def page_image(pages: pypdfium2.PdfDocument, number: int, width_pixels: float) -> Iterator[QImage]:
    """Render a page, and yield an image that is valid only inside the `with` block.

    The image borrows PDFium's memory. Left to the garbage collector, that might be freed on another thread.
    """
    bitmap_maker = pypdfium2.PdfBitmap.new_foreign  # clearing a buffer of Python's own would hold the GIL
    with closing(pages[number]) as page:
        scale = width_pixels / page.get_width()
        with closing(page.render(scale, bitmap_maker=bitmap_maker, prefer_bgrx=True)) as bitmap:
            bitmap.warn_on_close = False  # the image is not used after this block
            yield QImage(bitmap.buffer, bitmap.width, bitmap.height, bitmap.stride, QImage.Format.Format_RGB32)


class PdfView(QScrollArea):
    """A scrolling view of one PDF page. The caller places `pager`, which holds its buttons."""

    def __init__(self, session: Session, hint: str = "") -> None:
        super().__init__(widgetResizable=True)
        self._tasks = BackgroundTasks(self, session, session.worker(PDF_THREAD))
        self.pdf, self.pages, self.page, self._hint = b"", 0, 0, hint
        self._page_label, self._page_number = label(role="note"), caption("", "note")
        self._page_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._page_label.setStyleSheet("background: white")
        self.setWidget(self._page_label)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.pager, self.back, self.forward = QWidget(), button("‹"), button("›")
        self.back.setAccessibleName(_("Previous page"))
        self.forward.setAccessibleName(_("Next page"))
        lay_out(self.pager, row(self.back, self._page_number, self.forward), spacing=6)
        self.back.clicked.connect(partial(self._move_by, -1))
        self.forward.clicked.connect(partial(self._move_by, 1))
        self.show_pdf(b"")

    def show_pdf(self, pdf: bytes) -> None:
        self.pdf, self.pages, self.page = pdf, 0, 0
        self._tasks.cancel_read()
        self._page_label.setText("" if pdf else self._hint)
        self.setFrameShape(QFrame.Shape.StyledPanel if pdf else QFrame.Shape.NoFrame)
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if pdf else policy.ScrollBarAlwaysOff)
        self._move_by(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._draw()

    def _move_by(self, offset: int) -> None:
        self.page += offset
        self._update_pager()
        self._draw()
        self.verticalScrollBar().setValue(0)

    def _draw(self) -> None:
        pdf, number, ratio = self.pdf, self.page, self.devicePixelRatioF()
        width_pixels = max(self.viewport().width(), 100) * ratio

        def draw() -> tuple[QImage, int]:
            with closing(pypdfium2.PdfDocument(pdf)) as pages, page_image(pages, number, width_pixels) as image:
                return image.copy(), len(pages)

        def show(drawn: tuple[QImage, int]) -> None:
            image, self.pages = drawn
            image.setDevicePixelRatio(ratio)
            self._page_label.setPixmap(QPixmap.fromImage(image))
            self._update_pager()

        if pdf:
            self._tasks.read(draw, show)

    def _update_pager(self) -> None:
        for part in self.back, self._page_number, self.forward:
            part.setVisible(self.pages > 0)
        self.back.setEnabled(self.page > 0)
        self.forward.setEnabled(self.page < self.pages - 1)
        self._page_number.setText(f"{self.page + 1} / {self.pages}" if self.pages else "")
