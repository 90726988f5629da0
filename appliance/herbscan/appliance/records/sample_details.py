"""The details that people enter for a sample: its ID, lot, supplier, declared origin and moisture."""

from dataclasses import dataclass, replace
from typing import Self

from herbscan.appliance.records.typed_text import one_form, one_line, search_key
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.number_parsing import normalise_text, typed_number
from herbscan.models.language import N_, _

SAMPLE_FIELDS = {
    "sample_id": N_("Sample ID"),
    "lot": N_("Lot"),
    "supplier": N_("Supplier"),
    "declared_origin": N_("Declared origin"),
    "moisture_percent": N_("Moisture (%)"),
}


@dataclass(frozen=True)
class SampleDetails:
    """What is known of a sample before it is scanned."""

    sample_id: str
    lot: str = ""
    supplier: str = ""
    declared_origin: str = ""
    moisture_percent: float | None = None
    product: str = ""  # it chooses the method, so it cannot be amended like the `SAMPLE_FIELDS`

    @classmethod
    def of(cls, **typed: str) -> Self:
        """Check typed texts, given by field name, and build the details from them."""
        texts = {name: one_line(_(title), typed.get(name, "")) for name, title in SAMPLE_FIELDS.items()}
        for name in "lot", "supplier", "declared_origin":  # what looks the same is one lot or supplier
            texts[name] = one_form(texts[name])
        texts["sample_id"] = checked_sample_id(texts["sample_id"])
        moisture_percent = checked_moisture(texts.pop("moisture_percent"))
        return cls(**texts, moisture_percent=moisture_percent, product=one_line(_("Product"), typed.get("product", "")))

    def texts(self) -> dict[str, str]:
        """Return each of the `SAMPLE_FIELDS` as text."""
        moisture = "" if self.moisture_percent is None else f"{self.moisture_percent:.10g}"
        return {name: getattr(self, name) for name in SAMPLE_FIELDS} | {"moisture_percent": moisture}

    def is_of_another_lot(self, other: "SampleDetails") -> bool:
        """Return whether the two name different lot numbers or suppliers. A blank differs from nothing."""
        pairs = (self.lot, other.lot), (self.supplier, other.supplier)
        return any(first and second and search_key(first) != search_key(second) for first, second in pairs)

    def filled_from(self, other: "SampleDetails | None") -> Self:
        """Return a copy whose blank fields are taken from `other`."""
        blanks = [name for name, text in (self.texts() | {"product": self.product}).items() if not text]
        return replace(self, **{name: getattr(other, name) for name in blanks}) if other else self


def checked_sample_id(typed: str) -> str:
    if not typed.strip():
        raise HerbscanError(_("The sample ID is empty. Type it, or read its barcode."))
    return one_line(_("Sample ID"), typed)


def checked_moisture(typed: str) -> float | None:
    """Read a typed moisture in percent, with or without its sign. An empty text gives None."""
    if not (text := normalise_text(typed)):
        return None
    percent = typed_number(text.removesuffix("%"))
    if percent is None or not 0 <= percent < 100:
        raise HerbscanError(
            _("The moisture {text!r} is no percentage below 100. Give a number such as 11.5, or none.", text=typed)
        )
    return abs(percent)  # -0 is stored as 0
