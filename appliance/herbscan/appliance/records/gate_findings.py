"""The findings of the gates: the conditions that an instrument must meet before it measures a sample.

A result stores each finding's code and values, so that it can be printed later in any language.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

from herbscan.appliance.records.gate_texts import ACTIONS, TEXTS
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import Language, _, in_language, sentences


class Gate(StrEnum):
    """The gates, in the order in which they are put right."""

    WARM_UP = "warm_up"
    QUALIFICATION = "qualification"
    CHECK_SAMPLE = "check_sample"
    REFERENCE = "reference"

    @property
    def label(self) -> str:
        return {
            Gate.WARM_UP: _("Warm-up"),
            Gate.QUALIFICATION: _("Qualification"),
            Gate.CHECK_SAMPLE: _("Check sample"),
            Gate.REFERENCE: _("Reference"),
        }[self]


class GateState(StrEnum):
    """Whether a gate lets results be given."""

    PASSED = "passed"
    NOT_APPLIED = "not_applied"
    PENDING = "pending"  # results are given, and marked
    BLOCKED = "blocked"
    OVERRIDDEN = "overridden"  # blocked, but QA let results be given; they say so

    @property
    def label(self) -> str:
        return {
            GateState.PASSED: _("passed"),
            GateState.NOT_APPLIED: _("not applied"),
            GateState.PENDING: _("pending"),
            GateState.BLOCKED: _("blocked"),
            GateState.OVERRIDDEN: _("overridden by QA"),
        }[self]


@dataclass(frozen=True)
class GateFinding:
    """The state of one gate, with the code and values of the message that explains it."""

    gate: Gate
    state: GateState
    code: str
    values: dict[str, str] = field(default_factory=dict)
    instrument: int = 0  # its number among several, counting from 1

    @classmethod
    def of(cls, stored: dict[str, Any], instrument: int = 0) -> Self:
        return cls(Gate(stored["gate"]), GateState(stored["state"]), stored["code"], stored["values"], instrument)

    def stored(self) -> dict[str, Any]:
        return {"gate": self.gate, "state": self.state, "code": self.code, "values": self.values}

    def text(self, language: Language | None = None) -> str:
        with in_language(language):
            message = _(TEXTS[self.code], **self.values)
            if self.state != GateState.OVERRIDDEN:
                return message
            by, reason = self.values["override_by"] or _("QA"), self.values["override_reason"]
            return sentences(message, _("Overridden by {name}: “{reason}”.", name=by, reason=reason))

    def action(self, language: Language | None = None) -> str:
        """Return what to do about a gate that is blocked or pending."""
        with in_language(language):
            return _(ACTIONS[self.code], **self.values)

    def advice(self, language: Language | None = None) -> str:
        with in_language(language):
            return on_instrument(self.instrument, sentences(self.text(), self.action()))


class GateError(HerbscanError):
    """A blocked gate stops the measurement."""

    def __init__(self, finding: GateFinding) -> None:
        super().__init__(finding.advice())
        self.finding = finding


def on_instrument(number: int, text: str) -> str:
    """Say which instrument a message is about. The only instrument of a bench has the number 0, and is not named."""
    return _("Instrument {number}: {text}", number=number, text=text) if number else text


def first_with_state(state: GateState, findings: tuple[GateFinding, ...]) -> GateFinding | None:
    return next((finding for finding in findings if finding.state == state), None)


def overall_state(findings: tuple[GateFinding, ...]) -> GateState:
    """Sum up the gates in one state. A fresh reference alone does not make an instrument checked."""
    states = {finding.state for finding in findings if finding.gate in (Gate.QUALIFICATION, Gate.CHECK_SAMPLE)}
    if first_with_state(GateState.BLOCKED, findings):
        return GateState.BLOCKED
    if GateState.OVERRIDDEN in states:
        return GateState.OVERRIDDEN
    return (
        GateState.PENDING
        if GateState.PENDING in states
        else GateState.PASSED
        if states == {GateState.PASSED}
        else GateState.NOT_APPLIED
    )
