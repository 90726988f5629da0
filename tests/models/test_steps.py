import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter
from scipy.signal import savgol_filter

from herbscan.models.steps import (
    Chain,
    ColumnScaling,
    DetectorJoin,
    Detrend,
    MultiplicativeScatterCorrection,
    RangeSelection,
    SavitzkyGolay,
    StandardNormalVariate,
    Views,
    apply_chain,
)

RAMP = np.linspace(-1, 1, 150)
SPECTRA = np.random.default_rng(0).normal(size=(6, 150)).cumsum(axis=1)
EVERY_STEP = (
    DetectorJoin(point=70),
    MultiplicativeScatterCorrection.fit(SPECTRA),
    ColumnScaling.fit(SPECTRA),
    Detrend(),
    StandardNormalVariate(),
    SavitzkyGolay.design(7, 1),
    RangeSelection(start=3, stop=40),
)


@given(half=st.integers(2, 20), derivative=st.integers(0, 2), stride=st.integers(1, 7))
def test_savitzky_golay_agrees_with_scipy_where_the_window_fits(half, derivative, stride):
    ours = SavitzkyGolay.design(2 * half + 1, derivative, stride=stride).apply(SPECTRA)
    theirs = savgol_filter(SPECTRA, 2 * half + 1, 2, deriv=derivative)[:, half:-half:stride]
    np.testing.assert_allclose(ours, theirs, atol=1e-10)


def test_snv_of_a_worked_example():
    np.testing.assert_allclose(StandardNormalVariate().apply(np.array([[1.0, 1, 5, 5]])), [[-1, -1, 1, 1]])


def test_msc_undoes_an_offset_and_a_gain():
    step = MultiplicativeScatterCorrection.fit(SPECTRA)
    np.testing.assert_allclose(step.apply(3 * SPECTRA.mean(axis=0)[None] + 7)[0], SPECTRA.mean(axis=0))


def test_detrend_leaves_what_a_polynomial_fit_leaves():
    expected = [row - np.polyval(np.polyfit(RAMP, row, 2), RAMP) for row in SPECTRA]
    np.testing.assert_allclose(Detrend().apply(SPECTRA), expected, atol=1e-10)


def test_detector_join_removes_the_step_and_keeps_the_slope():
    stepped = RAMP + 0.3 * (np.arange(150) >= 70)
    np.testing.assert_allclose(DetectorJoin(point=70).apply(stepped[None])[0], RAMP, atol=1e-12)


def test_column_scaling_silences_a_constant_column():
    spectra = np.array([[0.1, 1], [0.1, 3], [0.1, 2]])
    np.testing.assert_allclose(ColumnScaling.fit(spectra).apply(np.array([[5.0, 3]])), [[0, np.sqrt(1.5)]])


@pytest.mark.parametrize("step", EVERY_STEP, ids=lambda step: step.kind)
def test_a_step_treats_each_scan_alone_and_changes_no_input(step):
    spectra = SPECTRA.copy()
    np.testing.assert_allclose(step.apply(spectra)[2], step.apply(spectra[2:3])[0], atol=1e-12)
    np.testing.assert_array_equal(spectra, SPECTRA)


def test_a_chain_read_back_from_json_gives_the_same_bits():
    adapter = TypeAdapter(Chain)
    stored = adapter.validate_json(adapter.dump_json(EVERY_STEP))
    np.testing.assert_array_equal(Views(SPECTRA)[stored], apply_chain(EVERY_STEP, SPECTRA))


@pytest.mark.parametrize("n_scans", [0, 1, 12])
@pytest.mark.parametrize(("window", "stride"), [(5, 1), (9, 2), (19, 4), (51, 1), (3, 7)])
def test_the_filter_is_a_sliding_dot_product_at_every_width(n_scans, window, stride):
    step = SavitzkyGolay.design(window, 1, stride=stride)
    for n_points in range(window, 260):
        spectra = np.random.default_rng(n_points).normal(size=(n_scans, n_points + 3))[:, 3:]
        expected = np.lib.stride_tricks.sliding_window_view(spectra, window, axis=1)[:, ::stride] @ step.taps
        np.testing.assert_allclose(step.apply(spectra), expected, atol=1e-12, strict=True)
