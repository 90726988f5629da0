"""The frame that both directions of the NIRscan Nano's UART use, and the commands that are safe to send."""

import struct
from enum import Enum
from typing import NamedTuple

START, END = b"ABCD", b"DCBA"
HEAD = struct.Struct("<4sIBBH")
MAX_LENGTH = 512
PIECE_BYTES = MAX_LENGTH - 2
READ, WRITE, WANTS_REPLY = 0xC0, 0x40, 0x40
FAILED, BUSY = 0x10, 0x20
LAST_SCAN, FACTORY_WHITE = b"\x00", b"\x02"
EMULATOR_SERIAL = "EMU0001"

SCAN_FAILED, SATURATED, LAMP_FAILED = 0x001, 0x10, 0x04  # an error bit, and two of the scan's codes
UART_FAILED = 0x800


class Command(Enum):
    """Flags, then command and group as sent. Near neighbours of these codes erase the calibration."""

    VERSIONS = READ, b"\x16\x02"
    SERIAL = READ, b"\x33\x02"
    MODEL = READ, b"\x3c\x02"
    STATUS = READ, b"\x03\x04"
    ERRORS = READ, b"\x04\x04"
    CLEAR_ERRORS = WRITE, b"\x05\x04"
    ALLOW_HIBERNATION = WRITE, b"\x0e\x03"
    TEMPERATURES = READ, b"\x00\x03"
    HUMIDITY = READ, b"\x02\x03"
    CONFIGURATIONS = READ, b"\x22\x02"
    ACTIVE_CONFIGURATION = READ, b"\x23\x02"
    CHOOSE_CONFIGURATION = WRITE, b"\x24\x02"
    SET_REPEATS = WRITE, b"\x2e\x02"
    SET_GAIN = WRITE, b"\x0c\x04"
    SCAN_SWITCHES_LAMP = WRITE, b"\x25\x02"
    SWITCH_LAMP = WRITE, b"\x05\x01"
    SCAN_TIME = READ, b"\x37\x02"
    START_SCAN = WRITE, b"\x18\x02"
    IS_IDLE = READ, b"\x19\x02"
    OPEN_FILE = READ, b"\x2d\x00"
    NEXT_PIECE = READ, b"\x2e\x00"
    REBOOT = WRITE, b"\x1a\x02"

    def __init__(self, flags: int, code: bytes) -> None:
        self.flags, self.code = flags, code


class Frame(NamedTuple):
    flags: int
    sequence: int
    body: bytes  # command, group and data; a complaint about the line has none
    is_intact: bool = True

    def encode(self) -> bytes:
        summed = struct.pack("<BBH", self.flags, self.sequence, len(self.body)) + self.body
        return START + struct.pack("<I", sum(summed)) + summed + END


class FrameCutter:
    """Finds frames in bytes that come in any pieces. Nothing is escaped, so a frame is cut by its length."""

    def __init__(self) -> None:
        self._held = b""

    @property
    def has_begun(self) -> bool:
        return self._held.startswith(START)

    @property
    def lacking(self) -> int:
        """The fewest bytes that could end a frame."""
        length: int = HEAD.unpack_from(self._held)[4] if len(self._held) >= HEAD.size else 0
        return HEAD.size + length + len(END) - len(self._held)

    def feed(self, received: bytes) -> list[Frame]:
        """A frame with the right outline and the wrong checksum is given too, but not as intact."""
        frames: list[Frame] = []
        self._held += received
        while (start := self._held.find(START)) >= 0:
            self._held = held = self._held[start:]
            if len(held) < HEAD.size:
                return frames
            _, checksum, flags, sequence, length = HEAD.unpack_from(held)
            stop = HEAD.size + length
            if length <= MAX_LENGTH and len(held) < stop + len(END):
                return frames
            if length <= MAX_LENGTH and held.startswith(END, stop):
                frames.append(Frame(flags, sequence, held[HEAD.size : stop], checksum == sum(held[8:stop])))
                self._held = held[stop + len(END) :]
            else:
                self._held = held[1:]
        self._held = self._held[1 - len(START) :]
        return frames
