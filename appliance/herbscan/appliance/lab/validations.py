"""A method's validations on new samples, which are the evidence for its approval and for each pass that it gives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from itertools import dropwhile
from typing import NamedTuple

from sqlalchemy import Connection, select

from herbscan.appliance.lab import indexing
from herbscan.appliance.lab.access import authorship
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.hold_reasons import FAILED_VALIDATION
from herbscan.appliance.lab.reading import batches
from herbscan.appliance.lab.review_records import ReviewAction
from herbscan.appliance.lab.reviewing import add_review
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import add, add_once, time_of
from herbscan.appliance.lab.schema import methods, results, search_index, validations
from herbscan.appliance.lab.search import QueueSection
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.evidence import with_doubts
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed
from herbscan.models.method import Method
from herbscan.models.method_file import MethodFile
from herbscan.models.reasons import Cause, Reason
from herbscan.models.training_records.findings import FindingKind
from herbscan.models.training_records.specificity import MaterialRecord
from herbscan.models.training_records.usability import GRAVE, Usability, content_usability
from herbscan.models.training_records.validation import ValidationRecord

MAX_LISTED = 8
MIN_SAMPLES = 20  # that ISO 12099 asks for, to judge a SEP
# What training found unusable is withheld at the bench, and says nothing against the rest.
FAILING = GRAVE - {FindingKind.NOT_USABLE, FindingKind.ORIGIN_NOT_USABLE}


class Grade(StrEnum):
    """What a validation says of a method, or of one content."""

    PASSED = "passed"
    FAILED = "failed"
    TOO_FEW = "too_few"

    @property
    def label(self) -> str:
        return {Grade.PASSED: _("Passed"), Grade.FAILED: _("Failed"), Grade.TOO_FEW: _("Too few to judge")}[self]


class StoredValidation(NamedTuple):
    """One validation of a method, as it was graded when it was stored."""

    id: int
    at: datetime
    author_name: str
    grade: Grade
    content_grades: dict[str, Grade]
    record_json: str
    held_ids: tuple[int, ...] = ()  # of the results that storing it has just put on hold

    def held_text(self) -> str:
        held = _("Unsigned results that it gave are now on hold: {numbers}.", numbers=listed(self.held_ids, MAX_LISTED))
        return held if self.held_ids else ""

    @property
    def record(self) -> ValidationRecord:
        return ValidationRecord.model_validate_json(self.record_json)


class Failures(NamedTuple):
    """The contents that failed, the foreign materials that were accepted, and whether the origin failed."""

    contents: list[str]
    materials: list[str]
    origin: bool

    def doubts(self) -> list[Reason]:
        """Return them as the reasons for which an answer's pass is withheld."""
        return [
            *(Reason(Cause.VALIDATION_FAILED, {"content": name}) for name in self.contents),
            *[Reason(Cause.IDENTITY_REFUTED, {"materials": ", ".join(self.materials)})] * bool(self.materials),
            *[Reason(Cause.ORIGIN_REFUTED)] * self.origin,
        ]


def store_validation(lab: Lab, method_file: MethodFile, record: ValidationRecord) -> StoredValidation:
    """Store a validation on new samples with its method, whatever it found.

    A failure puts on hold each unsigned result that the method would no longer give.
    """
    user, sha256 = lab.access.require(Right.SUBMIT_METHODS), method_file.sha256
    if record.kind != "new samples" or record.method_sha256 != sha256:
        raise HerbscanError(_("This is no validation of this method on new samples. Validate the method again."))
    if record.simulated and not method_file.method.simulated:
        raise HerbscanError(_("Simulated samples cannot validate a real method. Scan real ones."))
    grade, content_grades = _grades(method_file.method, record)
    graded = {"grade": grade.value, "content_grades": content_grades, "record": record.model_dump_json()}
    with lab.database.transaction(writes=True) as connection:
        add_once(connection, methods, sha256, content=method_file.content)
        add(connection, validations, method_sha256=sha256, **graded, **authorship(user, ""))
        stored = read_validations(connection, sha256)
        doubts = standing_failures(stored).doubts() if grade == Grade.FAILED else []
        refuted = (
            [result for result in _unsigned(lab, connection, sha256) if _is_refuted(result, doubts)] if doubts else []
        )
        for result in refuted:  # even if it is on hold already, so that the end of that hold does not free it
            add_review(connection, result, ReviewAction.HOLD, user, FAILED_VALIDATION)
        indexing.refresh(connection, lab.reader, {result.key for result in refuted})
    return stored[-1]._replace(held_ids=tuple(result.id for result in refuted))


