"""Builds the control chart of NIR minus HPLC, in the manner of ISO 12099."""

from bisect import bisect_left
from collections import defaultdict, deque
from dataclasses import dataclass, replace
from datetime import datetime
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

from herbscan.appliance.bench.control_chart import signal_of
from herbscan.appliance.lab.drift_history import ChartSubject, add_drift_note, chart_subjects, drift_history
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.hplc_candidates import DRAWN_BELOW
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.assay import Assay
from herbscan.appliance.records.checks import ChartSignal
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.instrument_limits import InstrumentLimits
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.student import student_t
from herbscan.appliance.records.typed_text import checked_note
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, sentences
from herbscan.models.method import Method
from herbscan.models.verdict import Verdict

RECENT_CHARTS = 8
SDS_IN_HALF_WIDTH = 1.96
MIN_FOR_BIAS, MAX_FOR_BIAS = 10, 30


@dataclass(frozen=True)
class DriftPoint:
    """One sample's prediction error for one content. `sds` is that error in standard deviations.

    Below a known LOQ the point is not exact, and `error` is the least that the prediction can be off by.
    """

    result_id: int
    assay_id: int
    sample_id: str
    at: datetime
    predicted: float
    reference: str
    error: float
    sds: float
    is_drawn: bool
    is_exact: bool
    signal: ChartSignal = ChartSignal.NONE
    is_explained: bool = False

    def cells(self) -> tuple[str, ...]:
        state = "" if self.signal == ChartSignal.NONE else self.signal.label
        if self.signal.is_alarm:
            state = (
                _("{signal} (cause recorded)", signal=state)
                if self.is_explained
                else _("Alarm: {signal}", signal=state)
            )
        figures = f"{self.predicted:.3g}", self.reference, f"{self.sds:+z.1f}"
        return self.sample_id, minute_text(self.at), *figures, _("random") if self.is_drawn else "", state


def point_header() -> tuple[str, ...]:
    return _("Sample ID"), _("Time"), "NIR", "HPLC", _("SDs"), _("Draw"), _("State")


class Bias(NamedTuple):
    """The mean prediction error, positive where NIR reads high, and its 95 % confidence limit."""

    samples: int
    mean: float
    limit: float

    @property
    def is_significant(self) -> bool:
        return abs(self.mean) > self.limit


@dataclass(frozen=True)
class ContentTrack:
    """One content's points on a drift chart, in the order of scanning."""

    name: str
    unit: str
    raises_alarms: bool
    points: list[DriftPoint]

    @property
    def open_alarm(self) -> DriftPoint | None:
        """The first alarm with no recorded cause."""
        return next((point for point in self.points if point.signal.is_alarm and not point.is_explained), None)

    @property
    def needs_cause(self) -> bool:
        return self.raises_alarms and bool(self.open_alarm or (self.bias and self.bias.is_significant))

    @property
    def random_errors(self) -> list[float]:
        """The latest exact errors of randomly drawn samples since a cause was last recorded."""
        errors = [point.error for point in self.points if point.is_drawn and point.is_exact and not point.is_explained]
        return errors[-MAX_FOR_BIAS:]

    @property
    def bias(self) -> Bias | None:
        """The bias of the randomly drawn samples, once there are enough.

        The others were sent for lying near or beyond a limit, where a regression errs to one side by its nature.
        """
        if (count := len(errors := self.random_errors)) < MIN_FOR_BIAS:
            return None
        return Bias(count, fmean(errors), student_t(count - 1) * stdev(errors) / sqrt(count))

    def bias_text(self) -> str:
        if bias := self.bias:
            return _(
                "Bias of {name} in {count} samples drawn at random: {mean:+.2g} ± {limit:.2g} {unit}.",
                name=self.name,
                unit=self.unit,
                count=bias.samples,
                mean=bias.mean,
                limit=bias.limit,
            )
        return _(
            "Bias is judged from samples drawn at random: {count} of {needed} so far.",
            count=len(self.random_errors),
            needed=MIN_FOR_BIAS,
        )


