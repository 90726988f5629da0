"""How both commands warn and end: a message, a line in the log and an exit status, never a traceback."""

import io
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from herbscan.models.errors import HerbscanError
from herbscan.models.language import _, environment_language, set_language

if TYPE_CHECKING:
    from typer import Typer
    from typer._click import Command

_listeners: list[Callable[[str], object]] = []


def warn(message: str) -> None:
    from herbscan.models.logs import log_warning

    log_warning(message, sys._getframe(1))
    print(_("Warning: {message}", message=message), file=sys.stderr)
    for listener in _listeners:
        listener(message)


@contextmanager
def warnings_to(listener: Callable[[str], object]) -> Iterator[None]:
    """Nobody sees standard error behind a window. `listener` is called on the thread that warns."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def fault_text(error: BaseException) -> str:
    """Logs the error, and gives what a person should be told of it."""
    import traceback

    from herbscan.models.logs import log_error

    log_error(error)
    if isinstance(error, HerbscanError):
        return str(error)
    if isinstance(error, MemoryError):
        return _("The computer ran out of memory. Close other programs or use a smaller file.")
    if os.environ.get("HERBSCAN_TRACEBACK"):
        traceback.print_exception(error)
    if isinstance(error, ImportError):
        return _(
            "A library does not load ({error}). Install herbscan again. If it was installed with pip, building methods "
            "needs `pip install '.[train]'` in its folder.",
            error=error,
        )
    return _(
        "herbscan met a fault of its own ({kind}: {error}). The log has the details: save a support bundle from the "
        "window, or with `herbscan doctor --bundle support.zip`, and send it with your report.",
        kind=type(error).__name__,
        error=error,
    )


def run(app: "Typer") -> None:
    from typer.main import get_command

    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # names must survive a pipe whatever the locale
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    set_language(environment_language())
    threading.excepthook = lambda failed: print(_error_line(failed.exc_value or failed.exc_type()), file=sys.stderr)
    try:
        command = get_command(app)
        if "--help" not in sys.argv:
            _start_log(command, sys.argv[1:])
        command()
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        sys.exit(_error_line(error))


def _error_line(error: BaseException) -> str:
    return _("Error: {error}", error=fault_text(error))


def _start_log(program: "Command", words: Sequence[str]) -> None:
    """With the names of the command and its options, and none of their values."""
    from typer import Context
    from typer.core import TyperGroup

    from herbscan.models.logs import start_log

    command, told = program, []
    for word in words:
        if isinstance(command, TyperGroup) and (chosen := command.get_command(Context(command), word)):
            command, is_ours = chosen, True
        else:
            word = word.partition("=")[0]
            is_ours = word.startswith("-") and any(word in option.opts for option in command.params)
        told.append(word if is_ours else "...")
    # The window has a series of its own, so that a script's thousands of commands do not push its day out.
    is_window = command is program and isinstance(program, TyperGroup) and program.invoke_without_command
    line = [Path(sys.argv[0]).stem, *(word for word, _run in groupby(told))]
    start_log("window" if is_window else "commands", " ".join(line))
