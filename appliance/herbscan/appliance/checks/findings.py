"""What a gate says. Results keep the code and its values, so any language can be printed later."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

from herbscan.appliance.words import word
from herbscan.models.errors import HerbscanError
from herbscan.models.product import Language


class Gate(StrEnum):
    """In the order in which they are put right."""

    WARM_UP = "warm_up"
    QUALIFICATION = "qualification"
    CHECK_SAMPLE = "check_sample"
    REFERENCE = "reference"


class State(StrEnum):
    PASSED = "passed"
    NOT_APPLIED = "not_applied"
    PENDING = "pending"  # results are given, and marked
    BLOCKED = "blocked"


@dataclass(frozen=True)
class Finding:
    gate: Gate
    state: State
    code: str
    values: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Self:
        return cls(Gate(stored["gate"]), State(stored["state"]), stored["code"], stored["values"])

    def text(self, language: Language = "en") -> str:
        return word(self.code, language, **self.values)

    def action(self, language: Language = "en") -> str:
        """Of a gate that is blocked or pending."""
        return word(f"{self.code}_do", language, **self.values)

    def advice(self, language: Language = "en") -> str:
        return f"{self.text(language)} {self.action(language)}"


class GateError(HerbscanError):
    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.advice())
        self.finding = finding


def first_in(state: State, findings: tuple[Finding, ...]) -> Finding | None:
    return next((finding for finding in findings if finding.state == state), None)


def overall(findings: tuple[Finding, ...]) -> State:
    """A fresh reference alone does not make an instrument checked."""
    states = {finding.state for finding in findings if finding.gate in (Gate.QUALIFICATION, Gate.CHECK_SAMPLE)}
    if first_in(State.BLOCKED, findings):
        return State.BLOCKED
    return State.PENDING if State.PENDING in states else State.PASSED if states == {State.PASSED} else State.NOT_APPLIED
