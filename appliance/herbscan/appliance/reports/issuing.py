"""Issues reports. While its results are unchanged a report is the stored PDF; after a change it is a new version."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from herbscan.appliance.lab.deliveries import Lot, NoLotError
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.follow_ups import follow_ups
from herbscan.appliance.lab.issued import IssuedReport, ReportLanguage, ReportScope, report_name, stored_pdf
from herbscan.appliance.lab.lot_status import LotStatus
from herbscan.appliance.lab.lots import find_lot, lot_status
from herbscan.appliance.lab.products import product_name
from herbscan.appliance.lab.report_versions import (
    ReportRequest,
    ReportVersion,
    add_report,
    report_version,
    reported_result_ids,
)
from herbscan.appliance.lab.review_records import ReviewAction
from herbscan.appliance.lab.reviewing import require_intact
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.sample_identity import lots_text
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qa.result_status import ResultStatus, result_statuses
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.sample_details import checked_sample_id
from herbscan.appliance.records.typed_text import one_line
from herbscan.appliance.reports.certificate import certificate_sheet
from herbscan.appliance.reports.documents import document, sheet, time_text
from herbscan.appliance.reports.sheets import result_sheet
from herbscan.appliance.results.remarks import action_text
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.pdf import Document
from herbscan.models.language import Language, _, in_language, listed

MAX_RESULTS = 500
MAX_CHANGES_LISTED = 8
LANGUAGES_OF: dict[ReportLanguage, tuple[Language, ...]] = {"en": ("en",), "zh": ("zh",), "both": ("zh", "en")}


class NothingToReportError(HerbscanError):
    """No result has that sample ID."""


@dataclass(frozen=True, eq=False)
class ReportSubject:
    """What a report is about, as it stood when it was read."""

    kind: ReportScope
    name: str
    results: list[Result]
    lot: LotStatus | None = None

    @property
    def is_signed(self) -> bool:
        return all(result.signed and not result.held for result in self.results)


class StoredReport(NamedTuple):
    """An issued report as a `Printable`."""

    lab: Lab
    report: IssuedReport

    def pdf(self) -> bytes:
        return stored_pdf(self.lab, self.report)


def results_subject(lab: Lab, result_ids: Sequence[int]) -> ReportSubject:
    """Make the subject of a report on these results. A single attempt that counts is reported as its sample."""
    _require_size(len(set(result_ids)))
    results = lab.results_by_id(result_ids)
    if len({result.simulated for result in results}) > 1:
        practice = listed(result.id for result in results if result.simulated)
        raise HerbscanError(
            _(
                "Simulated results ({numbers}) cannot share a report with real ones. Report them apart.",
                numbers=practice,
            )
        )
    if len(results) == 1 and results[0].counts:
        return ReportSubject(ReportScope.SAMPLE, results[0].sample_id, results)
    return ReportSubject(ReportScope.RESULTS, " ".join(str(result.id) for result in results), results)


def sample_subject(lab: Lab, sample_id: str, product: str = "") -> ReportSubject:
    """Make the subject of a sample's report: the attempt that counts or, if none does, the last.

    Practice is taken only if there is nothing real.
    """
    sample_id, product = checked_sample_id(sample_id), product and product_name(lab, product)
    real, practice = (lab.attempts(sample_id, simulated=simulated, product=product) for simulated in (False, True))
    if not (attempts := [result for result in real or practice if not result.rejudged_as] or real or practice):
        raise NothingToReportError(
            _("The lab has no sample {sample}. `herbscan results` lists them.", sample=sample_id)
        )
    if len(names := dict.fromkeys(result.product for result in attempts)) > 1:
        raise HerbscanError(
            _("These products have a sample {sample}: {products}. Name one.", sample=sample_id, products=listed(names))
        )
    if len({result.key for result in attempts}) > 1:
        raise HerbscanError(
            _(
                "Several lots have a sample {sample}: {lots}. Report it by the number that `herbscan results` lists.",
                sample=sample_id,
                lots=lots_text(result.sample for result in reversed(attempts)),
            )
        )
    return results_subject(lab, [attempts[0].representative_id])


def lot_subject(
    lab: Lab, number: str, product: str = "", supplier: str = "", *, sample_pages: bool = False
) -> ReportSubject:
    """Make the subject of the certificate of the one lot with this number."""
    return certificate_subject(lab, find_lot(lab, number, product, supplier), sample_pages=sample_pages)


def certificate_subject(lab: Lab, lot: Lot, *, sample_pages: bool = False) -> ReportSubject:
    """Make the subject of a lot's certificate. One real result keeps all practice out.

    With `sample_pages` it is another document, which has a number of its own.
    """
    status = lot_status(lab, lot)
    if not status.samples:
        raise NoLotError(_("No result belongs to the lot {lot}. Check its spelling.", lot=status.lot.number))
    if sample_pages:
        _require_size(len(status.samples))
    kind = ReportScope.LOT_IN_FULL if sample_pages else ReportScope.LOT
    return ReportSubject(kind, status.lot.number, [sample.result for sample in status.samples], status)


def subject_of(lab: Lab, report: IssuedReport) -> ReportSubject:
    """Read what an issued report is about, as it stands now."""
    if report.kind == ReportScope.RESULTS:
        return results_subject(lab, list(map(int, report.subject.split())))
    if report.kind == ReportScope.SAMPLE:
        (result,) = lab.results_by_id(reported_result_ids(lab, report))
        return results_subject(lab, [result.representative_id])
    sample_pages = report.kind == ReportScope.LOT_IN_FULL
    return lot_subject(lab, report.subject, report.product or "", report.supplier or "", sample_pages=sample_pages)


def current_report(lab: Lab, subject: ReportSubject, language: ReportLanguage) -> IssuedReport | None:
    """Return the stored report, if it still says what the records say."""
    return report_version(lab, _request(lab, subject, language)).stored


def is_outdated(lab: Lab, report: IssuedReport) -> bool:
    """Return whether the records have changed since the report was issued."""
    try:
        subject = subject_of(lab, report)
    except NoLotError:
        return True
    return _request(lab, subject, report.language).state_sha256 != report.state_sha256


def preview(lab: Lab, subject: ReportSubject, language: ReportLanguage) -> Document:
    """Build a report that has no number, is not stored, and says so on every page."""
    lab.access.require(Right.READ)
    return _document(lab, subject, result_statuses(lab, subject.results), language, None)


def issue(lab: Lab, subject: ReportSubject, language: ReportLanguage, reason: str = "") -> IssuedReport:
    """Issue a report, or return the stored one if nothing has changed. Anyone may have that reprint.

    A `reason` makes a new version even though the results have not changed.
    """
    reason = one_line(_("Reason"), reason)
    while True:  # another bench may take the number while the PDF is made
        if (seen := subject.lot) and lot_status(lab, seen.lot).row() != seen.row():
            raise HerbscanError(_("The lot {lot} has changed meanwhile. Look at it again.", lot=subject.name))
        request = _request(lab, subject, language, reason)
        planned = report_version(lab, request)
        if planned.stored:
            return planned.stored
        user = lab.access.require(Right.ISSUE_REPORTS)
        statuses = [ResultStatus(*follow_up) for follow_up in request.shown]
        pdf = _document(lab, subject, statuses, language, planned).pdf()  # outside the lock, which the benches need
        if issued := add_report(lab, request, planned, pdf, user):
            return issued


def _require_size(count: int) -> None:
    if count > MAX_RESULTS:
        raise HerbscanError(
            _("A report holds at most {limit} results, not {count:,}. Report fewer.", limit=MAX_RESULTS, count=count)
        )


def _request(lab: Lab, subject: ReportSubject, language: ReportLanguage, reason: str = "") -> ReportRequest:
    """Read what a report of the subject would show now, and hash its state."""
    shown = follow_ups(lab, subject.results)
    state: list[object] = [follow_up.state for follow_up in shown]
    if not subject.is_signed:  # a signed report keeps the letterhead that it was issued on
        settings = lab.settings()
        state += [settings.lab_name, settings.lab_address, hashlib.sha256(lab.logo()).hexdigest()]
    if (status := subject.lot) and (status.lot.id or status.decision == Outcome.INCOMPLETE):
        state += [status.lot.revision_id, status.planned, status.decision, status.signature and status.signature.id]
    state_sha256 = hashlib.sha256(json.dumps(state).encode()).hexdigest()
    of_lot = (status.lot.product, status.lot.supplier) if status else ("", "")
    awaits_signature = bool(status and status.lot.id and not status.signature)
    return ReportRequest(subject.kind, subject.name, shown, language, state_sha256, reason, *of_lot, awaits_signature)


def _document(
    lab: Lab,
    subject: ReportSubject,
    statuses: Sequence[ResultStatus],
    edition: ReportLanguage,
    planned: ReportVersion | None,
) -> Document:
    require_intact(lab, subject.results)
    lot = subject.lot and replace(subject.lot, samples=list(statuses))  # a check may have failed since it was read
    sheets = []
    for language in LANGUAGES_OF[edition]:
        with in_language(language):
            title = _("Lot certificate") if subject.lot else _("Test report")
            number = _("PREVIEW, not issued")
            if planned:
                number = _("Report R{number}, version {version}", number=planned.number, version=planned.version)
            parts = [("lot", certificate_sheet(lab, lot))] if lot else []
            if subject.kind != ReportScope.LOT:
                parts += [("result", result_sheet(lab, status)) for status in statuses]
            changes = _changes(lab, statuses, planned) if planned else []
            for index, (kind, content) in enumerate(parts):
                framing = {"number": number, "changes": [] if index else changes, "is_last": index == len(parts) - 1}
                sheets.append(sheet(kind, content | framing))
    return document(lab, f"{title} {report_name(planned.number, planned.version)}" if planned else title, sheets)


def _changes(lab: Lab, statuses: Sequence[ResultStatus], planned: ReportVersion) -> list[str]:
    """Name the version that this one replaces, and list what has happened since."""
    if not (old := planned.replaces):
        return []
    before = set(reported_result_ids(lab, old))
    now = {status.result.id for status in statuses}
    lines = [_("This version replaces version {version} of {time}.", version=old.version, time=time_text(old.at))]
    if planned.reason:
        lines.append(_("Reason: {reason}", reason=planned.reason))
    if added := sorted(now - before):
        lines.append(_("Results added: {numbers}.", numbers=listed(added)))
    if removed := sorted(before - now):
        lines.append(_("Results withdrawn: {numbers}.", numbers=listed(removed)))
    ids_by_change: dict[str, list[int]] = {}
    for result in (status.result for status in statuses):
        changes = [action_text(review) for review in result.reviews if review.at >= old.at]
        changes += [_("Scanned again")] * any(
            attempt.started_at > old.at for attempt in result.history if attempt.id > result.id
        )
        is_unnoted = result.assay and result.assay.at >= old.at and not result.last(ReviewAction.ASSAY)
        changes += [_("HPLC values imported")] * bool(is_unnoted)  # as in lab format 0003
        for text in changes:
            ids_by_change.setdefault(text, []).append(result.id)
    lines += [_("Result {numbers}: {change}", numbers=listed(ids), change=text) for text, ids in ids_by_change.items()]
    if len(lines) > MAX_CHANGES_LISTED:
        return [*lines[:MAX_CHANGES_LISTED], _("Further changes are listed under Attempts and changes.")]
    return lines
