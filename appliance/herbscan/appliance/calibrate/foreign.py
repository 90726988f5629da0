"""The foreign materials that the analyst challenges a method with: files, calibration sets and other products."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from herbscan.appliance.bench.collecting import set_sizes
from herbscan.appliance.bench.scan_table import write_scan_table
from herbscan.appliance.calibrate.data import FileStamp, file_stamps, require_same_stamps, table_name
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
from herbscan.models.kept_samples import kept_samples, spectra_on
from herbscan.models.language import _
from herbscan.models.product import Named
from herbscan.models.spectra import Spectra

PRODUCT_SAMPLES, MIN_RESULTS = 20, 5  # taken of another product
MAX_SEARCHED = 500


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
    in_lab: tuple[LabMaterial, ...] = ()
    files: tuple[Path, ...] = ()


@dataclass(frozen=True)
class ForeignData:
    """The foreign scans as they were read. `lab_tables` are held here, by file name."""

    sources: ForeignSources = ForeignSources()
    stamps: list[FileStamp] = field(default_factory=list)
    lab_tables: dict[str, bytes] = field(default_factory=dict, repr=False)
    samples: dict[str, int] = field(default_factory=dict, compare=False)  # of each material

    def write_scans(self, folder: Path) -> list[Path]:
        """Write the lab's tables into `folder`, and return the paths of all the scans."""
        require_same_stamps(self.sources.files, self.stamps)
        for name, content in self.lab_tables.items():
            (folder / name).write_bytes(content)
        return [*(folder / name for name in self.lab_tables), *(path.absolute() for path in self.sources.files)]


def available_materials(lab: Lab) -> list[LabMaterial]:
    sets = [LabMaterial(Named(name=name), simulated, is_product=False) for name, simulated in set_sizes(lab)]
    return [*sets, *(LabMaterial(product.named, product.simulated, is_product=True) for product in products(lab))]


def read_foreign_data(lab: Lab, sources: ForeignSources, options: ReadOptions) -> ForeignData:
    lab.access.require(Right.SUBMIT_METHODS)
    stamps, samples = file_stamps(sources.files), set[tuple[str, str]]()
    with scratch_folder() as folder:
        paths = [folder / table_name(f"against-{number}", one.named.name) for number, one in enumerate(sources.in_lab)]
        for material, path in zip(sources.in_lab, paths, strict=True):
            cells = {"material": material.named.name, "simulated": str(material.simulated).lower()}
            write_scan_table([(sample_id, cells, scan) for sample_id, scan in _scans(lab, material)], path)
        for path in (*paths, *sources.files):
            table = read_tables([path], with_saved_roles(lab, options))
            samples |= set(zip(material_names(table, path), table.ids, strict=True))
        lab_tables = {path.name: path.read_bytes() for path in paths}
    return ForeignData(sources, stamps, lab_tables, Counter(material for material, _id in sorted(samples)))


def _scans(lab: Lab, material: LabMaterial) -> list[tuple[str, Spectra]]:
    if material.is_product:
        return _product_scans(lab, material)
    samples = members(lab, material.named.name, simulated=material.simulated)
    scans = scans_of(lab, samples)
    return [(member.sample.sample_id, scan) for member in samples for scan in scans[member.id][0]]


def _product_scans(lab: Lab, material: LabMaterial) -> list[tuple[str, Spectra]]:
    """Take recent results that were found to be the product or, where those are few, its method's own samples."""
    product = find_product(lab, material.named.name)
    search = Search(product=product.name, simulated=material.simulated, counts=True, held=False)
    recent = lab.search(search, limit=MAX_SEARCHED)
    results = [result for result in recent if result.answer and result.answer.identity == IdentityStatus.MATCH]
    method_file = product_method_file(lab, product)
    if len(results) < MIN_RESULTS and method_file.has_samples:
        kept = kept_samples(method_file)
        spectra = spectra_on(method_file.method.grid, kept.scans, simulated=material.simulated)
        ids, owners = kept.ids, kept.sample_of_scan
        rows = np.flatnonzero(owners % -(-len(ids) // PRODUCT_SAMPLES) == 0).tolist()
        return [(ids[owners[row]], spectra.take([row])) for row in rows]
    if not results:
        raise HerbscanError(
            _("The lab has no scans of {product}. Scan a few samples of it, or untick it.", product=product.title())
        )
    chosen = results[:: -(-len(results) // PRODUCT_SAMPLES)]
    return [(name, scan) for result, name in distinct_names(chosen).items() for scan in lab.counted_scans(result)[0]]
