"""The base class of views that follow results up, and the controls that choose their results."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from herbscan.appliance.lab.search import FOLLOW_UP_DAYS, days_ago
from herbscan.appliance.qt.widgets.controls import combo_box, label, show_toast
from herbscan.appliance.qt.widgets.file_dialogs import choose_file
from herbscan.appliance.qt.widgets.layouts import LayoutItem, column, fill, lay_out, row
from herbscan.appliance.qt.work.background_tasks import SLOW_READS, BackgroundTasks
from herbscan.appliance.qt.work.lims_exporter import LimsExporter
from herbscan.appliance.qt.work.session import Session
from herbscan.models.language import _

SHOWN_ROWS = 500


class Scope(NamedTuple):
    """Selects the results that a view shows: real or simulated, and from which day."""

    simulated: bool = False
    since: date = date.min


class ScopeBar(QWidget):
    """Chooses a `Scope`. The caller places `notice`, which says when all that is shown is practice."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.period = combo_box(_("Period"), {FOLLOW_UP_DAYS: _("Last 90 days"), 366: _("Last year"), 0: _("All time")})
        self.practice, self.notice = QCheckBox(_("Practice")), label(_("Practice: all of this is simulated."), "banner")
        self.practice.setChecked(self._is_at_practice_bench)
        self.notice.hide()
        lay_out(self, row(self.period, self.practice))
        self.period.currentIndexChanged.connect(self.changed)
        self.practice.toggled.connect(self.changed)
        self.practice.toggled.connect(self._show_notice)

    @property
    def scope(self) -> Scope:
        days = self.period.currentData()
        return Scope(self.practice.isChecked(), days_ago(days) if days else date.min)

    @property
    def _is_at_practice_bench(self) -> bool:
        return bool(self._session.bench and self._session.bench.is_practice)

    def _show_notice(self) -> None:
        self.notice.setVisible(self.practice.isChecked() and not self._is_at_practice_bench)  # the header says it then

    def showEvent(self, _event: QShowEvent) -> None:
        self._show_notice()


class FollowUpView(QWidget):
    """A view of the results in its `scope`.

    It is disabled while its tasks run, so that nobody acts on rows that are about to be replaced.
    """

    has_period = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._lab, self._lims_exporter = session, session.lab, session.service(LimsExporter)
        self.scope, self._tasks = Scope(), BackgroundTasks(self, session, session.worker(SLOW_READS))
        self._tasks.busy.connect(self.setDisabled)
        self.column = lay_out(self, column())

    def read(self) -> None:
        raise NotImplementedError

    @property
    def is_busy(self) -> bool:
        return self._tasks.is_busy

    def add(self, *parts: LayoutItem) -> None:
        fill(self.column, *parts)

    def on_changed(self, _returned: object = None) -> None:
        """Export a change to the LIMS at once, and reload."""
        self._lims_exporter.run_now()
        self._session.notify_logged()  # HPLC values may call for an update of a method, or complete one's samples
        self.read()

    def save_table(self, name: str, write: Callable[[Path], object]) -> None:
        """Ask for a file name, and call `write` with it in the background."""

        def save(path: Path) -> None:
            self._tasks.run(partial(write, path), lambda _returned: show_toast(self, _("Saved {path}", path=path)))

        offered = f"{'SIMULATED-' * self.scope.simulated}{name}.xlsx"
        choose_file(self.window(), _("Save the list"), _("Tables (*.csv *.xlsx)"), save, new=offered)
