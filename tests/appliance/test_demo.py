"""The demo method, as a newcomer meets it and as a lab of an earlier release holds it."""

import pytest

from herbscan.appliance.lab.method_use import may_use
from herbscan.drivers.simulator.options import FOREIGN_MATERIALS
from herbscan.models.method_file import load_method, unpack_method


@pytest.mark.parametrize("material", FOREIGN_MATERIALS)
def test_each_simulated_material_is_named_in_both_languages(measure, material):
    answer = measure("S1", url=f"sim:?sample={material}", method="demo").answer
    assert (answer.identity, answer.suspect, answer.suspect_percent) == ("mismatch", material, 100)
    assert load_method("demo").method.foreign_material(material).label_zh in answer.reason("zh")


def test_a_blend_is_named_with_its_share(measure):
    blend = measure("S1", url="sim:?sample=canna&percent=30", method="demo").answer
    assert (blend.suspect, 5 < blend.suspect_percent < 50) == ("canna", True)


def test_the_sample_of_the_first_run_is_the_product(measure):
    assert measure("DEMO-001", url="sim:", method="demo").answer.identity == "match"


def test_the_demo_of_an_earlier_release_still_needs_no_approval(lab, log_in, monkeypatch):
    log_in("op")
    earlier = unpack_method(load_method("demo").content + b" ", "earlier")
    assert not may_use(lab, earlier)
    monkeypatch.setattr("herbscan.models.method_file.EARLIER_DEMO_SHA256S", (earlier.sha256,))
    assert may_use(lab, unpack_method(earlier.content, "earlier"))
