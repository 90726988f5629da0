"""Requests to a Nano and their replies, one at a time."""

import time
from collections.abc import Callable
from typing import TypeVar

from herbscan.drivers.link import LineError, Link, LinkLostError
from herbscan.drivers.nano.frames import BUSY, FAILED, Command, Frame, FrameCutter
from herbscan.drivers.wired import TRIES
from herbscan.models.language import _

MAX_FILE_BYTES = 16_384

Outcome = TypeVar("Outcome")


class RefusedError(LineError):
    """The unit understood a request and declined it."""


class Exchange:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._sequence = 255

    def ask(self, command: Command, data: bytes = b"", *, least_bytes: int = 0) -> bytes:
        """For a request that is safe to repeat."""
        return self._repeated(lambda: self.ask_once(command, data, least_bytes=least_bytes))

    def download(self, kind: bytes, *, is_optional: bool = False) -> bytes:
        """Pieces have no offset, so one that is lost means starting again. An optional file may be empty."""

        def download_once() -> bytes:
            try:
                size = int.from_bytes(self.ask_once(Command.OPEN_FILE, kind, least_bytes=4)[:4], "little")
            except RefusedError:
                if is_optional:
                    return b""
                raise
            if size > MAX_FILE_BYTES:
                raise LineError(_("it offered a scan file of {size:,} bytes", size=size))
            file = b""
            while len(file) < size:
                file += self.ask_once(Command.NEXT_PIECE, least_bytes=1)
            if len(file) > size:
                raise LineError(_("a scan file was longer than it had said"))
            return file

        return self._repeated(download_once)

    def ask_once(self, command: Command, data: bytes = b"", *, least_bytes: int = 0) -> bytes:
        self._sequence = (self._sequence + 1) % 256
        request = Frame(command.flags, self._sequence, command.code + data)
        self._link.write(request.encode())  # in one call: a gap of a millisecond ends a frame
        cutter, deadline = FrameCutter(), time.monotonic() + self._link.timeout_s
        fault = _("no reply came within {timeout_s:g} s", timeout_s=self._link.timeout_s)
        while True:
            for reply in cutter.feed(self._link.read_up_to(cutter.lacking)):
                if not reply.is_intact:
                    raise LineError(_("a reply had a wrong checksum"))
                if reply.flags & FAILED and (reply.sequence == request.sequence or not reply.body):
                    kind = RefusedError if reply.body == command.code else LineError
                    raise kind(_("it refused the command {code}", code=command.code.hex(" ")))
                if reply.sequence != request.sequence or not reply.body.startswith(command.code):
                    continue  # the late answer to an earlier request, perhaps of another program
                if reply.flags & BUSY:
                    raise LineError(_("it is busy"))
                if reply == request and (data or least_bytes):
                    fault = _("only the request came back, as if the adapter's two data wires were joined")
                elif len(reply.body) - 2 < least_bytes:
                    raise LineError(_("a reply was too short"))
                else:
                    return reply.body[2:]
            if time.monotonic() >= deadline:
                raise LineError(_("a reply stopped part-way") if cutter.has_begun else fault)

    def _repeated(self, action: Callable[[], Outcome]) -> Outcome:
        for __ in range(TRIES):
            try:
                return action()
            except LineError as error:
                fault = str(error)
                self._link.drain(min(0.1, self._link.timeout_s / 4))
        raise LinkLostError(self._link.gave_up(TRIES, fault))
