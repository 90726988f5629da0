"""Runs one user's calibration off the window's thread. It outlives the page, so a locked screen stops no training."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from herbscan.appliance.calibrate import jobs
from herbscan.appliance.calibrate.base_method import read_base_method
from herbscan.appliance.calibrate.comparison import compare
from herbscan.appliance.calibrate.config_editor import ConfigEditor, spellings
from herbscan.appliance.calibrate.data import CalibrationData, DataSources, read_calibration_data
from herbscan.appliance.calibrate.foreign import LabMaterial, available_materials, read_foreign_data
from herbscan.appliance.calibrate.lab_scans import LabScans, available_scans, new_results
from herbscan.appliance.calibrate.saved_work import SavedWork, choices_json
from herbscan.appliance.calibrate.state import CalibrationState
from herbscan.appliance.calibrate.trainer import JobControl, find_trainer
from herbscan.appliance.calibrate.validating import ValidationFiles, validate_in_lab
from herbscan.appliance.lab.method_stages import LabMethod, lab_methods
from herbscan.appliance.lab.products import LabProduct, described_method, products, spellings_of
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.worker import ignore
from herbscan.appliance.records.typed_text import one_line, search_key
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.program import fault_text
from herbscan.models.language import N_, _, current_language
from herbscan.models.method import Method
from herbscan.models.method_file import DEMO
from herbscan.models.training_records.config import TrainingConfig

SCANS, TARGETS, EXPLORE, FOREIGN, TRAIN, SUBMIT = range(6)
SAVE_DELAY_MS = 500

ResultT = TypeVar("ResultT")


class CalibrationTask(Enum):
    """The background jobs, each with the words shown while it runs."""

    LIST = N_("Reading the lab's records…")
    START = N_("Reading the product…")
    READ = N_("Reading the scans…")
    READ_FOREIGN = N_("Reading the foreign materials…")
    EXPLORE = N_("Looking at the samples…")
    TRAIN = N_("Training…")
    REPORT = N_("Writing the validation report…")
    COMPARE = N_("Comparing…")
    VALIDATE = N_("Validating…")


class CalibrationController(QObject):
    """Starts the jobs of one user's calibration, and signals each change of its state."""

    changed = Signal()
    progressed = Signal(float)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session, self._worker = session, session.worker(f"calibrate {_user_name(session)}")
        self.state, self.step, self.problem, self.done_share = CalibrationState(), 0, "", 0.0
        self.available: dict[LabScans, int] = {}
        self.tasks: dict[CalibrationTask, JobControl] = {}
        self.materials: list[LabMaterial] = []
        self.products: dict[LabProduct, Method] = {}  # those with a method of the lab's own
        self._exploring: jobs.TrainingRequest | None = None
        self._saved = SavedWork(session.lab, _user_name(session))
        self._last_saved: object = ()
        self._save_timer = QTimer(self, singleShot=True, interval=SAVE_DELAY_MS)
        self._save_timer.timeout.connect(self._save)
        self.changed.connect(self._save_timer.start)
        session.closing.connect(self.cancel)
        session.closing.connect(self._save)
        self._start(self._saved.load, self._restore_draft)

    @classmethod
    def of(cls, session: Session) -> "CalibrationController":
        """Return the current user's controller.

        Each user has their own: if a colleague could submit a draft, whoever built it could approve it.
        """
        return session.service(cls, _user_name(session))

    @property
    def is_training(self) -> bool:
        return CalibrationTask.TRAIN in self.tasks

    def edited(self) -> None:
        self.problem = ""
        self.changed.emit()

    def show_error(self, error: Exception) -> None:
        self.problem = fault_text(error)
        self.changed.emit()

    def cancel(self) -> None:
        for control in self.tasks.values():
            control.cancelled.set()

    def read_lab(self) -> None:
        def read(_control: JobControl) -> Callable[[], None]:
            find_trainer()  # say at once if it is missing, before any work is put in
            own = {product: described_method(lab, product) for product in products(lab) if product.method_key != DEMO}
            return partial(keep, available_scans(lab), available_materials(lab), own, lab_methods(lab))

        def keep(
            available: dict[LabScans, int],
            materials: list[LabMaterial],
            own: dict[LabProduct, Method],
            methods: list[LabMethod],
        ) -> None:
            chosen = self.state.sources.lab_scans
            has_grown = any(
                scans in self.available and available.get(scans) != self.available[scans] for scans in chosen
            )
            self.available, self.materials, self.products, self.state.methods = available, materials, own, methods
            if has_grown and not (self.is_training or self.state.draft):
                self.choose(lab_scans=tuple(scans for scans in chosen if scans in available))

        lab = self.session.lab
        self._run(CalibrationTask.LIST, read, lambda keep_listing: keep_listing())

    def start_product(self, read_start: Callable[[], TrainingConfig | str]) -> None:
        """Start the first method of a product, from its configuration or just its name."""

        def read() -> CalibrationState:
            start = read_start()
            editor = ConfigEditor(name=one_line(_("Product"), start)) if isinstance(start, str) else ConfigEditor(start)
            if not (name := editor.base.name):
                raise HerbscanError(_("The product has no name. Type one."))
            if any(search_key(name) in spellings_of(known.named) for known in products(lab) if not known.simulated):
                raise HerbscanError(
                    _(
                        "The lab has a method for {name} already. Update that, or give this product another name.",
                        name=name,
                    )
                )
            return CalibrationState(editor=editor, is_started=True)

        lab = self.session.lab
        self._start(read)

    def start_update(self, product: LabProduct, *, trains_at_once: bool = False) -> None:
        """Start from a product's method, with the lab's results that have HPLC values and are new to it."""

        def read() -> CalibrationState:
            base = read_base_method(lab, product.method_key)
            sources = DataSources(lab_scans=new_results(lab, base.method_file.method, base.trained_ids))
            recipe = "" if base.kept else "auto"
            return CalibrationState(sources, ConfigEditor(base.config), recipe=recipe, is_started=True, base=base)

        def train() -> None:
            if trains_at_once and self.state.updated and self.state.sources.has_scans and self.attempt(self.train):
                self.step = TRAIN

        lab = self.session.lab
        self._start(read, train)

    def discard(self) -> None:
        """Drop the work, and go back to choosing a product."""
        self._drop(*self.tasks)
        self.state, self.step, self.problem = CalibrationState(), SCANS, ""
        self.read_lab()

    def start_afresh(self, is_afresh: bool) -> None:
        self.state.is_afresh = is_afresh
        self.state.recipe = "" if self.state.updated else self.state.recipe or "auto"
        self.choose()

    def choose(self, **sources: Any) -> None:
        """Change the sources and read them. With no arguments, the same sources are read again."""
        self.state.sources, self.problem = replace(self.state.sources, **sources), ""
        self._read_scans()
        if not sources:
            self._read_foreign()

    def choose_foreign(self, **sources: Any) -> None:
        self.state.foreign_sources, self.problem = replace(self.state.foreign_sources, **sources), ""
        self._read_foreign()

    def _start(self, read: Callable[[], CalibrationState], then: Callable[[], object] = ignore) -> None:
        """Replace the state with what `read` returns, read its scans, and call `then`."""

        def keep(state: CalibrationState) -> None:
            self.state, self.step = replace(state, methods=self.state.methods), SCANS
            self._last_saved = None if state.is_started else ()
            self._read_foreign()
            self._read_scans(then)
            self.read_lab()

        self._drop(*self.tasks.keys() - {CalibrationTask.LIST})
        self.problem = ""
        self._run(CalibrationTask.START, lambda _control: read(), keep)

    def _read_scans(self, then: Callable[[], object] = ignore) -> None:
        def keep(data: CalibrationData) -> None:
            self.state.last_data = data
            then()

        self.state.last_data = None
        self._drop(CalibrationTask.READ, CalibrationTask.EXPLORE)
        lab, chosen, updated = self.session.lab, self.state.sources, self.state.updated
        wanted = [spellings(content) for content in self.state.editor.base.measured]
        if chosen.has_scans or updated:
            self._run(CalibrationTask.READ, lambda _control: read_calibration_data(lab, chosen, wanted, updated), keep)
        self.changed.emit()

    def _read_foreign(self) -> None:
        read = partial(read_foreign_data, self.session.lab, self.state.foreign_sources, self.state.sources.options)
        self._run(CalibrationTask.READ_FOREIGN, lambda _control: read(), partial(setattr, self.state, "last_foreign"))

    def _restore_draft(self) -> None:
        def keep(draft: jobs.DraftMethod | None) -> None:
            state.last_draft, self.step = draft, TRAIN if draft else SCANS

        state = self.state
        self._run(CalibrationTask.START, lambda _control: self._saved.load_draft(state), keep)

    def _save(self) -> None:
        """Store the work if it has changed, or remove what is stored once there is none."""
        state = self.state
        if CalibrationTask.START in self.tasks:
            return
        work = (choices_json(state), state.last_draft) if state.is_started and not state.submitted else ()
        if work != self._last_saved:
            self._last_saved = work
            job = partial(self._saved.save, *work) if work else self._saved.clear
            self.session.database_worker.run(job, ignore, self.show_error)

    def explore(self) -> None:
        request = self.state.request().for_exploring()
        if (
            request.data.rows
            and self.state.exploration is None
            and not (CalibrationTask.EXPLORE in self.tasks and request == self._exploring)
        ):
            self._exploring = request
            self._run(
                CalibrationTask.EXPLORE,
                partial(jobs.explore, request),
                partial(setattr, self.state, "last_exploration"),
            )

    def train(self) -> None:
        request = self.state.training_request()
        self._drop(CalibrationTask.EXPLORE)
        self.problem, self.done_share = "", 0
        self._run(CalibrationTask.TRAIN, partial(jobs.train, request), partial(setattr, self.state, "last_draft"))

    def write_report(self) -> None:
        language = current_language()
        if (draft := self.state.draft) and language not in draft.pdfs and CalibrationTask.REPORT not in self.tasks:
            report = partial(jobs.ValidationReport, draft.method_file, language)
            self._run(
                CalibrationTask.REPORT, lambda control: report(control).pdf(), partial(draft.pdfs.setdefault, language)
            )

    def compare(self) -> None:
        if draft := self.state.draft:
            job = partial(compare, self.session.lab, draft)
            self._run(CalibrationTask.COMPARE, lambda _control: job(), partial(setattr, self.state, "comparison"))

    def validate(self, files: ValidationFiles) -> None:
        """Test the submitted method on new samples, and store the outcome in the lab."""
        if submitted := self.state.submitted:
            self.problem = ""
            job = partial(validate_in_lab, self.session.lab, submitted.sha256, files)
            self._run(CalibrationTask.VALIDATE, job, lambda _stored: self.read_lab())

    def attempt(self, action: Callable[[], object]) -> bool:
        """Run `action`, show its error if it raises one, and return whether it succeeded."""
        try:
            action()
        except HerbscanError as error:
            self.show_error(error)
            return False
        return True

    def _drop(self, *tasks: CalibrationTask) -> None:
        for task in tasks:
            if control := self.tasks.pop(task, None):
                control.cancelled.set()

    def _run(
        self, task: CalibrationTask, job: Callable[[JobControl], ResultT], done: Callable[[ResultT], object]
    ) -> None:
        """Run `job` on the worker and pass its result to `done`. An earlier job of the same task is cancelled."""

        def run_job() -> ResultT:
            if control.cancelled.is_set():
                raise CancelledError
            return job(control)

        def finish(handler: Callable[[Any], object], value: object) -> None:
            if self.tasks.get(task) is control:
                del self.tasks[task]
                if not control.cancelled.is_set():
                    handler(value)
                self.changed.emit()

        self._drop(task)
        control = self.tasks[task] = JobControl(lambda share: self._worker.post(partial(self._progress, share)))
        self._worker.run(run_job, partial(finish, done), partial(finish, self.show_error))
        self.changed.emit()

    def _progress(self, share: float) -> None:
        self.done_share = share
        self.progressed.emit(share)


def _user_name(session: Session) -> str:
    return session.lab.access.user.name if session.lab.access.user else ""
