"""The origin and each content as one kind of thing: reference values, a loss for each answer, and figures."""

from dataclasses import dataclass

import numpy as np

from herbscan.models.engine import with_sums
from herbscan.models.product import Product
from herbscan.models.spectra import Floats, Indices, Mask
from herbscan.training.calibration import reference_contents
from herbscan.training.compare.figures import Figures, content_figures, origin_figures
from herbscan.training.samples.data_set import UNKNOWN_ORIGIN, DataSet

ORIGIN = "origin"


@dataclass(frozen=True, eq=False)
class Target:
    """`outputs` are always a learner's columns for the samples in `samples`, which may repeat."""

    name: str
    product: Product
    column: int | None  # among the product's contents; None for the origin
    references: Floats  # a value or an origin's number for each sample, NaN where it is unknown

    @property
    def is_origin(self) -> bool:
        return self.column is None

    @property
    def known(self) -> Mask:
        return ~np.isnan(self.references)

    def answers(self, outputs: Floats) -> Floats:
        if self.column is None:
            return np.asarray(self._scores(outputs).argmax(axis=1), dtype=float)
        return with_sums(self.product, outputs[:, : len(self.product.measured)])[:, self.column]

    def losses(self, outputs: Floats, samples: Indices) -> Floats:
        """A wrong origin costs 1, and a content its squared error. Without a reference value there is no loss."""
        errors = np.nan_to_num(self.answers(outputs) - self.references[samples]) * self.known[samples]
        return (errors != 0).astype(float) if self.is_origin else errors**2

    def error(self, losses: Floats, samples: Indices) -> float:
        """The share of wrong origins, or the RMSE."""
        mean = float(losses.sum() / max(self.known[samples].sum(), 1))
        return mean if self.is_origin else mean**0.5

    def figures(self, outputs: Floats, samples: Indices) -> Figures:
        known = self.known[samples]
        references = self.references[samples[known]]
        if self.is_origin:
            return origin_figures(self._scores(outputs[known]), references.astype(np.intp))
        return content_figures(self.answers(outputs[known]), references)

    def _scores(self, outputs: Floats) -> Floats:
        return outputs[:, -len(self.product.origins) :]


def targets_of(product: Product, data: DataSet) -> list[Target]:
    origins = np.where(data.origins == UNKNOWN_ORIGIN, np.nan, data.origins)
    references = reference_contents(product, data.contents)
    return [
        *([Target(ORIGIN, product, None, origins)] if data.n_origins else []),
        *(Target(named.name, product, at, references[:, at]) for at, named in enumerate(product.contents)),
    ]
