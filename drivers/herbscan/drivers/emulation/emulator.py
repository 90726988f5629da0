"""An emulator's loop, and the ways in which a line spoils a reply."""

import threading
from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from herbscan.drivers.emulation.faults import Fault
from herbscan.drivers.emulation.ports import Port
from herbscan.drivers.emulation.scene import Scene

IDLE_S = 0.05
SPOILERS = frozenset({Fault.SILENCE, Fault.HALF_REPLY, Fault.BAD_CHECKSUM, Fault.NOISE, Fault.UNPLUG})


class Emulator(ABC):
    """`serve` in the caller's thread, or use `with` to serve in another. Scans take `pace` times their real time."""

    url: str

    def __init__(self, port: Port, scene: Scene | None, pace: float) -> None:
        self.scene = scene or Scene()
        self.faults = self.scene.faults
        self.pace = pace
        self._port = port
        self._rng = np.random.default_rng(0)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self.serve, name="emulator", daemon=True)

    def __enter__(self) -> Self:
        self._port.receive(0, self.faults.lasting)  # a port that is to be busy is so before anyone tries it
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    def serve(self) -> None:
        try:
            while not self._stopping.is_set():
                received = self._port.receive(min(IDLE_S, max(0, self._tick())), self.faults.lasting)
                if received is None:
                    self._on_connection()
                elif received:
                    self._on_bytes(received)
        finally:
            self._port.close()

    @abstractmethod
    def _on_connection(self) -> None: ...

    @abstractmethod
    def _on_bytes(self, received: bytes) -> None: ...

    @abstractmethod
    def _tick(self) -> float:
        """Do what has come due. Returns the seconds until more does."""

    def _send(self, reply: bytes, faults: frozenset[Fault] = frozenset()) -> None:
        if Fault.NOISE in faults:
            place = int(self._rng.integers(1, len(reply) - 1))
            reply = reply[:place] + self._rng.bytes(int(self._rng.integers(1, 9))) + reply[place:]
        if faults & {Fault.HALF_REPLY, Fault.UNPLUG}:
            reply = reply[: len(reply) // 2]
        if Fault.SILENCE not in faults:
            self._port.send(reply)
        if Fault.UNPLUG in faults:
            self._port.unplug()
