"""Why a spectrum lies outside a method's domain, in an operator's words."""

import numpy as np

from herbscan.models.method import Method
from herbscan.models.reasons import Cause, Reason
from herbscan.models.spectra import Floats


def explain(method: Method, spectra: Floats) -> list[Reason]:
    normal = method.domain.normal
    worst = np.argmax(abs(spectra - np.array(normal.mean)) / np.array(normal.residual_sd), axis=1)
    return [Reason(Cause.UNLIKE, {"where": method.grid.describe(point, point)}) for point in worst.tolist()]
