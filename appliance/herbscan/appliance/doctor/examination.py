"""Running the doctor's checks in turn. One that raises is reported as failed, and stops none of the others."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

from herbscan.appliance.doctor import computer
from herbscan.appliance.doctor.checks import DoctorCheck, Health, Topic
from herbscan.appliance.doctor.display import DisplayChecks
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.errors import NoLabError, OlderFormatError
from herbscan.appliance.lab.location import locate, place_of
from herbscan.appliance.lab.stored_settings import latest_settings
from herbscan.models.common.program import fault_text
from herbscan.models.language import _


class Examination:
    """One run of the checks, on the lab at `location` or on the one that the window has open as `database`."""

    def __init__(self, location: str | None = None, database: Database | None = None) -> None:
        self._location, self._database = location, database
        self._instrument_urls: list[str] = []
        self._is_new = False
        self.checks: dict[Topic, DoctorCheck] = {}
        self.settings: dict[str, object] = {}

    def run(self) -> Iterator[tuple[Topic, DoctorCheck]]:
        """Yield each check as soon as it is done. If the lab does not open, its backup and method are skipped."""
        screen = DisplayChecks()
        yield self._check(Topic.DISPLAY, screen.display)
        yield self._check(Topic.FONTS, screen.fonts)
        with ExitStack() as stack:
            yield self._check(Topic.LAB, lambda: self._lab(stack))
            if (database := self._database) or self._is_new:
                from herbscan.appliance.doctor import lab  # `_lab` has shown that it loads

                if database:
                    yield self._check(Topic.BACKUP, lambda: lab.backup(database))
                yield self._check(Topic.METHOD, lambda: lab.method(database))
        yield self._check(Topic.DISK, lambda: computer.disk(database.folder if database else self._location))
        yield self._check(Topic.PORTS, lambda: computer.ports(self._instrument_urls))
        yield self._check(Topic.USB, lambda: computer.usb(self._instrument_urls))
        yield self._check(Topic.TRAINER, computer.trainer)

    def _check(self, topic: Topic, run_check: Callable[[], DoctorCheck]) -> tuple[Topic, DoctorCheck]:
        try:
            check = run_check()
        except Exception as error:
            check = DoctorCheck(Health.FAILED, _("The check met an error."), fault_text(error))
        self.checks[topic] = check
        return topic, check

    def _lab(self, stack: ExitStack) -> DoctorCheck:
        from herbscan.appliance.doctor import lab  # here, so that a library that does not load fails this check only

        try:
            self._database = self._database or stack.enter_context(
                closing(Database(self._location, create=False, migrate=False))
            )
        except NoLabError:
            self._is_new = True
            return DoctorCheck(
                Health.WARNING,
                _("No lab has been made here yet. Check --lab, or scan to make one."),
                f"({place_of(locate(self._location))})",
            )
        except OlderFormatError:
            message = _("The lab has an older format, and was not examined. Any other command upgrades it.")
            return DoctorCheck(Health.WARNING, message)
        self._instrument_urls = latest_settings(self._database).get("instrument", "").split("\n")
        self.settings = lab.settings_for_support(self._database)
        return lab.integrity(self._database)
