"""The training samples and foreign materials that a method file keeps, so that it can be updated."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.frozen import Frozen
from herbscan.models.grid import Grid
from herbscan.models.language import _
from herbscan.models.method import Method
from herbscan.models.method_file import SAMPLES_FOLDER, MethodFile, MethodFileError
from herbscan.models.spectra import Floats, Indices, Source, Spectra

LIST_MEMBER, SCANS_MEMBER = f"{SAMPLES_FOLDER}samples.json", f"{SAMPLES_FOLDER}scans.f32"
STORED_TYPE = "<f4"  # seven digits, which is more than an instrument gives


class KeptSample(Frozen):
    """A sample of the product, with its reference values in the method's units."""

    id: str
    scans: PositiveInt
    contents: dict[str, float] = Field(default_factory=dict)
    origin: str = ""
    lot: str = ""
    cells: dict[str, str] = Field(default_factory=dict)  # its other columns, which may be confounded with the origin


class KeptForeignSample(Frozen):
    """A sample of one of the method's foreign materials."""

    id: str
    scans: PositiveInt
    material: str


class SampleList(Frozen):
    """What `samples.json` holds. The scans are stored in this order: the product's, then the foreign ones."""

    product: tuple[KeptSample, ...] = Field(min_length=1)
    foreign: tuple[KeptForeignSample, ...] = ()
    origin_column: str | None = None
    group_column: str | None = None

    @model_validator(mode="after")
    def _ids_are_distinct(self) -> Self:
        if len({sample.id for sample in self.product}) < len(self.product):
            raise ValueError("an ID is listed twice")
        return self


@dataclass(frozen=True, eq=False)
class KeptSamples:
    """A method's samples, with their scans on its grid."""

    listing: SampleList
    scans: Floats
    foreign_scans: Floats

    @property
    def ids(self) -> list[str]:
        return [sample.id for sample in self.listing.product]

    @property
    def sample_of_scan(self) -> Indices:
        return np.repeat(np.arange(len(self.listing.product)), [sample.scans for sample in self.listing.product])

    def members(self) -> dict[str, bytes]:
        """Return what `pack_method` stores."""
        scans = np.vstack([self.scans, self.foreign_scans], dtype=STORED_TYPE)
        return {
            LIST_MEMBER: self.listing.model_dump_json(exclude_defaults=True).encode(),
            SCANS_MEMBER: scans.tobytes(),
        }


def spectra_on(grid: Grid, scans: Floats, *, simulated: bool) -> Spectra:
    """Wrap scans that are on a method's grid."""
    source = Source.SIMULATOR if simulated else Source.UNSTATED
    return Spectra(np.array(grid.axis), scans, grid.unit, grid.signal, source, grid.features)


def kept_samples(method_file: MethodFile) -> KeptSamples:
    """Read a method's samples, or say why it has none and what to do."""
    method = method_file.method
    if not (members := method_file.sample_members()):
        raise HerbscanError(why_no_samples(method))
    damaged = MethodFileError(method.product.name, _("its training samples are damaged"))
    try:
        listing = SampleList.model_validate_json(members[LIST_MEMBER])
        n_scans, n_foreign = (sum(sample.scans for sample in part) for part in (listing.product, listing.foreign))
        scans = np.frombuffer(members[SCANS_MEMBER], STORED_TYPE).reshape(n_scans + n_foreign, len(method.grid.axis))
    except (KeyError, ValueError) as error:
        raise damaged from error
    if {sample.material for sample in listing.foreign} != {material.name for material in method.foreign_materials}:
        raise damaged
    return KeptSamples(listing, scans[:n_scans].astype(float), scans[n_scans:].astype(float))


def why_no_samples(method: Method) -> str:
    """Give the cause and the cure for a method that keeps no samples."""
    if method.ancestors and method.ancestors[-1].change != "update":
        trained = next(
            ancestor
            for before, ancestor in reversed(list(zip((None, *method.ancestors), method.ancestors, strict=False)))
            if before is None or before.change == "update"
        )
        if method.transfer:
            return _(
                "This method was transferred, and its training samples are the first instrument's. Update version "
                "{version}, which it came from, with scans from that instrument, and transfer it again.",
                version=trained.version,
            )
        return _(
            "This method was adjusted for slope and bias, so its training samples no longer describe it. Update "
            "version {version}, which it came from, with the HPLC checks among the new samples.",
            version=trained.version,
        )
    if method.format_version == 1:
        return _(
            "This method was made before methods kept their training samples. Train it once more, on the original "
            "scans and the new ones together; that version can be updated."
        )
    return _(
        "This method keeps no training samples: it was handed over without them, or they were too large. Ask its "
        "maker for the whole file, or train it again on the original scans and the new ones together."
    )
