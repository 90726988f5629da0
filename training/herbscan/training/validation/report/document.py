"""The whole report: the conclusion first, then the evidence, then how it was got."""

from pathlib import Path

from herbscan.models.method import Method
from herbscan.models.pdf import Document
from herbscan.models.product import Language
from herbscan.training.validation.findings import Kind
from herbscan.training.validation.record import Validation
from herbscan.training.validation.report import charts, tables
from herbscan.training.validation.report.wording import Wording, share_text

TEMPLATE = Path(__file__).with_name("report.typ")
STANDINGS = ("unusable", "unconfirmed", "untested", "care", "usable")
REFUTING = {Kind.TRAINING_SAMPLES, Kind.SEP_EXCEEDED, Kind.BIASED, Kind.ORIGIN_WORSE, Kind.COVERAGE}
GRAVE = REFUTING | {Kind.NOT_USABLE, Kind.ORIGIN_NOT_USABLE, Kind.FALSE_PASSES}
OF_EVERYTHING = {Kind.TRAINING_SAMPLES, Kind.TRAINING_IDS, Kind.SAME_REFERENCES, Kind.MANY_FLAGGED, Kind.SMALL_SET}
OF_ORIGIN = {
    Kind.ORIGIN_WORSE,
    Kind.CONFOUNDED,
    Kind.CONFOUNDED_UNGROUPED,
    Kind.FEW_OF_ORIGIN,
    Kind.UNKNOWN_ORIGINS,
    Kind.POOR_RECALL,
}


def validation_report(method: Method, method_sha256: str, record: Validation, language: Language = "en") -> Document:
    say, product = Wording(language), method.product
    sections = (
        tables.errors(product, record, say),
        charts.scatters(product, record, say),
        charts.origins(product, record, say),
        tables.intervals(product, record, say),
        tables.limits(product, record, say),
        charts.importance(method, record, say),
    )
    details = {
        "recipes": ", ".join(dict.fromkeys(filter(None, (method.content_recipe, method.origin_recipe)))),
        "groups": record.groups,
        "seed": record.seed,
        "procedure": product.reference_procedure,
        "basis": say(product.basis) if product.contents else None,
        "data": record.data_sha256,
    }
    words = ("title", "simulated", "simulated_note", "conclusion", "findings", "no_findings", "how", "notes", "closing")
    data = {
        "language": language,
        "words": {key: say(key) for key in (*words, "end")},
        "simulated": record.simulated,
        "sha256": method_sha256,
        "facts": [
            (say("method"), say("version", name=product.title(language), version=method.version)),
            (say("samples"), say("counts", samples=record.samples, scans=record.scans)),
            (say("judged"), say(record.kind, folds=record.folds)),
            (say("flagged"), share_text(record.flagged_share)),
        ],
        "standings": [(key, say(key), names) for key, names in _standings(method, record, say).items() if names],
        "findings": [(finding.kind in GRAVE, finding.text(language)) for finding in record.findings],
        "sections": list(filter(None, sections)),
        "how": say(f"how_{record.kind}"),
        "details": [(say(key), str(value)) for key, value in details.items() if value not in (None, "")],
        "notes": record.notes,
    }
    return Document(TEMPLATE, data)


def _standings(method: Method, record: Validation, say: Wording) -> dict[str, list[str]]:
    standings: dict[str, list[str]] = {key: [] for key in STANDINGS}
    found = {finding.kind for finding in record.findings}

    def place(title: str, usable: bool, tested: object, own_kinds: set[str]) -> None:
        kinds = own_kinds | (found & OF_EVERYTHING)
        applies = (not usable, tested and kinds & REFUTING, not tested, kinds, True)
        standings[next(key for key, holds in zip(STANDINGS, applies, strict=True) if holds)].append(title)

    if record.origin:
        place(say("origin"), record.origin.usable, record.origin.samples, found & OF_ORIGIN)
    for named in method.product.contents:
        content, title = record.contents[named.name], named.title(say.language)
        kinds = {finding.kind for finding in record.findings if named.name in finding.contents}
        title += "" if named.name in title else f" [{named.name}]"  # findings go by the name
        place(title, content.usable, content.statistics, kinds)
    if not (record.origin or record.contents):
        place(say("identity"), True, True, set())
    return standings
