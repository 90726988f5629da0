"""What a lab hands out."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from herbscan.appliance.checks.findings import Finding, overall
from herbscan.appliance.words import word
from herbscan.models.answer import Answer, Cell, Status
from herbscan.models.method import Method
from herbscan.models.method_file import DEMO

SIMULATOR_URL = "sim:"


@dataclass(frozen=True)
class Settings:
    """`method` is the word `demo` or the hash of a method that the lab holds."""

    instrument: str = SIMULATOR_URL
    method: str = DEMO
    lab_name: str = ""
    lab_address: str = ""


class LimitChange(NamedTuple):
    at: datetime
    name: str
    old: str
    new: str
    reason: str


class StoredReference(NamedTuple):
    dark_id: int
    white_id: int


@dataclass(frozen=True, eq=False)
class Result:
    """One attempt at a sample. With no `answer` it is incomplete, and `interruption` says why if that is known."""

    id: int
    started_at: datetime
    sample_id: str
    declared_origin: str
    method: Method
    method_sha256: str
    instrument_model: str
    instrument_serial: str
    planned_scans: int
    scans: int
    attempt: int
    attempts: int
    simulated: bool
    draft: bool
    software_version: str
    answer: Answer | None
    interruption: str | None
    gates: tuple[Finding, ...]
    replaced: dict[int, int]  # from an odd scan's number to that of the scan taken in its place

    def row(self) -> dict[str, Cell]:
        """The row of `predict`, then what only a lab knows."""
        answer = self.answer or Answer(self.scans, Status.INVALID, self.simulated)
        row = answer.row(self.sample_id, self.method.content_names)
        if self.answer is None:
            row["reason"] = f"Incomplete: {self.scans} of {self.planned_scans} scans. {self.interruption or ''}".strip()
        return row | {
            "simulated": self.simulated,
            "result_id": self.id,
            "started_at": self.started_at.isoformat(timespec="seconds"),
            "complete": self.answer is not None,
            "draft": self.draft,
            "declared_origin": self.declared_origin or None,
            "method_sha256": self.method_sha256,
            "instrument_model": self.instrument_model,
            "instrument_serial": self.instrument_serial,
            "gates": overall(self.gates).value,
            "gate_notes": " ".join(f"{word(finding.gate)}: {finding.text()}" for finding in self.gates),
            "replaced_scans": len(self.replaced),
        }
