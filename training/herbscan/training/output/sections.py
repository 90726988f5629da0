"""Parts that stand in more than one report."""

from collections.abc import Mapping, Sequence

import numpy as np

from herbscan.models.language import _, current_language
from herbscan.models.product import Product
from herbscan.training.output.pages import Section, section
from herbscan.training.output.text import share_text

MOST_IN_A_MATRIX = 26
MOST_DOTS = 60_000  # in all the plots of predicted against measured
NAMED_FEATURES = 6


def samples_fact(samples: int, scans: int) -> tuple[str, str]:
    return _("Samples"), _("{samples:,} ({scans:,} scans)", samples=samples, scans=scans)


def details_section(title: str, text: str, details: Mapping[str, object]) -> Section:
    rows = [(label, str(value)) for label, value in details.items() if value not in (None, "")]
    return section("pairs", title, text=text, rows=rows)


def confusion_section(title: str, note: str, product: Product, confusion: Sequence[Sequence[int]]) -> Section:
    """A matrix or, for many origins, a list with the worst first."""
    titles = [named.title(current_language()) for named in product.origins]
    shares = [counts[own] / sum(counts) if any(counts) else None for own, counts in enumerate(confusion)]
    recalls = list(map(share_text, shares))
    if len(titles) <= MOST_IN_A_MATRIX:
        rows = list(zip(titles, confusion, recalls, strict=True))
        return section("matrix", title, note=note, corner=_("True ↓   Found →"), recall=_("Recall"), rows=rows)
    listed = []
    for own in sorted(range(len(titles)), key=lambda code: shares[code] or 0):
        counts = confusion[own]
        others = [other for other in np.argsort(counts)[::-1] if other != own and counts[other]][:3]
        taken_for = ", ".join(f"{titles[other]} ({counts[other]})" for other in others)
        listed.append([titles[own], taken_for, str(sum(counts)), recalls[own]])
    headings = [_("Origin"), _("Most often taken for"), _("Samples"), _("Recall")]
    return section("table", title, note=note, headings=headings, rows=listed)


def excluded_section(reasons: Mapping[str, str]) -> Section | None:
    note = _("Left out by hand before training, for these reasons.")
    return section("pairs", _("Excluded samples"), note=note, rows=list(reasons.items())) if reasons else None
