"""Which scans are replicates of which sample."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from herbscan.models.spectra import Floats, Indices, Mask

_EXTENSION = re.compile(r"\.[a-z]{2,4}$", re.IGNORECASE)
_SUFFIXED = re.compile(
    r"(?P<stem>.+?)(?P<mark>[\s_.\-#/]*\(|[\s_.\-#/]*(?<![a-z])(?:replicate|repack|rep|scan|r|重复|平行)[\s_.\-]*"
    r"|[\s_.\-#/]+|(?<=\d)(?=[a-z]$))(?P<count>\d{1,5}|[a-z])\)?",
    re.IGNORECASE,
)


class ReplicateName(NamedTuple):
    """An ID in parts: `S1-rep2` has the stem `S1`, the mark `-rep` and the number 2. A letter counts from a = 1."""

    stem: str
    mark: str
    number: int
    is_letter: bool


def without_extension(sample_id: str) -> str:
    """Remove the file extension that some programs leave on an ID, as in `S01-2.sam`."""
    return _EXTENSION.sub("", sample_id)


def split_replicate_suffix(sample_id: str) -> ReplicateName | None:
    """Split an ID that ends as a replicate's does: `S1_2`, `S1-rep2`, `S1 (2)` or `S1b`.

    `S-2` ends so too, so the caller needs other evidence that the stem names a sample.
    """
    if not (match := _SUFFIXED.fullmatch(without_extension(unicodedata.normalize("NFKC", sample_id).strip()))):
        return None
    stem, mark, count = match["stem"], match["mark"].lower(), match["count"].lower()
    is_letter = not count.isdecimal()
    return ReplicateName(stem, mark, ord(count[0]) - ord("a") + 1 if is_letter else int(count), is_letter)


def number_in_order(labels: Iterable[Hashable]) -> Indices:
    """Number the distinct labels 0, 1, 2 … in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.fromiter((numbers.setdefault(label, len(numbers)) for label in labels), dtype=np.intp)


def first_rows(sample_of_scan: Indices) -> Indices:
    """Return the row of each sample's first scan."""
    return np.unique(sample_of_scan, return_index=True)[1]


def scans_of_samples(sample_of_scan: Indices, is_kept: Mask) -> tuple[Mask, Indices]:
    """Mark the scans of the kept samples, and return their samples numbered again from 0."""
    rows = is_kept[sample_of_scan]
    return rows, (np.cumsum(is_kept) - 1)[sample_of_scan[rows]]


def sample_means(values: Floats, sample_of_scan: Indices) -> Floats:
    """Average each sample's scans. Samples are numbered from 0 without gaps."""
    counts = np.bincount(sample_of_scan)
    order = np.argsort(sample_of_scan, kind="stable")
    starts = np.cumsum(counts) - counts
    means = np.empty((len(counts), *values.shape[1:]))
    with np.errstate(invalid="ignore", over="ignore"):
        for count in set(counts.tolist()):
            chosen = counts == count
            means[chosen] = values[order[starts[chosen, None] + np.arange(count)]].sum(axis=1) / count
    return means


def repack_rms(values: Floats, sample_of_scan: Indices, means: Floats | None = None) -> Floats:
    """Return each scan's RMS distance from its sample's mean, scaled alike for pairs and triplicates.

    A caller that has the `sample_means` already may give them.
    """
    counts = np.bincount(sample_of_scan)[sample_of_scan]
    deviations = (sample_means(values, sample_of_scan) if means is None else means)[sample_of_scan]
    with np.errstate(invalid="ignore", over="ignore"):
        deviations -= values
        rms: Floats = np.sqrt(np.vecdot(deviations, deviations) / values.shape[1] * counts / np.maximum(counts - 1, 1))
    return rms
