"""The foreign materials that the analyst challenges a method with: files, calibration sets and other products."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from math import ceil
from pathlib import Path

import numpy as np

from herbscan.appliance.bench.collecting import set_sizes
from herbscan.appliance.calibrate.held_tables import (
    FileStamp,
    HeldTables,
    file_stamps,
    hold,
    require_same_stamps,
    table_name,
    write_held,
    write_samples,
)
from herbscan.appliance.calibrate.trainer import scratch_folder
from herbscan.appliance.lab.calibration_sets import members, scans_of
from herbscan.appliance.lab.products import find_product, product_method_file, products
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.sample_identity import distinct_names
from herbscan.appliance.lab.saved_roles import with_saved_roles
from herbscan.appliance.lab.search import Search
from herbscan.appliance.lab.store import Lab
from herbscan.drivers.files import read_tables
from herbscan.drivers.files.materials import material_names
from herbscan.drivers.read_options import ReadOptions
from herbscan.models.answer import IdentityStatus
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import table_grids, table_spans
from herbscan.models.kept_samples import kept_samples, spectra_on
from herbscan.models.language import _, listed
from herbscan.models.method_file import MethodFile
from herbscan.models.product import Named
from herbscan.models.spectra import Spectra

PRODUCT_SAMPLES, MIN_RESULTS = 20, 5  # taken of another product
MAX_SEARCHED = 500

SampleScans = tuple[str, Sequence[Sequence[Spectra]]]
"""A sample's ID, and its scans on each instrument."""


@dataclass(frozen=True)
class LabMaterial:
    """A calibration set, or another of the lab's products, as one foreign material."""

    named: Named
    simulated: bool
    is_product: bool

    @property
    def kind(self) -> str:
        return _("Product") if self.is_product else _("Calibration set")


@dataclass(frozen=True)
class ForeignSources:
    """The chosen materials. Each entry of `files` holds the same samples: one file for each of the method's tables."""

    in_lab: tuple[LabMaterial, ...] = ()
    files: tuple[tuple[Path, ...], ...] = ()

    @property
    def paths(self) -> list[Path]:
        return list(chain.from_iterable(self.files))


@dataclass(frozen=True)
class ForeignData:
    """The foreign scans as they were read."""

    sources: ForeignSources = ForeignSources()
    stamps: list[FileStamp] = field(default_factory=list)
    lab_tables: tuple[HeldTables, ...] = field(default=(), repr=False)
    samples: dict[str, int] = field(default_factory=dict, compare=False)  # of each material

    def require_tables(self, n_tables: int) -> None:
        """Refuse a material that was scanned on another number of instruments than the product."""
        names = [*(one.named.title() for one in self.sources.in_lab), *(files[0].name for files in self.sources.files)]
        counts = map(len, (*self.lab_tables, *self.sources.files))
        if unfit := [name for name, count in zip(names, counts, strict=True) if count != n_tables]:
            raise HerbscanError(
                _(
                    "These were not scanned on the same instruments as the product: {names}. Remove them in step 4.",
                    names=listed(unfit, most=8),
                )
            )

    def write_scans(self, folder: Path) -> list[Path]:
        """Write the lab's tables into `folder`, and return the paths of all the scans, each source's tables in turn."""
        require_same_stamps(self.sources.paths, self.stamps)
        return [path.absolute() for path in chain(*write_held(self.lab_tables, folder), self.sources.paths)]


def available_materials(lab: Lab) -> list[LabMaterial]:
    sets = [LabMaterial(Named(name=name), simulated, is_product=False) for name, simulated in set_sizes(lab)]
    return [*sets, *(LabMaterial(product.named, product.simulated, is_product=True) for product in products(lab))]


def read_foreign_data(lab: Lab, sources: ForeignSources, options: ReadOptions) -> ForeignData:
    lab.access.require(Right.SUBMIT_METHODS)
    stamps, samples, written = file_stamps(sources.paths), set[tuple[str, str]](), []
    with scratch_folder() as folder:
        for number, material in enumerate(sources.in_lab):
            cells = {"material": material.named.name, "simulated": str(material.simulated).lower()}
            rows = [(sample_id, cells, tables) for sample_id, tables in _scans(lab, material)]
            written.append(write_samples(rows, folder / table_name(f"against-{number}", material.named.name), []))
        for first, *_further in (*written, *sources.files):
            table = read_tables([first], with_saved_roles(lab, options))
            samples |= set(zip(material_names(table, first), table.ids, strict=True))
        return ForeignData(sources, stamps, hold(written), Counter(material for material, _id in sorted(samples)))


def _scans(lab: Lab, material: LabMaterial) -> list[SampleScans]:
    if material.is_product:
        return _product_scans(lab, material)
    samples = members(lab, material.named.name, simulated=material.simulated)
    scans = scans_of(lab, samples)
    return [(member.sample.sample_id, scans[member.id]) for member in samples]


def _product_scans(lab: Lab, material: LabMaterial) -> list[SampleScans]:
    """Take recent results that were found to be the product or, where those are few, its method's own samples."""
    product = find_product(lab, material.named.name)
    search = Search(product=product.name, simulated=material.simulated, counts=True, held=False)
    recent = lab.search(search, limit=MAX_SEARCHED)
    results = [result for result in recent if result.answer and result.answer.identity == IdentityStatus.MATCH]
    method_file = product_method_file(lab, product)
    if len(results) < MIN_RESULTS and method_file.has_samples:
        return _kept_scans(method_file)
    if not results:
        raise HerbscanError(
            _("The lab has no scans of {product}. Scan a few samples of it, or untick it.", product=product.title())
        )
    chosen = results[:: ceil(len(results) / PRODUCT_SAMPLES)]
    return [(name, lab.counted_scans(result)) for result, name in distinct_names(chosen).items()]


def _kept_scans(method_file: MethodFile) -> list[SampleScans]:
    method, kept = method_file.method, kept_samples(method_file)
    ids, owners = kept.ids, kept.sample_of_scan
    tables = [
        spectra_on(grid, kept.scans[:, start:stop], simulated=method.simulated)
        for grid, (start, stop) in zip(table_grids(method.grid), table_spans(method.grid), strict=True)
    ]
    return [
        (ids[sample], [[table.take([row]) for row in np.flatnonzero(owners == sample).tolist()] for table in tables])
        for sample in range(0, len(ids), ceil(len(ids) / PRODUCT_SAMPLES))
    ]
