import pytest

from herbscan.models.product import Limit
from herbscan.models.verdict import Estimate, judge, judge_all

TWO_SIDED = Limit(content="a", low=2.5, high=10)


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (2.5, 3.7, "pass"),
        (2.49, 3.7, "confirm"),
        (1.3, 2.5, "confirm"),
        (1.3, 2.49, "fail"),
        (9, 10, "pass"),
        (9, 10.1, "confirm"),
        (10.1, 11, "fail"),
        (1, 11, "confirm"),
    ],
)
def test_the_whole_interval_decides(low, high, verdict):
    assert judge(Estimate((low + high) / 2, low, high), TWO_SIDED) == verdict


def test_a_limit_on_a_withheld_content_allows_no_pass_but_hides_no_fail():
    limits = [TWO_SIDED, Limit(content="withheld", low=1)]
    assert judge_all({"a": Estimate(5, 4, 6)}, limits) is None
    assert judge_all({"a": Estimate(1, 0, 2)}, limits) == "fail"


def test_no_limit_means_no_verdict():
    assert judge_all({"a": Estimate(5, 4, 6)}, []) is None
