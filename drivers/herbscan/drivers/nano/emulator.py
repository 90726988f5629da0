"""A NIRscan Nano's UART, on a pseudo-terminal; on Windows, which has none, on loopback."""

import struct
import sys
import time
from math import inf

from herbscan.drivers.emulation import ports
from herbscan.drivers.emulation.emulator import SPOILERS, Emulator
from herbscan.drivers.emulation.faults import Fault
from herbscan.drivers.emulation.scene import Scene
from herbscan.drivers.nano import frames
from herbscan.drivers.nano.emulated_file import AXIS_NM, write_scan
from herbscan.drivers.nano.frames import FAILED, PIECE_BYTES, Command, Frame, FrameCutter
from herbscan.drivers.nano.scan_file import COLUMN, FILE_BYTES, FULL_SCALE_COUNTS, GAINS, HADAMARD
from herbscan.drivers.simulator.optics import Optics
from herbscan.models.spectra import Floats

GAP_S = 0.05  # the firmware's millisecond is too short for a pseudo-terminal
WHITE_PEAK_COUNTS, DARK_COUNTS, NOISE_COUNTS = 650_000, 8_000, 0.5
UNFINISHED, WRONG_CHECKSUM = -1, -2
COMMANDS = {(command.flags | frames.WANTS_REPLY, command.code): command for command in Command}
REQUEST_BYTES = dict.fromkeys([Command.SET_REPEATS, Command.SET_GAIN, Command.SWITCH_LAMP], 2) | dict.fromkeys(
    [
        Command.ALLOW_HIBERNATION,
        Command.CHOOSE_CONFIGURATION,
        Command.SCAN_SWITCHES_LAMP,
        Command.START_SCAN,
        Command.OPEN_FILE,
    ],
    1,
)
FIXED_REPLIES = {
    Command.VERSIONS: bytes([0, 1, 2, 0]).ljust(28, b"\0"),
    Command.MODEL: b"herbscan Nano".ljust(16, b"\0"),
    Command.TEMPERATURES: struct.pack("<2i", 2500, 2600),
    Command.HUMIDITY: struct.pack("<2i", 2500, 4000),
    Command.CONFIGURATIONS: b"\2",
}