def read_validations(connection: Connection, sha256: str) -> list[StoredValidation]:
    """List a method's validations, oldest first."""
    query = select(validations).where(validations.c.method_sha256 == sha256).order_by(validations.c.id)
    return [
        StoredValidation(
            row.id, time_of(row), row.author_name, Grade(row.grade),
            {name: Grade(grade) for name, grade in row.content_grades.items()}, row.record,
        )
        for row in connection.execute(query)
    ]  # fmt: skip


def standing_failures(stored: Sequence[StoredValidation]) -> Failures:
    """Return what has failed one of a method's validations, and has passed none since.

    A foreign material that was accepted is cleared once as many samples and blends of it have all been refused.
    """
    latest = {name: grade for one in stored for name, grade in one.content_grades.items() if grade != Grade.TOO_FEW}
    accepted: dict[str, MaterialRecord] = {}
    origin = False
    for record in (one.record for one in dropwhile(lambda one: one.grade != Grade.FAILED, stored)):
        kinds = {finding.kind for finding in record.findings}
        can_clear = not kinds & {FindingKind.TRAINING_SAMPLES, FindingKind.FOREIGN_FROM_TRAINING}
        for material in record.specificity:
            before = accepted.get(material.name, material)
            if material.accepted_ids or material.accepted_blend_ids:
                accepted[material.name] = material
            elif can_clear and material.samples >= before.samples and material.blends >= before.blends:
                accepted.pop(material.name, None)
        if FindingKind.ORIGIN_WORSE in kinds:
            origin = True
        elif can_clear and record.origin and record.distinct(record.origin.samples) >= MIN_SAMPLES:
            origin = False
    return Failures(sorted(name for name, grade in latest.items() if grade == Grade.FAILED), sorted(accepted), origin)


def _unsigned(lab: Lab, connection: Connection, sha256: str) -> Iterator[Result]:
    """Yield a method's results that await review. Drafts do so only while the lab has no accounts."""
    drafts = [] if lab.access.user else [QueueSection.DRAFT_EXCEPTION, QueueSection.DRAFT_CLEAN]
    waits = search_index.c.queue.in_(map(int, [QueueSection.EXCEPTION, QueueSection.CLEAN, *drafts]))
    query = select(results.c.id).join(search_index, search_index.c.result_id == results.c.id)
    for batch in batches(sorted(connection.scalars(query.where(waits, results.c.method_sha256 == sha256)))):
        yield from (result for result in lab.reader.by_id(connection, batch) if not result.signed)


def _is_refuted(result: Result, doubts: Sequence[Reason]) -> bool:
    """Return whether a result would have had another decision, had these doubts been known at its scan."""
    if result.answer is None or result.rejudged_as:
        return False
    return replace(result, answer=with_doubts(result.answer, doubts)).final.outcome != result.final.outcome


def _grades(method: Method, record: ValidationRecord) -> tuple[Grade, dict[str, Grade]]:
    """Grade the whole, and each usable content. The whole passes only if every limited content was judged."""
    grave = [finding for finding in record.findings if finding.kind in FAILING]
    refuted = {name for finding in grave for name in finding.contents}
    grades = {}
    for name, content in record.contents.items():
        if not content.usable:
            continue
        usability = content_usability(record, name)
        if name in refuted or usability == Usability.UNCONFIRMED:
            grades[name] = Grade.FAILED
        elif usability == Usability.TOO_FEW:  # as when the method refused nearly all of them
            grades[name] = Grade.TOO_FEW
        else:
            is_judged = content.statistics and content.statistics.samples >= MIN_SAMPLES
            grades[name] = Grade.PASSED if is_judged else Grade.TOO_FEW
    if grave or Grade.FAILED in grades.values():
        return Grade.FAILED, grades
    needed = [grades[limit.content] for limit in method.product.limits if limit.content in grades]
    is_enough = record.samples >= MIN_SAMPLES and Grade.TOO_FEW not in needed
    return Grade.PASSED if is_enough and (not grades or Grade.PASSED in grades.values()) else Grade.TOO_FEW, grades
