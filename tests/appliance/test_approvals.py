from contextlib import closing

import pytest

from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.lab import approvals, method_stages, method_use
from herbscan.appliance.lab.errors import AccessError
from herbscan.appliance.qa.method_trial import try_method
from herbscan.models.common.errors import HerbscanError
from herbscan.models.method_file import load_method
from herbscan.models.product import Limit
from tests.appliance.made_up import TEA, write_method
from tests.appliance.staff import PASSWORD, all_results


@pytest.fixture
def stricter(tmp_path):
    product = TEA.model_copy(update={"limits": (Limit(content="caffeine", low=5),)})
    return load_method(write_method(tmp_path / "stricter.hsm", product))


def stages(lab):
    return [own.stage for own in method_stages.lab_methods(lab)]


def test_a_method_gives_results_only_between_approval_and_retirement(lab, tea, replay, person, log_in):
    method_file = load_method(tea)
    log_in("op")
    with pytest.raises(AccessError):
        approvals.submit(lab, method_file)
    with closing(Bench(lab, replay, method_file)) as bench:
        log_in("qa")
        approvals.submit(lab, method_file)
        with pytest.raises(AccessError, match="cannot also approve"):
            approvals.approve(lab, method_file.sha256, PASSWORD, reason="Made up")
        log_in("op")
        assert stages(lab) == []
        for refused in lambda: bench.measure("good", "", person), lambda: method_use.use(lab, method_file.sha256):
            with pytest.raises(AccessError, match="not approved"):
                refused()
        log_in("qa2")
        approvals.approve(lab, method_file.sha256, PASSWORD, reason="Made up")
        assert not bench.measure("good", "", person).draft
        approvals.retire(lab, method_file.sha256, "drift", PASSWORD)
        with pytest.raises(AccessError, match="retired"):
            bench.measure("near", "", person)
    assert [result.outcome for result in all_results(lab)] == ["pass"]


def test_a_rollback_is_one_step_and_no_way_round_approval(lab, tea, stricter, log_in):
    old = load_method(tea)
    log_in("qa")
    for method_file in old, stricter:
        approvals.submit(lab, method_file)
    approvals.retire(lab, stricter.sha256, "turned down", PASSWORD)
    for unapproved in old, stricter:
        with pytest.raises(HerbscanError, match="approved earlier"):
            approvals.roll_back(lab, unapproved.sha256, "shortcut", PASSWORD)
    approvals.submit(lab, stricter)
    log_in("qa2")
    for method_file in old, stricter:
        approvals.approve(lab, method_file.sha256, PASSWORD, reason="Made up")
    method_use.use(lab, stricter.sha256)
    approvals.retire(lab, old.sha256, "replaced", PASSWORD)
    approvals.roll_back(lab, old.sha256, "too many fails", PASSWORD)
    assert (stages(lab), lab.settings().method) == (["retired", "approved"], old.sha256)


def test_a_draft_is_compared_on_stored_scans(lab, measure, stricter):
    measure("good"), measure("weak"), measure("practice", url="sim:")
    trial = try_method(lab, stricter)
    assert (trial.tried, trial.lines()[1]) == (2, "•  good: Pass → Fail")
    assert trial.shifts == {("caffeine", "mg/g"): [0, 0]}
