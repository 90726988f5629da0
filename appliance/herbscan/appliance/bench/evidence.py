"""What the lab has learnt against a method since it was trained: a failed validation, or an open drift alarm."""

from herbscan.appliance.bench import drift
from herbscan.appliance.lab.drift_history import ChartSubject, chart_state
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.validations import read_validations, standing_failures
from herbscan.appliance.records.evidence import with_doubts
from herbscan.models.answer import Answer
from herbscan.models.method_file import MethodFile
from herbscan.models.reasons import Cause, Reason
from herbscan.models.verdict import Verdict


def weigh_evidence(lab: Lab, scanned: Result, method_file: MethodFile, answer: Answer) -> Answer:
    """Add to an answer the doubts about its method, on the instrument that `scanned`. They withhold a pass."""
    subject = ChartSubject(answer.simulated, method_file.sha256, scanned.instrument_model, scanned.instrument_serial)
    with lab.database.transaction() as connection:
        failed = standing_failures(read_validations(connection, method_file.sha256))
    drifted = _drifted_contents(lab, subject) if answer.verdict == Verdict.PASS else ()
    alarms = [Reason(Cause.DRIFT_ALARM, {"content": name}) for name in drifted if name not in failed.contents]
    return with_doubts(answer, alarms + failed.doubts())


def _drifted_contents(lab: Lab, subject: ChartSubject) -> list[str]:
    if (state := chart_state(lab, subject)) is None:
        return []
    # A chart reads hundreds of results, so it is built again only when something that it rests on has changed.
    if lab.drifted.get(subject, (None,))[0] != state:
        lab.drifted[subject] = state, [track.name for track in drift.chart(lab, subject).tracks if track.needs_cause]
    return lab.drifted[subject][1]
