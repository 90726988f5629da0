"""The steps in reflectance where one detector hands over to the next."""

import numpy as np

from herbscan.drivers.spectrometer import InstrumentError
from herbscan.models.language import _
from herbscan.models.spectra import Floats, Indices

FIT_POINTS = 6
LARGEST_STEP = 0.25
# These weights extend the straight line through the points beside a join, nearest first, to the join itself.
_TO_JOIN = np.linalg.pinv(np.vander(np.arange(FIT_POINTS) + 0.5, 2))[1]


def join_steps(reflectance: Floats, detector: Indices) -> Floats:
    """Each detector's level against the middle one's. Both sides are extended, so that a band's curvature cancels."""
    first, second = np.searchsorted(detector, [1, 2])
    below, above = (
        np.array([reflectance[start::way][:FIT_POINTS] @ _TO_JOIN for start in starts])
        for starts, way in (((first - 1, second - 1), -1), ((first, second), 1))
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        steps = np.array([below[0] / above[0], 1, above[1] / below[1]])
    if not np.all(abs(steps - 1) <= LARGEST_STEP):
        raise InstrumentError(
            _(
                "The three detectors disagree by more than {limit:.0%} where they join. Fill the cup "
                "evenly and check the fibre, then take the white reference again.",
                limit=LARGEST_STEP,
            )
        )
    return steps
