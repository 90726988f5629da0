"""`herbscan` with no command."""

from herbscan.appliance.doctor.display import has_display
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _


def open_window(lab: str | None, instruments: list[str] | None, method: str | None, user: str, *, kiosk: bool) -> None:
    if not has_display():
        raise HerbscanError(
            _(
                "There is no display to open the window on. Start herbscan from a desktop, or work in the terminal: "
                "`herbscan scan SAMPLE_ID`, then `herbscan report RESULT_ID -o report.pdf`."
            )
        )
    try:  # Qt needs system libraries that may be missing, and that error has a cure of its own
        from herbscan.appliance.qt.application import run_window
    except ImportError as error:
        raise HerbscanError(
            _(
                "The window's libraries do not load ({error}). On Debian, run `sudo apt install libglib2.0-0 libgl1 "
                "libegl1 libfontconfig1 libdbus-1-3 libxkbcommon0`.",
                error=error,
            )
        ) from error
    run_window(lab, instruments, method, user, kiosk=kiosk)
