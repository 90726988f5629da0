"""How both commands end: a message and an exit status, never a traceback."""

import io
import os
import sys
from collections.abc import Callable

from herbscan.models.errors import HerbscanError


def warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def run(command: Callable[[], object]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # names must survive a pipe whatever the locale
    try:
        command()
    except HerbscanError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except MemoryError:
        sys.exit("Error: The computer ran out of memory. Close other programs or use a smaller file.")
    except Exception as error:
        if os.environ.get("HERBSCAN_TRACEBACK"):
            raise
        sys.exit(
            f"Error: herbscan met a fault of its own ({type(error).__name__}: {error}). "
            "Run the command again with HERBSCAN_TRACEBACK=1 and report what it prints."
        )
