"""The header and the stack of pages below it."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLineEdit, QScrollArea, QSizePolicy, QStackedWidget, QVBoxLayout, QWidget

from herbscan.appliance.lab.products import LabProduct
from herbscan.appliance.qt.bench.bench_page import BenchPage
from herbscan.appliance.qt.calibrate.page import CalibratePage
from herbscan.appliance.qt.calibrate.update_notice import UpdateNotice
from herbscan.appliance.qt.shell.header import Header
from herbscan.appliance.qt.shell.pages import PAGES, PageSpec
from herbscan.appliance.qt.widgets.layouts import column, fill, lay_out
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.gate_findings import Gate

PageT = TypeVar("PageT", bound=Page)


class PageStack(QWidget):
    """The pages that one user may see, in one language. It is rebuilt when either changes."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._pages: dict[type[Page], Page] = {}
        self.page_specs = [page_spec for page_spec in PAGES if session.may(page_spec.right)]
        self.header, self._stack = Header(session, self.page_specs), QStackedWidget()
        self.update_notice = UpdateNotice(session)
        lay_out(self, column(self.header, self.update_notice, (_scroll_area(self._stack), 1)), spacing=0)
        self.header.chosen.connect(self._show_spec)
        self.update_notice.update_requested.connect(self._update_method)

    @property
    def bench(self) -> BenchPage:
        return self.page_of(BenchPage)

    def page_of(self, page_class: type[PageT]) -> PageT:
        """Return the page of this class, creating it on first use."""
        if page_class not in self._pages:
            self._pages[page_class] = page = page_class(self._session)
            self._stack.addWidget(page)
            if isinstance(page, BenchPage):
                for field in page.findChildren(QLineEdit):
                    field.setAcceptDrops(False)  # a file's name is no sample ID
                page.scan_controls.blocked_by.connect(self._show_gate_page)
            elif isinstance(page, CalibratePage):
                page.controller.changed.connect(self._place_update_notice)
        found = self._pages[page_class]
        assert isinstance(found, page_class)
        return found

    def show_page(self, page_class: type[PageT]) -> PageT:
        """Show and refresh the page of this class."""
        page = self.page_of(page_class)
        for other in self._pages.values():
            policy = QSizePolicy.Policy.Preferred if other is page else QSizePolicy.Policy.Ignored
            other.setSizePolicy(policy, policy)  # a stack otherwise keeps room for its tallest page
        self._stack.setCurrentWidget(page)
        self.page: Page = page
        self.page_spec = next(page_spec for page_spec in PAGES if page_spec.page_class is page_class)
        self.header.show_page(self.page_spec)
        self._place_update_notice()
        page.setFocus()
        self._session.clear_error()  # it was about the page that is left
        page.refresh()
        self._session.changed.emit()
        return page

    def _show_spec(self, page_spec: PageSpec) -> None:
        self.show_page(page_spec.page_class)

    def _place_update_notice(self) -> None:
        page = self._stack.currentWidget()
        self.update_notice.set_aside(isinstance(page, CalibratePage) and page.controller.state.is_started)

    def _update_method(self, product: LabProduct) -> None:
        self.show_page(CalibratePage).update_product(product)

    def _show_gate_page(self, gate: Gate) -> None:
        self._show_spec(next(page_spec for page_spec in PAGES if page_spec.gate == gate))


class _MinimumHeightLayout(QVBoxLayout):
    def hasHeightForWidth(self) -> bool:
        return False  # or a scroll area would give the pages the height that they prefer, not the least they need


def _scroll_area(pages: QWidget) -> QScrollArea:
    """Wrap the pages in a scroll area, so that a small screen can reach all of a page."""
    area, holder = QScrollArea(widgetResizable=True), QWidget()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    lay_out(holder, fill(_MinimumHeightLayout(), pages))
    area.setWidget(holder)
    return area
