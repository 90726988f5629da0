"""Finds one spectrum under several IDs, and keeps such samples on one side of every split."""

from dataclasses import replace

import numpy as np

from herbscan.training.data_set import DataSet

PROBES = 8
ROUNDING = 2e-4  # of the spread between scans: a copy saved with fewer digits is still a copy


def find_twins(data: DataSet) -> list[list[int]]:
    """Each list holds samples that share a scan."""
    scans, rng = data.scans, np.random.default_rng(0)
    tolerance = ROUNDING * float(scans[:1000].std(axis=0).mean()) if data.grid.is_spectral else 0.0
    probes = scans @ (rng.standard_normal((scans.shape[1], PROBES)) / np.sqrt(scans.shape[1]))
    order = np.argsort(probes[:, 0])
    probes, reach = probes[order], 5 * tolerance + 1e-12 * abs(probes).max()
    pairs = []
    # Sorted along one random direction, copies lie a few places apart at most.
    for gap in range(1, min(len(scans), 32)):
        for place in np.flatnonzero(abs(probes[gap:] - probes[:-gap]).max(axis=1) <= reach):
            first, second = order[place], order[place + gap]
            if np.sqrt(np.mean((scans[first] - scans[second]) ** 2)) <= tolerance:
                pairs.append(data.sample_of_scan[[first, second]].tolist())
    sets: dict[int, set[int]] = {}
    for first, second in pairs:
        merged = sets.get(first, {first}) | sets.get(second, {second})
        sets.update(dict.fromkeys(merged, merged))
    return [sorted(samples) for sample, samples in sorted(sets.items()) if sample == min(samples) and len(samples) > 1]


def join_twins(data: DataSet, twins: list[list[int]]) -> DataSet:
    groups = data.groups.copy()
    for samples in twins:
        groups[np.isin(groups, groups[samples])] = groups[samples[0]]
    return replace(data, groups=groups)
