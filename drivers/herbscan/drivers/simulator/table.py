"""Simulated tables: a calibration set like the Gastrodia study's, and foreign materials to challenge a method with."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from herbscan.drivers.simulator.foreign import foreign_powder
from herbscan.drivers.simulator.optics import Optics, absorbance
from herbscan.drivers.simulator.options import SimulatedMaterial, SimulatedRange
from herbscan.drivers.simulator.powder import Powders, gastrodia
from herbscan.drivers.simulator.study import BATCHES, CONTENTS, ORIGINS, SHARES
from herbscan.drivers.simulator.targets import pack, white_tile
from herbscan.drivers.spectrometer import PACKS
from herbscan.models.common.atomic_write import whole_file
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.spectra import AxisUnit, Floats, Signal, Source, Spectra

MAX_SAMPLES = 30_000  # keeps the file under the 1 GB that herbscan reads
BLOCK_SAMPLES = 240
FOREIGN_SAMPLES = 8  # of each material, at each share
HPLC_RELATIVE_SD = 0.02
CONTENT_DECIMALS, ABSORBANCE_DECIMALS = 4, 6


@dataclass(frozen=True, eq=False)
class SimulatedTable:
    """Simulated scans, one a row, with a sample's three together.

    `contents` are the HPLC values in mg/g, in the order of `study.CONTENTS`.
    """

    ids: list[str]
    origins: list[str]
    contents: Floats
    spectra: Spectra

    def header(self, points: slice) -> bytes:
        return _header(["origin", *CONTENTS], self.spectra.axis[points])

    def lines(self, points: slice) -> Iterator[bytes]:
        """Yield the rows as CSV lines of the standard table."""
        rows = zip(
            self.ids, self.origins, self.contents.tolist(), _as_text(self.spectra.values[:, points]), strict=True
        )
        for sample_id, origin, contents, scan in rows:
            yield f"{sample_id},{origin},{','.join(map(str, contents))},true{scan}\n".encode()


def _header(columns: Sequence[str], axis_nm: Floats) -> bytes:
    names = ["sample_id", *columns, "simulated", *(f"{nm:g}" for nm in axis_nm)]
    return f"{','.join(names)}\n".encode()


def _as_text(absorbances: Floats) -> list[str]:
    """Format each row as `,0.123456,…`. A powder's absorbance has one whole digit, so every cell is two look-ups."""
    heads = np.array([f",{number / 1000:.3f}" for number in range(10_000)], "S6")
    tails = np.array([f"{number:03d}" for number in range(1000)], "S3")
    thousandths, rest = np.divmod(np.rint(absorbances * 10**ABSORBANCE_DECIMALS).astype(np.uint32), 1000)
    cells = np.rec.fromarrays([heads.take(thousandths), tails.take(rest)])
    return [row.tobytes().decode() for row in np.asarray(cells)]


def simulate_table(samples: int = BATCHES, seed: int = 0) -> SimulatedTable:
    """Return in memory the rows that `write_table` writes."""
    blocks = list(_blocks(samples, seed))
    return SimulatedTable(
        ids=[sample_id for block in blocks for sample_id in block.ids],
        origins=[origin for block in blocks for origin in block.origins],
        contents=np.concatenate([block.contents for block in blocks]),
        spectra=replace(blocks[0].spectra, values=np.concatenate([block.spectra.values for block in blocks])),
    )


def write_table(
    path: Path,
    samples: int = BATCHES,
    seed: int = 0,
    advance: Callable[[int], object] = lambda samples: None,
    part: SimulatedRange = SimulatedRange.FULL,
) -> None:
    """Write CSV a block at a time, telling `advance` how many samples each added."""
    with whole_file(path) as stream:
        for number, block in enumerate(_blocks(samples, seed)):
            stream.writelines([b"" if number else block.header(part.points), *block.lines(part.points)])
            advance(len(block.ids) // PACKS)


def write_foreign_table(
    path: Path,
    materials: Sequence[SimulatedMaterial],
    percents: Sequence[float] = (),
    samples: int = FOREIGN_SAMPLES,
    seed: int = 0,
    advance: Callable[[int], object] = lambda samples: None,
    part: SimulatedRange = SimulatedRange.FULL,
) -> None:
    """Write `samples` batches of each material as CSV: pure, or blended into Gastrodia at each of `percents`."""
    kinds = list(product(materials, percents or [100]))
    _require_count(samples * len(kinds))
    rng = np.random.default_rng([seed, 1])  # not the calibration table's batches
    optics = Optics(rng)
    with whole_file(path) as stream:
        stream.write(_header(["material", "percent"] if percents else ["material"], optics.axis_nm[part.points]))
        for (material, percent), number in product(kinds, range(1, samples + 1)):
            herb = gastrodia([str(rng.choice(list(ORIGINS), p=SHARES))], rng)
            spectra = _triplicates(herb.mixed_with(foreign_powder(material, rng), percent / 100), optics)
            kind = [material, f"{percent:g}"] if percents else [material]
            cells = ",".join([f"SIM{seed}-{'-'.join(kind)}-{number:03d}", *kind, "true"])
            stream.writelines(f"{cells}{scan}\n".encode() for scan in _as_text(spectra.values[:, part.points]))
            advance(1)


def _require_count(samples: int) -> None:
    if not 1 <= samples <= MAX_SAMPLES:
        raise HerbscanError(
            _("Cannot simulate {samples:,} samples. Ask for 1 to {most:,}.", samples=samples, most=MAX_SAMPLES)
        )


def _blocks(samples: int, seed: int) -> Iterator[SimulatedTable]:
    _require_count(samples)
    rng = np.random.default_rng(seed)
    optics = Optics(rng)
    all_origins = rng.permutation(np.repeat(list(ORIGINS), _batches_per_origin(samples))).tolist()
    for start in range(0, samples, BLOCK_SAMPLES):
        origins = all_origins[start : start + BLOCK_SAMPLES]
        powders, count = gastrodia(origins, rng), len(origins)
        hplc = powders.contents_mg_g * rng.normal(1, HPLC_RELATIVE_SD, (count, len(CONTENTS)))
        yield SimulatedTable(
            ids=[f"SIM{seed}-{start + number + 1:05d}" for number in range(count) for __ in range(PACKS)],
            origins=[origin for origin in origins for __ in range(PACKS)],
            contents=hplc.round(CONTENT_DECIMALS).repeat(PACKS, axis=0),
            spectra=_triplicates(powders, optics),
        )


def _triplicates(powders: Powders, optics: Optics) -> Spectra:
    """Scan each powder three times, against a dark and a reference of its own, as `herbscan scan` does."""
    count = len(powders.fractions)
    dark = optics.read_dark(count)
    white = optics.read(lambda axis_nm: np.tile(white_tile(axis_nm), (count, 1)))
    packs = [absorbance(optics.read(pack(powders, optics.rng)), white, dark) for __ in range(PACKS)]
    values = np.stack(packs, axis=1).reshape(count * PACKS, -1).round(ABSORBANCE_DECIMALS)
    return Spectra(optics.axis_nm, values, AxisUnit.NM, Signal.ABSORBANCE, Source.SIMULATOR)


def _batches_per_origin(samples: int) -> list[int]:
    """Share the samples among origins in the study's proportions, by the largest remainder method."""
    counts, remainders = np.divmod(samples * np.array([origin.batches for origin in ORIGINS.values()]), BATCHES)
    counts[np.argsort(-remainders, kind="stable")[: samples - counts.sum()]] += 1
    return [int(count) for count in counts]
