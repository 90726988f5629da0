"""The library report: which products and foreign materials can be taken for one of the lab's products."""

from typing import NamedTuple

from herbscan.appliance.bench.library import Confusion, product_library
from herbscan.appliance.lab.method_stages import SHORT_HASH
from herbscan.appliance.lab.products import LabProduct
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.reports.documents import document, sheet
from herbscan.models.common.pdf import Document
from herbscan.models.language import Language, _, in_language, listed


class LibraryReport(NamedTuple):
    products: list[LabProduct]
    confusions: list[Confusion]

    @classmethod
    def of(cls, lab: Lab) -> "LibraryReport":
        library = product_library(lab)
        return cls(library.products, library.confusions())

    @property
    def outcome(self) -> Outcome:
        return Outcome.CONFIRM if self.confusions else Outcome.MEASURED

    def headline(self) -> str:
        if count := len({confusion.product for confusion in self.confusions}):
            return _("Materials that can be mistaken: {count}", count=count)
        return _("No mix-up found")

    def explanation(self) -> str:
        return _(
            "A few training spectra of each product and foreign material were tried against the products' methods. "
            "Where one was accepted, a wrong label could go unnoticed: train that method against the material, or test "
            "identity in another way. So few spectra cannot prove that two materials are always told apart."
        )

    @staticmethod
    def header() -> list[str]:
        return [_("Material"), _("Method"), _("Can pass as")]

    def rows(self) -> list[list[str]]:
        """Return a row for each material that can pass as a product, and then one for each other product."""
        taken_for: dict[LabProduct, list[str]] = {}
        for one in self.confusions:
            counts = {"product": one.taken_for.title(), "accepted": one.accepted, "tried": one.tried}
            taken_for.setdefault(one.product, []).append(_("{product} ({accepted} of {tried} spectra)", **counts))
        return [
            [self._name(material), material.method_key[:SHORT_HASH], listed(taken_for.get(material, ())) or "–"]
            for material in dict.fromkeys([*taken_for, *self.products])
        ]

    def document(self, lab: Lab, language: Language) -> Document:
        with in_language(language):
            words = {"outcome": self.outcome, "title": self.headline(), "explanation": self.explanation()}
            content = words | {"header": self.header(), "rows": self.rows()}
            return document(lab, _("Library report"), [sheet("library", content)])

    def _name(self, material: LabProduct) -> str:
        marks = [_("not a product")] * (material not in self.products) + [_("SIMULATED")] * material.simulated
        return "  ·  ".join([material.title(), *marks])
