"""Anyone may check the instrument; only QA may set a check's outcome aside or move its limits."""

import pytest

from herbscan.appliance.bench.check_sample import run_check
from herbscan.appliance.bench.qualification_run import record_outside_qualification, run_qualification
from herbscan.appliance.lab.errors import AccessError
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.qt.instrument.check_page import CheckPage
from herbscan.appliance.qt.instrument.limits_dialog import LimitsDialog
from herbscan.appliance.qt.instrument.qualification_page import QualificationPage

FOR_QA = {
    "limits": lambda bench: bench.lab.change_limits({"warm_up_min": "1"}, "new lamp type"),
    "baseline": lambda bench: bench.station.gates.start_baseline("new check sample"),
    "outside": lambda bench: record_outside_qualification(bench.station, "the maker's service"),
}


@pytest.mark.parametrize("action", FOR_QA.values(), ids=FOR_QA)
def test_only_qa_may(action, log_in, connect):
    for name in "op", "admin":
        log_in(name)
        with pytest.raises(AccessError):
            action(connect())
    log_in("qa")
    action(connect())


def test_an_operator_checks_and_qualifies_but_only_qa_resolves_an_alarm(log_in, connect, person, lab):
    log_in("op")
    bench = connect(method="demo")
    assert run_qualification(bench.station, person).passed
    run_check(bench.station, person)
    stored = bench.station.logbook.last(LogbookKind.CHECK).details
    stored["points"] = {name: point | {"signal": "beyond_action"} for name, point in stored["points"].items()}
    bench.station.logbook.add(LogbookKind.CHECK, **stored)
    with pytest.raises(AccessError):
        bench.station.gates.resolve_alarm("it will do")
    assert bench.station.gates.chart().open_alarm
    log_in("qa")
    bench.station.gates.resolve_alarm("the cup was cracked")
    assert not bench.station.gates.chart().open_alarm


@pytest.mark.parametrize(("name", "may"), [("op", False), ("qa", True)])
def test_the_pages_offer_qa_actions_to_qa_alone(name, may, log_in, open_window):
    log_in(name)
    window, operator = open_window("sim:")
    assert operator.show_page(CheckPage).new_baseline.isEnabled() == may
    page = operator.show_page(QualificationPage)
    assert page.outside.isEnabled() == may
    page.standards.click()
    assert window.findChild(LimitsDialog).save.isVisible() == may
