"""Whether instruments cover what a method reads: one instrument for each of its tables, in order."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from herbscan.appliance.lab.approved_methods import Instrument, was_used_in_other_order
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.instrument_models import model_label
from herbscan.drivers.spectrometer import Identity
from herbscan.models.fusion import table_grids
from herbscan.models.grid import Grid, GridError
from herbscan.models.language import _, listed
from herbscan.models.method_file import MethodFile
from herbscan.models.spectra import Spectra

FEATURES_NAMED = 3


def misfit(grid: Grid, identity: Identity) -> GridError | None:
    """Return why an instrument does not cover one table's grid, if it does not. An unknown axis may yet fit."""
    try:
        if len(identity.axis):
            ones = np.ones((1, len(identity.axis)))
            grid.project(Spectra(identity.axis, ones, identity.unit, features=identity.features))
    except GridError as error:
        return error
    return None


def fits(grids: Sequence[Grid], identities: Sequence[Identity]) -> bool:
    return not any(map(misfit, grids, identities))


def require_fit(grid: Grid, identities: Sequence[Identity]) -> None:
    """Refuse instruments that are too few or too many for a method, in the wrong order, or short of its range."""
    grids = table_grids(grid)
    if len(identities) != len(grids):
        raise GridError(
            _(
                "Instruments that this method takes: {needed} ({ranges}); connected: {given}. Give --instrument once "
                "for each, in that order, or set them up on the Instrument page.",
                needed=len(grids),
                ranges=_ranges(grids),
                given=len(identities),
            )
        )
    for table, identity in zip(grids, identities, strict=True):
        if error := misfit(table, identity):
            if any(fits(grids, other_order) for other_order in permutations(identities)):
                raise _wrong_order(grid)
            raise GridError(
                _(
                    "The instrument ({model}) does not fit this method. {error}",
                    model=model_label(identity.model),
                    error=error,
                )
            ) from error


def require_usual_order(lab: Lab, method_file: MethodFile, units: Sequence[Instrument]) -> None:
    """Refuse a fused method's instruments in another order than it knows, which their ranges may not show."""
    grid = method_file.method.grid
    if 1 < len(units) == len(table_grids(grid)) and was_used_in_other_order(lab, method_file.sha256, units):
        raise _wrong_order(grid)


def _wrong_order(grid: Grid) -> GridError:
    return GridError(
        _(
            "The instruments are in the wrong order for this method ({ranges}). Swap the --instrument options, or "
            "the instruments on the Instrument page.",
            ranges=_ranges(table_grids(grid)),
        )
    )


def _ranges(grids: Sequence[Grid]) -> str:
    ranges = (listed(grid.features, FEATURES_NAMED) or grid.describe(0, len(grid.axis) - 1) for grid in grids)
    return _(", then ").join(ranges)
