"""What `method.json` holds: everything that turns a spectrum into an answer, but for the ONNX graphs."""

from typing import Final, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from herbscan.models.authenticity import Authenticity, ForeignMaterial
from herbscan.models.by_scans import ByScans, Vector, single_scan_share
from herbscan.models.common.frozen import Frozen
from herbscan.models.derivation import Ancestor, SlopeAndBias, Transfer
from herbscan.models.distance_bound import DistanceBound
from herbscan.models.fusion import FusedGrid
from herbscan.models.graph import Graph
from herbscan.models.grid import Grid
from herbscan.models.language import _
from herbscan.models.product import Product
from herbscan.models.spectra import Floats, Indices

FORMAT_VERSION: Final = 2
MAX_ORIGINS = 200
MAX_CONTENTS = 64


class ErrorScale(Frozen):
    """How a content's error depends on the sample: on the rank of its value, and on its distance.

    `half_width` is the interval as trained. What a transfer or an adjustment adds to it does not follow this scale.
    """

    deciles: Vector = Field(min_length=2)  # of the held-out values, from the lowest to the highest
    rank_slope: float  # the logarithm of the highest value's factor over the lowest one's
    rank_curvature: float = 0  # the logarithm of what both ends of the range add, over the median
    nearest: float = Field(gt=0)  # a smaller relative distance counts as this
    distance_power: float = Field(ge=0)
    half_width: ByScans

    def terms(self, values: Floats, relative_distances: Floats) -> Floats:
        """Return three columns: each value's rank from -1/2 to 1/2, twice that squared, and the log distance."""
        ranks = np.interp(values, self.deciles, np.arange(len(self.deciles))) / (len(self.deciles) - 1) - 0.5
        return np.array([ranks, (2 * ranks) ** 2, np.log(np.maximum(relative_distances, self.nearest))]).T

    def factors(self, values: Floats, relative_distances: Floats) -> Floats:
        """Return each sample's expected error, over that of the median value at the typical distance."""
        slopes = self.rank_slope, self.rank_curvature, self.distance_power
        return np.exp(self.terms(values, relative_distances) @ slopes)


class ContentCalibration(Frozen):
    """Whether a content may be reported, its calibrated range and its interval."""

    usable: bool
    lowest: float
    highest: float
    half_width: ByScans  # of the 95 % interval, for the median value at the typical distance
    error_scale: ErrorScale | None = None  # format 1 has none


class OriginCalibration(Frozen, validate_by_name=True, serialize_by_alias=True):
    """Whether the origin may be reported, and how its scores become probabilities."""

    usable: bool
    inverse_temperature: float = Field(ge=0, alias="sharpness")  # probabilities are softmax(this * scores)
    single_inverse_temperature: float | None = Field(default=None, ge=0)  # for one scan; format 1 has none

    def probability_scales(self, scans: Indices, usual_scans: int) -> Floats:
        """Return the inverse temperature for each number of scans. The temperature is linear in the repack variance."""
        usual, single = self.inverse_temperature, self.single_inverse_temperature
        if single is None:
            return np.full(len(scans), usual)
        share = single_scan_share(scans, usual_scans)
        return np.where(share > 0, usual * single / (share * usual + (1 - share) * single + 1e-300), usual)


class NormalSpectra(Frozen):
    """What the training spectra look like: for the plot's normal band, and to explain a flag."""

    mean: Vector
    low: Vector
    high: Vector
    loadings: tuple[Vector, ...]  # principal components, each as long as its scores' SD
    residual_sd: Vector  # of each point, once those are taken out


class NeighbourRule(Frozen):
    """The kNN applicability domain.

    Inside is a mean distance to the `k` nearest training samples within `z` SDs above those samples' own mean.
    """

    k: int = Field(ge=1)
    z: float = Field(ge=0)


class Domain(Frozen):
    """The graph that gives `DomainOutputs`, and what is needed to draw and explain them.

    With `neighbours`, the distance is already divided by that rule's threshold.
    """

    graph: Graph
    normal: NormalSpectra
    repack_limit: float | None = None
    neighbours: NeighbourRule | None = None
    bound: DistanceBound | None = None  # format 1 and the kNN domain have none


class UnknownOrigin(Frozen):
    """The odds that a sample is of no origin that the method knows are (distance / even_odds) ** steepness.

    The distance is that from the nearest origin, or from the training set if the domain measures no other.
    """

    even_odds: ByScans
    steepness: float = Field(ge=0)


class DomainLimits(Frozen):
    """The limit of each domain test, sized on held-out samples. A test with no limit is not applied."""

    typical_distance: ByScans
    distance: ByScans
    noise: ByScans | None = None
    shift: ByScans | None = None
    origin: ByScans | None = None  # on the nearest origin, once each distance is divided by its scale
    origin_scales: Vector = ()
    unknown_origin: UnknownOrigin | None = None


class KnownAnswer(Frozen):
    """A spectrum with every number that it gave in training, replayed whenever the method is loaded."""

    spectrum: Vector
    numbers: Vector


class Method(Frozen):
    """A trained method.

    The columns of `models`, side by side, are the measured contents and then one score for each origin.
    """

    format_version: Literal[1, 2] = FORMAT_VERSION
    version: str = "1"
    product: Product
    content_recipe: str | None = None
    origin_recipe: str | None = None
    simulated: bool
    grid: Grid | FusedGrid
    usual_scans: int = Field(ge=1)
    models: tuple[Graph, ...] = ()
    contents: dict[str, ContentCalibration] = Field(default_factory=dict)
    origin: OriginCalibration | None = None
    widening: float = Field(default=0, ge=0)  # see `interval_growth`
    domain: Domain
    domain_limits: DomainLimits
    authenticity: Authenticity | None = None  # format 1 has none
    transfer: Transfer | None = None
    lines: dict[str, SlopeAndBias] = Field(default_factory=dict)  # by measured content
    ancestors: tuple[Ancestor, ...] = ()  # oldest first
    known_answers: tuple[KnownAnswer, ...] = ()

    @property
    def content_names(self) -> list[str]:
        return [content.name for content in self.product.contents]

    @property
    def usual_scans_by_table(self) -> list[int]:
        grid = self.grid
        return [table.usual_scans for table in grid.tables] if isinstance(grid, FusedGrid) else [self.usual_scans]

    @property
    def distance_limit(self) -> ByScans:
        """The limit of the domain's distance. A kNN graph divides by its own threshold, which a transfer may widen."""
        return (
            ByScans(single=1, usual=1) if self.domain.neighbours and not self.transfer else self.domain_limits.distance
        )

    @property
    def graphs(self) -> tuple[Graph, ...]:
        return (*self.models, self.domain.graph, *(self.authenticity.graphs if self.authenticity else ()))

    @property
    def foreign_materials(self) -> tuple[ForeignMaterial, ...]:
        """The look-alikes and adulterants that the method was challenged with. With none, it never was."""
        return self.authenticity.materials if self.authenticity else ()

    @property
    def is_specific(self) -> bool:
        """Whether the method was challenged, and told every material from the product."""
        return bool(self.foreign_materials) and all(material.is_distinguished for material in self.foreign_materials)

    def foreign_material(self, name: str) -> ForeignMaterial:
        return next(material for material in self.foreign_materials if material.name == name)

    @model_validator(mode="after")
    def _is_calibrated(self) -> Self:
        if list(self.contents) != self.content_names or (self.origin is None) == bool(self.product.origins):
            raise ValueError(_("its calibrations do not match its product"))
        return self