class NanoEmulator(Emulator):
    """A reference runs from a request for the versions, or for automatic gain, until a scan has been read out.

    What would hang the firmware hangs this too, until it is unplugged: `is_hung` tells.
    """

    def __init__(self, scene: Scene | None = None, *, pace: float = 0.0, port: int | None = None) -> None:
        if sys.platform != "win32" and port is None:
            super().__init__(ports.TerminalPort(), scene, pace)
            self.url = f"nano:{self._port.address}"
        else:
            super().__init__(ports.LoopbackPort(port or 0), scene, pace)
            self.url = f"nano:socket://{self._port.address}"
        self.serial, self.writes_sections, self.scans = frames.EMULATOR_SERIAL, True, 0
        lamp = Optics(self._rng, AXIS_NM, ()).tile_counts
        self._tile_light = lamp / lamp.max() * WHITE_PEAK_COUNTS / GAINS[-1]
        self._chosen: int | None = None
        self._power_up()

    def _power_up(self) -> None:
        self.is_hung = False
        self._cutter, self._heard = FrameCutter(), 0.0
        self._gain, self._repeats, self._scan_ends = 0, 6, 0.0
        self._scan_code = self._uart_code = 0
        self._file, self._unread = bytes(FILE_BYTES), b""
        self._is_undelivered = self._reads_last_scan = False
        self._mishaps: frozenset[Fault] = frozenset()
        self._pieces_before_mishap = 0

    def _on_connection(self) -> None:
        self._cutter = FrameCutter()

    def _on_bytes(self, received: bytes) -> None:
        self._heard = time.monotonic()
        for request in self._cutter.feed(received):
            if not self.is_hung:
                self._on_request(request)

    def _tick(self) -> float:
        if not self._cutter.has_begun:
            return inf
        if (left_s := self._heard + GAP_S - time.monotonic()) <= 0:
            self._cutter, self._uart_code = FrameCutter(), self._uart_code or UNFINISHED
            self._send(Frame(FAILED, 0, b"").encode())
        return left_s

    def _on_request(self, request: Frame) -> None:
        if not request.is_intact:
            self._uart_code = self._uart_code or WRONG_CHECKSUM
            self._send(Frame(request.flags | FAILED, request.sequence, b"").encode())
            return
        code, data = request.body[:2], request.body[2:]
        command = COMMANDS.get((request.flags | frames.WANTS_REPLY, code))
        wanted = REQUEST_BYTES.get(command, 0) if command else 0
        self.is_hung = len(data) > wanted or (command == Command.START_SCAN and self._is_scanning)
        answer = self._answer(command, data) if command and len(data) == wanted and not self.is_hung else None
        if command == Command.REBOOT or not request.flags & frames.WANTS_REPLY:
            return
        reply = Frame(request.flags | FAILED * (answer is None), request.sequence, code + (answer or b"")).encode()
        if command == Command.VERSIONS and Fault.LEFTOVERS in self.faults.lasting:
            reply = self._leftovers(request) + reply
        if command == Command.NEXT_PIECE and self._reads_last_scan:
            self._send_piece(request, reply)
        else:
            self._send(reply)

    def _send_piece(self, request: Frame, reply: bytes) -> None:
        """A scan's mishap strikes one piece of its file; a lasting one strikes each time that it is read."""
        self._pieces_before_mishap -= 1
        mishaps = self._mishaps if self._pieces_before_mishap == 0 else frozenset()
        if mishaps:
            self._mishaps &= self.faults.lasting
        if Fault.BAD_CHECKSUM in mishaps:
            reply = reply[:20] + bytes([reply[20] ^ 0x55]) + reply[21:]
        if Fault.LEFTOVERS in mishaps:
            reply = self._leftovers(request) + reply
        if self._is_undelivered and not self._unread and not mishaps & SPOILERS:
            self._is_undelivered = False
            self.scene.show_sample() if self.scene.shows_tile else self.scene.repack()
        if Fault.UNPLUG in mishaps:
            self._power_up()
        self._send(reply, mishaps)

    def _leftovers(self, request: Frame) -> bytes:
        """The end of one piece of another download, and the whole of the next."""
        body = Command.NEXT_PIECE.code + self._rng.bytes(PIECE_BYTES)
        piece = Frame(frames.READ, (request.sequence + 100) % 256, body).encode()
        return piece[300:] + piece

    @property
    def _is_scanning(self) -> bool:
        return time.monotonic() < self._scan_ends

    @property
    def _scan_s(self) -> float:
        return self.pace * (1.1 + 0.22 * self._repeats)

    @property
    def _configuration(self) -> int:
        return int(Fault.HADAMARD in self.faults.lasting) if self._chosen is None else self._chosen

    def _answer(self, command: Command, data: bytes) -> bytes | None:
        """The reply's data, or None to refuse."""
        match command:
            case Command.VERSIONS:
                self.scene.show_tile()
            case Command.SERIAL:
                return self.serial.encode().ljust(8, b"\0")
            case Command.STATUS:
                return struct.pack("<I", 1 + 2 * self._is_scanning)
            case Command.ERRORS:
                errors = frames.SCAN_FAILED * bool(self._scan_code) | frames.UART_FAILED * bool(self._uart_code)
                return struct.pack("<IB11xb3x", errors, self._scan_code, self._uart_code)
            case Command.CLEAR_ERRORS:
                self._scan_code = self._uart_code = 0
            case Command.ACTIVE_CONFIGURATION:
                return bytes([self._configuration])
            case Command.CHOOSE_CONFIGURATION:
                if data[0] not in (COLUMN, HADAMARD):
                    return None
                self._chosen, self._repeats = data[0], 6
                return struct.pack("<I", len(AXIS_NM))
            case Command.SET_REPEATS:
                self._repeats = max(1, int.from_bytes(data, "little"))
            case Command.SET_GAIN:
                if data[0] and data[1] not in GAINS:
                    return None
                self._gain = data[1] if data[0] else 0
                if not self._gain:
                    self.scene.show_tile()
            case Command.SCAN_TIME:
                return struct.pack("<I", round(1000 * self._scan_s))
            case Command.START_SCAN:
                self._scan()
            case Command.IS_IDLE:
                return bytes([not self._is_scanning])
            case Command.OPEN_FILE:
                return self._open(data)
            case Command.NEXT_PIECE:
                piece, self._unread = self._unread[:PIECE_BYTES], self._unread[PIECE_BYTES:]
                return piece
            case Command.REBOOT:
                self._power_up()
        return FIXED_REPLIES.get(command, b"")

    def _open(self, kind: bytes) -> bytes | None:
        if kind not in (frames.LAST_SCAN, frames.FACTORY_WHITE):
            return None
        self._reads_last_scan = kind == frames.LAST_SCAN
        self._pieces_before_mishap = int(self._rng.integers(1, FILE_BYTES // PIECE_BYTES + 2))
        self._unread = self._file if self._reads_last_scan else self._written(self._tile_light, GAINS[-1], COLUMN)
        return struct.pack("<I", FILE_BYTES)

    def _scan(self) -> None:
        self._scan_ends = time.monotonic() + self._scan_s
        self._mishaps = faults = self.faults.for_next_scan(is_sample=not self.scene.shows_tile)
        self._is_undelivered = Fault.STALE_FRAME not in faults
        if not self._is_undelivered:
            return
        light = self._tile_light * self.scene.light(AXIS_NM, faults)
        unsaturated = [gain for gain in GAINS if gain * light.max() < 0.9 * FULL_SCALE_COUNTS]
        gain = GAINS[-1] if Fault.SATURATION in faults else self._gain or max(unsaturated, default=1)
        if gain * light.max() + DARK_COUNTS >= FULL_SCALE_COUNTS:
            self._scan_code = frames.SATURATED
        self.scans += 1
        self._file = self._written(light, gain, self._configuration)

    def _written(self, light: Floats, gain: int, kind: int) -> bytes:
        dark = DARK_COUNTS + int(self._rng.integers(200))
        return write_scan(
            self._rng.normal(gain * light + dark, NOISE_COUNTS).clip(max=FULL_SCALE_COUNTS),
            dark,
            self._rng,
            serial=self.serial.encode(),
            number=self.scans,
            gain=gain,
            repeats=self._repeats,
            kind=kind,
            is_sectioned=self.writes_sections,
        )
