"""Quantiles of Student's t. The bench has no SciPy."""

from functools import cache

import numpy as np

ANGLES = np.linspace(0, np.pi / 2, 4001)


@cache
def student_t(degrees_of_freedom: int, significance: float = 0.05) -> float:
    """Return the t that is exceeded, in either direction, with this probability."""
    # With t = √freedom × tan(angle), the density of the angle is a power of its cosine.
    shares = np.cumsum(np.cos((ANGLES[1:] + ANGLES[:-1]) / 2) ** (degrees_of_freedom - 1))
    angle = np.interp(1 - significance, shares / shares[-1], ANGLES[1:])
    return float(np.sqrt(degrees_of_freedom) * np.tan(angle))
