"""The top of the window: page tabs, the user, method and instrument, and warnings and errors."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QGridLayout, QWidget

from herbscan.appliance.bench.flow import BenchEvent, Phase
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.qt.shell.pages import PageSpec, Section
from herbscan.appliance.qt.shell.user_menu import UserMenu
from herbscan.appliance.qt.widgets.controls import ElidedLabel, Notice, button, caption, restyle, tab_button
from herbscan.appliance.qt.widgets.layouts import SPACER, column, lay_out, row
from herbscan.appliance.qt.widgets.theme import ACCENT
from herbscan.appliance.qt.work.backup_scheduler import BackupScheduler
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.gate_findings import GateState, first_with_state
from herbscan.appliance.records.used_instruments import joined
from herbscan.appliance.results.summary import method_title
from herbscan.models.language import _, sentences
from herbscan.models.spectra import Source


class Header(QWidget):
    """The navigation bar and its notices. `tabs` are the sections; `page_tabs` are the current section's pages."""

    chosen = Signal(object)  # a PageSpec

    def __init__(self, session: Session, page_specs: Sequence[PageSpec]) -> None:
        super().__init__()
        self._session, self._page_specs, self._backup_scheduler = (
            session,
            list(page_specs),
            session.service(BackupScheduler),
        )
        self._sections = [section for section in Section if any(spec.section == section for spec in page_specs)]
        self._last_shown = {page_spec.section: page_spec for page_spec in reversed(page_specs)}
        self._current = page_specs[0]
        self._method, self._instrument = ElidedLabel("fact"), ElidedLabel("fact")
        self.tabs, self.page_tabs = QButtonGroup(self), QButtonGroup(self)
        self.settings, self.user = button(_("Settings…")), UserMenu(session)
        self.banner, self.gate, self.backup = Notice("banner"), Notice("gate"), Notice("banner")
        self.warning, self.problem = Notice("gate"), Notice("problem")
        self._page_bar = self._make_page_bar()
        notices = self.banner, self.gate, self.backup, self.warning, self.problem
        lay_out(self, column(self._make_bar(), self._page_bar, *notices), spacing=0)

        self.tabs.idClicked.connect(lambda number: self.chosen.emit(self._last_shown[self._sections[number]]))
        self.page_tabs.idClicked.connect(lambda number: self.chosen.emit(self._page_specs[number]))
        session.changed.connect(self._show_phase)
        self._backup_scheduler.changed.connect(self._show_phase)
        self._show_phase()

    def show_page(self, current: PageSpec) -> None:
        if current in self._page_specs:
            self._current = self._last_shown[current.section] = current
            self.tabs.button(self._sections.index(current.section)).setChecked(True)
            self.page_tabs.button(self._page_specs.index(current)).setChecked(True)
            for page_spec, tab in zip(self._page_specs, self.page_tabs.buttons(), strict=True):
                tab.setVisible(page_spec.section == current.section)
            self._page_bar.setVisible(len(self._pages_in_section()) > 1)

    def press(self, number: int) -> None:
        """Handle a section's shortcut: open the section or, if it is open, its next page."""
        if number < len(self._sections) and not self._session.phase.is_measuring:
            if self._sections[number] == self._current.section:
                pages = self._pages_in_section()
                self.chosen.emit(pages[(pages.index(self._current) + 1) % len(pages)])
            else:
                self.tabs.button(number).click()

    def _pages_in_section(self) -> list[PageSpec]:
        return [page_spec for page_spec in self._page_specs if page_spec.section == self._current.section]

    def _make_bar(self) -> QFrame:
        facts = QGridLayout()
        facts.setContentsMargins(12, 6, 14, 6)
        facts.setHorizontalSpacing(8)
        for line, (title, value) in enumerate(((_("Method"), self._method), (_("Instrument"), self._instrument))):
            facts.addWidget(caption(title, "note"), line, 0)
            facts.addWidget(value, line, 1)
            value.setMaximumWidth(340)
        tabs = [tab_button(_(section.value), self.tabs) for section in self._sections]
        for number, tab in enumerate(tabs, 1):
            tab.setToolTip(f"Ctrl+{number}")
        bar, parts = QFrame(), row(caption("herbscan", "brand"), *tabs, SPACER, facts, self.settings, self.user)
        bar.setObjectName("header")
        lay_out(bar, parts, spacing=0).setContentsMargins(16, 0, 12, 0)
        parts.insertSpacing(1, 20)
        parts.insertSpacing(parts.indexOf(self.user), 8)
        self.settings.setVisible(self._session.may(Right.CHANGE_SETTINGS))
        return bar

    def _make_page_bar(self) -> QFrame:
        bar, tabs = QFrame(), [tab_button(_(page_spec.title), self.page_tabs) for page_spec in self._page_specs]
        bar.setObjectName("pages")
        lay_out(bar, row(*tabs, SPACER), spacing=0).setContentsMargins(10, 0, 10, 0)
        return bar

    def _show_phase(self) -> None:
        session, bench = self._session, self._session.bench
        self._method.setText(method_title(session.setup.method_file.method) if session.setup.method_file else "–")
        if bench:
            self._instrument.setText(joined(map(session.setup.title_of, bench.in_use)))
        else:
            self._instrument.setText(_("Not connected") if session.phase == Phase.OFFLINE else _("Connecting…"))
        for tab in *self.tabs.buttons(), *self.page_tabs.buttons():  # whoever scans stays with the prompts
            tab.setEnabled(tab.isChecked() or not session.phase.is_measuring)
        self.settings.setEnabled(session.allows(BenchEvent.SETUP_CHOSEN))
        if session.phase != Phase.CONNECTING:  # the window should not jump for a moment's reconnection
            self.banner.setText(self._practice_warning())
        self.gate.setText(self._gate_text())
        restyle(self.gate, f"background: {ACCENT}; color: white; font-weight: bold" if session.blocked else "")
        self.backup.setText(self._backup_warning())
        self.warning.setText(session.warning)
        self.problem.setText(session.problem)

    def _gate_text(self) -> str:
        if blocked := self._session.blocked:
            return f"{_('NOT READY')}  ·  {blocked.advice()}"
        pending = first_with_state(GateState.PENDING, self._session.findings)
        return f"{_('CHECKS PENDING')}  ·  {pending.advice()}" if pending else ""

    def _backup_warning(self) -> str:
        """Return the backup warning, for users who can act on it and not in a lab that is only being tried out."""
        status, user = self._backup_scheduler.status, self._session.lab.access.user
        if not status or not (Right.BACK_UP in user.role.rights if user else status.folder):
            return ""
        if not (status.failure or status.is_overdue) or self._current.right == Right.BACK_UP:
            return ""
        headline = _("Backup failed") if status.failure else _("Backup due")
        advice = sentences(status.age_text(), _("See Lab, Backup."))
        return f"{headline.upper()}  ·  {advice}"

    def _practice_warning(self) -> str:
        if not (bench := self._session.bench):
            return ""
        is_demo = bench.method_file.method.simulated
        if is_demo and bench.identity.source == Source.INSTRUMENT:
            return _("DEMO METHOD  ·  It cannot judge real scans, which are only stored. Choose a method in Settings.")
        practice = _("Results are for practice and say nothing about a real sample.")
        if is_demo:
            return sentences(_("SIMULATED  ·  This method was trained on simulated spectra."), practice)
        return sentences(_("SIMULATED  ·  These spectra are simulated."), practice) if bench.has_simulated_scans else ""
