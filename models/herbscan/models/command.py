"""How both commands end: a message and an exit status, never a traceback."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from herbscan.models.errors import HerbscanError
from herbscan.models.language import _, environment_language, set_language

_listeners: list[Callable[[str], object]] = []


def warn(message: str) -> None:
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


def run(command: Callable[[], object]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # names must survive a pipe whatever the locale
    set_language(environment_language())
    try:
        command()
    except HerbscanError as error:
        sys.exit(_("Error: {error}", error=error))
    except KeyboardInterrupt:
        sys.exit(130)
    except MemoryError:
        sys.exit(_("Error: The computer ran out of memory. Close other programs or use a smaller file."))
    except Exception as error:
        if os.environ.get("HERBSCAN_TRACEBACK"):
            raise
        sys.exit(
            _(
                "Error: herbscan met a fault of its own ({kind}: {error}). Run the command again with "
                "HERBSCAN_TRACEBACK=1 and report what it prints.",
                kind=type(error).__name__,
                error=error,
            )
        )
