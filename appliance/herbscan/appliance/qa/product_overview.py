"""Each product with its specification and the versions of its method, as QA manages them."""

from typing import NamedTuple

from herbscan.appliance.lab.approved_methods import Instrument
from herbscan.appliance.lab.method_stages import SHORT_HASH, LabMethod, Stage, lab_methods
from herbscan.appliance.lab.products import described_method, other_benches, products, specifications_of
from herbscan.appliance.lab.specifications import Specification
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.validations import Grade
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.results.summary import limit_text
from herbscan.models.language import _, listed
from herbscan.models.method import Method
from herbscan.models.method_file import DEMO


class MethodVersion(NamedTuple):
    """One method of a product. It has no `submission` if it is the demo, or was only ever used without accounts."""

    key: str
    method: Method
    submission: LabMethod | None
    is_in_use: bool  # on this bench
    other_benches: list[str]

    @property
    def stage(self) -> Stage | None:
        return self.submission.stage if self.submission else None

    @property
    def grade(self) -> Grade | None:
        """The grade of its latest validation on new samples that had enough of them, or else that none had."""
        grades = [validation.grade for validation in self.submission.validations] if self.submission else []
        return next((grade for grade in reversed(grades) if grade != Grade.TOO_FEW), Grade.TOO_FEW if grades else None)

    def cells(self) -> list[str]:
        status = [self.stage.label if self.stage else "", _("SIM") * self.method.simulated]
        benches = [_("this bench") * self.is_in_use, *self.other_benches * (self.stage != Stage.RETIRED)]
        return [
            str(self.method.version),
            self.key[:SHORT_HASH],
            listed(filter(None, status)),
            self.grade.label if self.grade else _("Not validated"),
            listed(map(str, self.submission.instruments if self.submission else ())) or "–",
            listed(filter(None, benches)) or "–",
        ]


class ProductOverview(NamedTuple):
    """A product's methods, newest first, and its specifications, oldest first."""

    versions: list[MethodVersion]
    specifications: list[Specification]

    @property
    def in_use(self) -> MethodVersion | None:
        return next((version for version in self.versions if version.is_in_use), None)

    @property
    def method(self) -> Method:
        """The method that describes the product."""
        return (self.in_use or self.versions[0]).method

    @property
    def has_draft(self) -> bool:
        return any(version.stage == Stage.DRAFT for version in self.versions)

    def limits_text(self, specification: Specification) -> str:
        limits = specification.limits_of(self.method)
        title = self.method.product.short_title_of
        texts = (f"{title(limit.content)} {limit_text(limit.low, limit.high)} {limit.unit}".strip() for limit in limits)
        return listed(texts) or _("No limits")

    def specification_lines(self) -> list[str]:
        """Describe each version that QA has signed, newest first."""
        lines = []
        for signed in reversed(self.specifications):
            if signed.at:
                who = _("Version {version}", version=signed.version), minute_text(signed.at), signed.author_name
                lines.append(
                    "  ·  ".join(filter(None, [*who, self.limits_text(signed), signed.plan.label, signed.reason]))
                )
        return lines


def method_header() -> list[str]:
    return [_("Version"), _("Hash"), _("Status"), _("On new samples"), _("Approved for"), _("In use at")]


def product_overviews(lab: Lab, instrument: Instrument | None) -> list[ProductOverview]:
    """List the products that have any method, even a draft or a retired one, by name."""
    in_use, benches = {product.method_key: product for product in products(lab, instrument)}, other_benches(lab)
    submissions = {submission.sha256: submission for submission in lab_methods(lab)}
    if DEMO in in_use and (sha256 := lab.method_file(DEMO).sha256) in submissions:
        in_use[sha256] = in_use.pop(DEMO)
    by_product: dict[str, list[MethodVersion]] = {}
    for key in dict.fromkeys([*submissions, *in_use]):
        submission = submissions.get(key)
        method = submission.method if submission else described_method(lab, in_use[key])
        version = MethodVersion(key, method, submission, key in in_use, benches.get(key, []))
        by_product.setdefault(method.product.name, []).append(version)
    return [ProductOverview(versions, specifications_of(lab, name)) for name, versions in sorted(by_product.items())]
