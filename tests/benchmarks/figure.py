"""One measured figure. Each suite is a module whose `measure(large)` yields them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    feature: str
    interface: str  # window, command or Python
    size: str  # the input, in words
    value: float
    unit: str
    peak_mb: float | None = None
    peer: str = ""
    peer_value: float | None = None  # in the same unit, from the same run
    at_most: float | None = None  # the target for `value`
    at_least: float | None = None

    @property
    def misses_target(self):
        too_high = self.at_most is not None and self.value > self.at_most
        return too_high or (self.at_least is not None and self.value < self.at_least)
