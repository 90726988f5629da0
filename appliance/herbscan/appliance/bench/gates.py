"""Whether an instrument may give results now. Everything is read from its logbook, so a restart changes nothing."""

from dataclasses import replace
from datetime import datetime, timedelta
from math import ceil

from herbscan.appliance.bench.control_chart import ControlChart
from herbscan.appliance.bench.overrides import with_override
from herbscan.appliance.lab.logbook import Logbook, LogbookKind
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records import clock
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.gate_findings import Gate, GateFinding, GateState
from herbscan.appliance.records.instrument_limits import InstrumentLimits
from herbscan.appliance.records.typed_text import checked_note
from herbscan.drivers.spectrometer import Identity
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import table_grids
from herbscan.models.language import _
from herbscan.models.method_file import MethodFile

LAMP_CLOCK_SLACK = timedelta(minutes=2)
CLOCK_SLACK = timedelta(minutes=5)  # a clock that is corrected by this little expires nothing


class Gates:
    """The warm-up, qualification and check-sample gates of one instrument."""

    def __init__(self, logbook: Logbook, identity: Identity, method_file: MethodFile, number: int) -> None:
        self.logbook, self._identity, self._number = logbook, identity, number
        self.use_method(method_file, max(number - 1, 0))

    def use_method(self, method_file: MethodFile, position: int) -> None:
        """Follow the bench to a product, whose method reads this instrument's scans as its table at `position`.

        That method is charted only if no other has begun the chart.
        """
        self.method_file, self.position = method_file, min(position, len(table_grids(method_file.method.grid)) - 1)

    @property
    def features(self) -> tuple[str, ...]:
        """The measurements that the method takes from this instrument, if it takes no spectra."""
        return table_grids(self.method_file.method.grid)[self.position].features

    @property
    def can_chart(self) -> bool:
        """Whether the method can measure the check sample. One trained on simulated spectra cannot, if that is real."""
        return self.logbook.simulated or not self.method_file.method.simulated

    def findings(self, limits: InstrumentLimits) -> tuple[GateFinding, ...]:
        """Evaluate the gates now, with QA's overrides applied."""
        if not self._gates_apply(limits):
            gates = (gate for gate in Gate if gate != Gate.REFERENCE)
            return tuple(GateFinding(gate, GateState.NOT_APPLIED, "no_gate", instrument=self._number) for gate in gates)
        checks = self._qualification(limits), self._check_sample(limits)
        findings = self.warm_up(limits), *(with_override(self.logbook, finding) for finding in checks)
        return tuple(replace(finding, instrument=self._number) for finding in findings)

    def chart(self) -> ControlChart:
        return ControlChart(self.logbook, self.charted_sha256())

    def charted_sha256(self) -> str:
        """Return the hash of the method that measures the check sample.

        The check vouches for the instrument, so one serves all products. Its method stays until a new baseline.
        """
        last, started = self.logbook.last(LogbookKind.CHECK), self.logbook.last(LogbookKind.NEW_BASELINE)
        has_begun = last and last.id > (started.id if started else 0)
        return last.as_check().method_sha256 if last and has_begun else self.method_file.sha256

    def charted_method(self, lab: Lab) -> MethodFile:
        sha256 = self.charted_sha256()
        return self.method_file if sha256 == self.method_file.sha256 else lab.method_file(sha256)

    def warm_up(self, limits: InstrumentLimits) -> GateFinding:
        """Evaluate whether the lamp has been on for long enough."""
        if not self._gates_apply(limits):
            return GateFinding(Gate.WARM_UP, GateState.NOT_APPLIED, "no_gate")
        if not self._identity.takes_reference:
            return GateFinding(Gate.WARM_UP, GateState.NOT_APPLIED, "by_own_software")
        if not self._identity.warm_up_s:
            return GateFinding(Gate.WARM_UP, GateState.NOT_APPLIED, "no_warm_up")
        if not limits.warm_up_min:
            return GateFinding(Gate.WARM_UP, GateState.NOT_APPLIED, "gate_off")
        now, since = clock.now(), self._lamp_on_since()
        if since is None or since > now + CLOCK_SLACK or not self._was_seen_lately(limits):
            return GateFinding(Gate.WARM_UP, GateState.BLOCKED, "lamp_unknown")
        ready = since + timedelta(minutes=limits.warm_up_min)
        if now < ready:
            left_min = ceil((ready - now) / timedelta(minutes=1))
            values = {"since": f"{since.astimezone():%H:%M}", "left": str(left_min)}
            return GateFinding(Gate.WARM_UP, GateState.BLOCKED, "lamp_cold", values)
        return GateFinding(Gate.WARM_UP, GateState.PASSED, "lamp_warm", {"since": minute_text(since.astimezone())})

    def record_connection(self, limits: InstrumentLimits) -> None:
        """Record a connection, and when the lamp came on.

        If the instrument does not report that, its lamp is assumed to stay on between uses that are close in time.
        """
        if not self._gates_apply(limits):
            return
        now, since, identity = clock.now(), self._lamp_on_since(), self._identity
        if identity.lamp_on_s is not None:
            reported = now - timedelta(seconds=identity.lamp_on_s)
            if since is None or abs(reported - since) > LAMP_CLOCK_SLACK:
                self._add_lamp_entry(reported, "instrument")
        elif identity.warm_up_s and (since is None or since > now + CLOCK_SLACK or not self._was_seen_lately(limits)):
            self._add_lamp_entry(now, "assumed")
        self.logbook.add(LogbookKind.CONNECTED)

    def record_lamp_on(self, minutes_ago: float) -> None:
        """Record when the lamp came on, marked as a person's statement."""
        if self._identity.lamp_on_s is not None and minutes_ago:
            raise HerbscanError(_("This instrument tells how long its lamp has been on, and that counts. Wait for it."))
        self._add_lamp_entry(clock.now() - timedelta(minutes=minutes_ago), "person")

    def record_service(self, note: str) -> None:
        """Record a new lamp or tile, a repair or a move. Warm-up, qualification and check all start again."""
        self.logbook.add(LogbookKind.SERVICED, note=checked_note(note))
        self._add_lamp_entry(clock.now(), "assumed")

    def resolve_alarm(self, note: str) -> None:
        if not self.chart().open_alarm:
            raise HerbscanError(_("The check sample has no open alarm, so there is nothing to resolve."))
        self.logbook.add(LogbookKind.ALARM_RESOLVED, note=checked_note(note))

    def start_baseline(self, note: str) -> None:
        if alarm := self.chart().open_alarm:
            raise HerbscanError(
                _(
                    "The check of {time} raised an alarm, and a new baseline would hide it. Record its cause first.",
                    time=minute_text(alarm.at),
                )
            )
        self.logbook.add(LogbookKind.NEW_BASELINE, note=checked_note(note))

    def _gates_apply(self, limits: InstrumentLimits) -> bool:
        return self._identity.gates_apply or limits.practice_gates

    def _was_seen_lately(self, limits: InstrumentLimits) -> bool:
        seen = self.logbook.last_seen()
        return seen is not None and _is_within(seen, timedelta(hours=limits.lamp_gap_h))

    def _lamp_on_since(self) -> datetime | None:
        entry = self.logbook.last(LogbookKind.LAMP_ON)
        return datetime.fromisoformat(entry.details["since"]) if entry else None

    def _add_lamp_entry(self, since: datetime, by: str) -> None:
        self.logbook.add(LogbookKind.LAMP_ON, since=since.isoformat(), by=by)

    def _qualification(self, limits: InstrumentLimits) -> GateFinding:
        def finding(state: GateState, code: str, **values: str) -> GateFinding:
            return GateFinding(Gate.QUALIFICATION, state, code, values)

        if not self._identity.takes_reference and self.features:
            return finding(GateState.NOT_APPLIED, "no_spectra")
        if not limits.qualification_days:
            return finding(GateState.NOT_APPLIED, "gate_off")
        last, service = self.logbook.last(LogbookKind.QUALIFICATION), self.logbook.last(LogbookKind.SERVICED)
        if last is None:
            return self._never_done(Gate.QUALIFICATION, "never_qualified", limits)
        values = {"number": str(last.id), "day": f"{last.at:%Y-%m-%d}"}
        if not last.details["passed"]:
            return finding(GateState.BLOCKED, "qualification_failed", **values)
        if service and service.id > last.id:
            return finding(GateState.BLOCKED, "serviced_since", day=f"{service.at:%Y-%m-%d}")
        life = timedelta(days=limits.qualification_days)
        if not _is_within(last.at, life):
            return finding(GateState.BLOCKED, "qualification_due", **values)
        code = "qualified_outside" if "note" in last.details else "qualified"
        return finding(GateState.PASSED, code, **values, until=f"{last.at + life:%Y-%m-%d}")

    def _check_sample(self, limits: InstrumentLimits) -> GateFinding:
        def finding(state: GateState, code: str, **values: str) -> GateFinding:
            return GateFinding(Gate.CHECK_SAMPLE, state, code, values)

        if not limits.check_valid_h:
            return finding(GateState.NOT_APPLIED, "gate_off")
        if not self.can_chart:
            return finding(GateState.NOT_APPLIED, "no_method_to_check")
        chart = self.chart()
        if alarm := chart.open_alarm:
            return finding(GateState.BLOCKED, "check_alarm", time=minute_text(alarm.at), names=", ".join(alarm.alarms))
        if not self.logbook.last(LogbookKind.CHECK):
            return self._never_done(Gate.CHECK_SAMPLE, "never_checked", limits)
        last = chart.checks[-1] if chart.checks else None
        reset_ids = [entry.id for entry in (chart.resolved, self.logbook.last(LogbookKind.SERVICED)) if entry]
        if (
            not last
            or last.id < max(reset_ids, default=0)
            or not _is_within(last.at, timedelta(hours=limits.check_valid_h))
        ):
            return finding(GateState.BLOCKED, "check_due")
        if all(point.frozen for point in last.points.values()):
            return finding(GateState.PASSED, f"check_{last.state}", time=minute_text(last.at))
        counts = {"done": str(len(chart.baseline)), "needed": str(limits.baseline_checks)}
        return finding(GateState.PASSED, "check_provisional", time=minute_text(last.at), **counts)

    def _never_done(self, gate: Gate, code: str, limits: InstrumentLimits) -> GateFinding:
        """Evaluate a gate whose test has never been run.

        A new instrument has a grace period to get its standards and its check sample, and its results say so meanwhile.
        """
        first = self.logbook.first(LogbookKind.CONNECTED) or self.logbook.add(LogbookKind.CONNECTED)
        grace = timedelta(days=limits.set_up_days)
        if grace and _is_within(first.at, grace):
            return GateFinding(gate, GateState.PENDING, code, {"until": f"{first.at + grace:%Y-%m-%d}"})
        return GateFinding(gate, GateState.BLOCKED, f"{code}_late")


def _is_within(moment: datetime, life: timedelta) -> bool:
    """Whether `moment` is at most `life` ago. A moment in the future is not, since the clock was set back."""
    return -CLOCK_SLACK <= clock.now() - moment <= life
