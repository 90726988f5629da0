"""Faults that make scans unusable whatever the sample is."""

import numpy as np

from herbscan.models.reasons import Cause, Reason
from herbscan.models.spectra import Floats, Indices, Mask

LARGEST_VALUE = 1e30  # beyond it lie only overflow markers, whose squares would overflow in turn
FLAT_BELOW = 1e-12


def is_number(values: Floats) -> Mask:
    return abs(values) < LARGEST_VALUE


def faulty_scans(values: Floats, *, are_spectra: bool) -> tuple[Mask, Mask]:
    """Mark the scans that hold something that is not a number, and those that are flat lines."""
    lowest, highest = values.min(axis=1), values.max(axis=1)
    broken = ~(is_number(lowest) & is_number(highest))
    with np.errstate(invalid="ignore", over="ignore"):
        flat = ~broken & (highest - lowest <= FLAT_BELOW * abs(highest)) & are_spectra & (values.shape[1] > 2)
    return broken, flat


def disagreements(ratios: Floats, sample_of_scan: Indices) -> dict[int, Reason]:
    """Find the samples with a scan too far from their mean. Among three scans or more, the odd one is named."""
    found = {}
    for sample in set(sample_of_scan[ratios > 1].tolist()):
        of_sample = ratios[sample_of_scan == sample]
        times = f"{np.ceil(of_sample.max() * 10) / 10:.1f}"
        found[sample] = (
            Reason(Cause.ODD_PACK, {"scan": str(of_sample.argmax() + 1), "times": times})
            if len(of_sample) > 2
            else Reason(Cause.PACKS_DISAGREE, {"times": times})
        )
    return found
