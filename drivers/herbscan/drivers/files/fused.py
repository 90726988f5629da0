"""Reading the further tables of a fused method, in training and in use."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from herbscan.drivers.files.options import ReadOptions
from herbscan.drivers.files.references import match_ids
from herbscan.drivers.files.table import Table
from herbscan.models.spectra import Indices


def for_further_tables(options: ReadOptions) -> ReadOptions:
    """What the user says of the first instrument's spectra is unlikely to be true of another's."""
    return replace(options, unit=None, signal=None, layout=None, sheet=None)


def owners_of_rows(table: Table, ids: Sequence[str], notes: list[str]) -> Indices:
    """Each row's place among `ids`, or -1. IDs match as a reference sheet's do, and `notes` is told what did not."""
    firsts = replace(table, ids=list(dict.fromkeys(table.ids)))  # here a repeated ID is a replicate, and no news
    matched = match_ids(firsts, {sample_id: number for number, sample_id in enumerate(ids)}, notes)
    owner_of = dict(zip(firsts.ids, matched, strict=True))
    return np.array([-1 if (owner := owner_of[sample_id]) is None else owner for sample_id in table.ids])