@dataclass(frozen=True)
class DriftChart:
    """The prediction errors of one method on one instrument, with a track for each content."""

    subject: ChartSubject
    method: Method
    limits: InstrumentLimits
    tracks: list[ContentTrack]
    last_assay_id: int
    wrong_passes: int  # NIR passes that HPLC failed
    passes: int

    @property
    def title(self) -> str:
        subject, method = self.subject, self.method
        return f"{method.product.title()} {method.version} ({subject.method_sha256[:8]}) · {subject.instrument_serial}"

    @property
    def state(self) -> str:
        watched = [track for track in self.tracks if track.raises_alarms]
        if any(track.open_alarm for track in watched):
            return "drifted"
        if any(track.bias and track.bias.is_significant for track in watched):
            return "biased"
        return "in_control" if watched and all(track.bias for track in watched) else "too_few"

    @property
    def needs_cause(self) -> bool:
        return self.state in ("drifted", "biased")

    @property
    def headline(self) -> str:
        return {
            "drifted": _("Drift alarm"),
            "biased": _("Biased"),
            "in_control": _("No sign of drift"),
            "too_few": _("No alarm so far"),
        }[self.state]

    def explanation(self) -> str:
        watched = [track for track in self.tracks if track.raises_alarms]
        alarms = [
            _("{name}, sample {sample}: {signal}.", name=track.name, sample=point.sample_id, signal=point.signal.label)
            for track in watched
            if (point := track.open_alarm)
        ]
        if alarms:
            return sentences(*alarms, _("Check the HPLC values, the instrument and the method, and record the cause."))
        counts = {"wrong": self.wrong_passes, "passes": self.passes}
        passes = _("HPLC failed {wrong} of {passes} NIR passes.", **counts) if self.passes else ""
        return sentences(*dict.fromkeys(track.bias_text() for track in watched), passes)


def subjects(lab: Lab, *, simulated: bool) -> list[ChartSubject]:
    return chart_subjects(lab, simulated=simulated)


def chart(lab: Lab, subject: ChartSubject) -> DriftChart:
    """Build a subject's drift chart from its latest HPLC values."""
    limits = lab.limits()
    method, pairs, drawn_ids, explained_up_to = drift_history(lab, subject, DRAWN_BELOW)
    usable = [content for content in method.product.contents if method.contents[content.name].usable]
    tracks = []
    for content in usable:
        points = (_point(result, assay, content.name, is_drawn=result.id in drawn_ids) for result, assay in pairs)
        if judged := _apply_rules([point for point in points if point], explained_up_to, limits):
            tracks.append(ContentTrack(content.name, content.unit, False, judged))
    # Each chart adds false alarms, so only the contents with a limit raise any, or else the first.
    limited = {limit.content for result, _assay in pairs[-1:] for limit in result.method.product.limits}
    watched = [track.name for track in tracks if track.name in limited] or [track.name for track in tracks[:1]]
    tracks = [replace(track, raises_alarms=track.name in watched) for track in tracks]
    tracks.sort(key=lambda track: not track.raises_alarms)
    passes = [assay.verdict for result, assay in pairs if result.outcome == Outcome.PASS and assay.verdict]
    last = max((assay.id for _result, assay in pairs), default=0)
    return DriftChart(subject, method, limits, tracks, last, passes.count(Verdict.FAIL), len(passes))


def recent_charts(lab: Lab, *, simulated: bool) -> list[DriftChart]:
    return [chart(lab, subject) for subject in subjects(lab, simulated=simulated)[:RECENT_CHARTS]]


def record_cause(lab: Lab, seen: DriftChart, note: str) -> None:
    """Record the cause of the alarms that the user saw. That closes them, and the rules start afresh after them."""
    user, note = lab.access.require(Right.REVIEW), checked_note(note)
    if not seen.needs_cause:
        raise HerbscanError(_("The chart has no open alarm, so there is no cause to record."))
    add_drift_note(lab, seen.subject, seen.last_assay_id, user, note)


def _point(result: Result, assay: Assay, name: str, *, is_drawn: bool) -> DriftPoint | None:
    estimate, amount = result.answer and result.answer.contents.get(name), assay.contents.get(name)
    if not estimate or not amount:
        return None
    nearest = max(amount.low, estimate.value if amount.high is None else min(estimate.value, amount.high))
    error, is_exact = estimate.value - nearest, amount.value is not None
    half_width = max(estimate.high - estimate.value, estimate.value - estimate.low)  # the low end may be cut at zero
    if not (is_exact or error) or not half_width:
        return None
    sds = error * SDS_IN_HALF_WIDTH / half_width
    head = result.id, assay.id, result.sample_id, result.started_at
    return DriftPoint(*head, estimate.value, amount.text(), error, sds, is_drawn, is_exact)


def _apply_rules(points: list[DriftPoint], explained_up_to: list[int], limits: InstrumentLimits) -> list[DriftPoint]:
    """Give each point its signal. All are tested against the control limits, but only the drawn make a run.

    Each recorded cause begins a new period, in which the rules start afresh.
    """
    recent: dict[int, deque[float]] = defaultdict(lambda: deque(maxlen=3))
    recent_drawn: dict[int, deque[float]] = defaultdict(lambda: deque(maxlen=limits.run_checks))
    judged = []
    for point in points:
        period = bisect_left(explained_up_to, point.assay_id)
        recent[period].append(point.sds)
        signal = signal_of(list(recent[period]), limits)
        if point.is_drawn and point.is_exact:
            recent_drawn[period].append(point.sds)
            if not signal.is_alarm and (among_drawn := signal_of(list(recent_drawn[period]), limits)).is_alarm:
                signal = among_drawn
        judged.append(replace(point, signal=signal, is_explained=period < len(explained_up_to)))
    return judged
