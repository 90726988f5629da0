"""Checking that the window can open, and that it and the PDFs can write both languages."""

import json
import os
import subprocess
import sys
from functools import cached_property
from typing import NamedTuple

from herbscan.appliance.doctor.checks import DoctorCheck, Health
from herbscan.appliance.programs import NO_CONSOLE, installed_program
from herbscan.models.language import _

SPECIMENS = {"latin": "Gastrodin2.5", "chinese": "天麻素合格"}
DISPLAY_VARIABLES = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
UNSEEN_PLATFORMS = "offscreen", "minimal"
QT_WAIT_S = 30


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, DISPLAY_VARIABLES))


class QtFacts(NamedTuple):
    """What Qt reports from a child process. If Qt does not start, only `error` is filled."""

    platform: str = ""
    screen: tuple[int, int] = (0, 0)
    scripts: tuple[str, ...] = ()
    error: str = ""


class DisplayChecks:
    """The checks of the display and the fonts, which share one start of Qt."""

    def __init__(self) -> None:
        self._has_display = has_display()

    def display(self) -> DoctorCheck:
        if not self._has_display:
            return DoctorCheck(
                Health.WARNING,
                _("There is no display here, so only the commands work. For the window, start herbscan on a desktop."),
            )
        if not (qt := self._qt).platform:
            return DoctorCheck(
                Health.FAILED,
                _(
                    "The window cannot open: the display does not answer, or Qt lacks a library. Check DISPLAY and, on "
                    "Debian, run `sudo apt install libglib2.0-0 libgl1 libegl1 libfontconfig1 libdbus-1-3 "
                    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0`."
                ),
                qt.error,
            )
        if qt.platform in UNSEEN_PLATFORMS:
            return DoctorCheck(Health.WARNING, _("The window would open where nobody sees it. Unset QT_QPA_PLATFORM."))
        width, height = qt.screen
        message = _(
            "The window can open ({platform}, {width} × {height}).", platform=qt.platform, width=width, height=height
        )
        return DoctorCheck(Health.OK, message)

    def fonts(self) -> DoctorCheck:
        qt = self._qt if self._qt.platform or not self._has_display else _ask_qt(offscreen=True)
        printed = {script for script, text in SPECIMENS.items() if _can_print(text)}
        drawn = set(qt.scripts if qt.platform else SPECIMENS)
        cure = _("On Debian, run `sudo apt install fonts-liberation fonts-wqy-microhei`.")
        if "latin" not in drawn & printed:
            health = Health.FAILED if self._has_display or "latin" not in printed else Health.WARNING
            return DoctorCheck(health, _("No font has Latin letters, so the window shows no text. {cure}", cure=cure))
        if "chinese" not in printed:
            return DoctorCheck(
                Health.WARNING, _("No font can print Chinese, so such a PDF is refused. {cure}", cure=cure)
            )
        if "chinese" not in drawn:
            return DoctorCheck(
                Health.WARNING, _("The window has no font for Chinese, and shows boxes. {cure}", cure=cure)
            )
        if not qt.platform:
            return DoctorCheck(
                Health.WARNING,
                _("PDFs can be written in English and Chinese. Qt does not start, so the window's fonts are untested."),
            )
        return DoctorCheck(Health.OK, _("The window and the PDFs can write English and Chinese."))

    @cached_property
    def _qt(self) -> QtFacts:
        return _ask_qt(offscreen=not self._has_display)


def _ask_qt(*, offscreen: bool) -> QtFacts:
    try:
        process = subprocess.run(
            [installed_program("herbscan") or "herbscan", "doctor", "--qt-facts"],
            env=os.environ | ({"QT_QPA_PLATFORM": "offscreen"} if offscreen else {}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=QT_WAIT_S,
            creationflags=NO_CONSOLE,
        )
    except subprocess.TimeoutExpired:
        return QtFacts(error=_("Qt did not start within {seconds} s.", seconds=QT_WAIT_S))
    if process.returncode:
        return QtFacts(error=process.stderr.strip().partition("\n")[0])
    return QtFacts(**json.loads(process.stdout.splitlines()[-1]))


def _can_print(text: str) -> bool:
    from herbscan.models.common.pdf import can_print  # here, so that a library that does not load fails one check only

    return can_print(text)
