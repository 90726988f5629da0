"""A sample's HPLC values, and their verdict against limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from math import inf
from typing import NamedTuple

from herbscan.models.product import Limit, Product
from herbscan.models.verdict import Estimate, Verdict, judge_all

STORED_DIGITS = 12  # so that 0.29 % is 2.9 mg/g, and meets a limit of 2.9


class Amount(NamedTuple):
    """The amount of one content that HPLC found, as a range from `low` to `high`.

    The two differ only below the limit of quantitation (LOQ), where `high` is None if the LOQ is unknown.
    """

    low: float
    high: float | None
    is_sum: bool = False

    @property
    def value(self) -> float | None:
        return self.low if self.low == self.high else None

    def text(self) -> str:
        if self.value is not None:
            return f"{self.value:.6g}"
        if self.high is None:
            return f"≥ {self.low:.6g}" if self.low else "<LOQ"
        return f"{self.low:.6g}–{self.high:.6g}" if self.low else f"<{self.high:.6g}"

    def times(self, factor: float) -> "Amount":
        return Amount(self.low * factor, self.high and self.high * factor, self.is_sum).rounded()

    def rounded(self) -> "Amount":
        """Round to the digits that are stored, which removes floating-point noise."""
        return Amount(_round(self.low), self.high and _round(self.high), self.is_sum)


@dataclass(frozen=True)
class Assay:
    """The HPLC values of one sample, in the method's units and on its basis. A blank has no entry in `contents`."""

    id: int
    at: datetime
    result_id: int
    method_sha256: str
    contents: dict[str, Amount]
    basis: str
    verdict: Verdict | None
    source: str
    author: str | None
    reason: str


def hplc_verdict(contents: Mapping[str, Amount], limits: Sequence[Limit]) -> Verdict | None:
    """Judge HPLC values against limits, with no guard band.

    Return None if a limited content is blank, or if its `<LOQ` could lie on either side of the limit.
    """
    spans = {name: Estimate(low, low, inf if high is None else high) for name, (low, high, _is_sum) in contents.items()}
    verdict = judge_all(spans, limits)
    return None if verdict == Verdict.CONFIRM else verdict


def amounts_text(product: Product, contents: Mapping[str, Amount], *, to_store: bool = False) -> str:
    """List HPLC amounts on one line, with their units. Text `to_store` names them by key, in no language."""
    units = {content.name: content.unit for content in product.contents}
    texts = {name: amount.text() for name, amount in contents.items()}
    title = str if to_store else product.short_title_of
    return "; ".join(
        f"{title(name)} {text} {units.get(name, '') * (text != '<LOQ')}".strip() for name, text in texts.items()
    )


def _round(number: float) -> float:
    return float(f"{number:.{STORED_DIGITS}g}")
