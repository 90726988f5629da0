import pytest
from scipy.stats import t

from herbscan.appliance.records.student import student_t


@pytest.mark.parametrize(("freedom", "significance"), [(1, 0.05 / 3), (2, 0.0125), (9, 0.05), (29, 0.05), (998, 5e-5)])
def test_quantiles_agree_with_scipy(freedom, significance):
    assert student_t(freedom, significance) == pytest.approx(t.isf(significance / 2, freedom), rel=5e-4)
