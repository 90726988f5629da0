"""The trail's head, kept outside the database: a chain with its end cut off is still a sound chain."""

import os
from contextlib import suppress
from pathlib import Path

from herbscan.appliance.lab.trail import Head

FILE_NAME = "trail-head.txt"
WIDTH = 90


class HeadCopy:
    """Written after each commit and never synced, so it may lag behind the database but is never ahead of it."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME

    def read(self) -> Head | None:
        try:
            return Head.parse(self.path.read_text(encoding="ascii"))
        except (OSError, ValueError):
            return None

    def witness(self) -> dict[str, Head]:
        return {str(self.path): head} if (head := self.read()) else {}

    def write(self, head: Head) -> None:
        # The record is safe by now, so a failure here must not be told as a failure to store it. `verify` tells it.
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # In place and of one width, so that neither a kill nor a full disk leaves it empty.
            with os.fdopen(os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as stream:
                stream.write(f"{head!s:{WIDTH}}\n".encode())
