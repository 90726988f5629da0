"""The printed report of stored results."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import numpy as np

from herbscan.appliance import clock
from herbscan.appliance.checks.findings import State, overall
from herbscan.appliance.curves import axis_titles, curve
from herbscan.appliance.lab.records import Result
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.summary import gate_lines, method_title, scans_text, summarise
from herbscan.appliance.words import WORDS, word
from herbscan.models.pdf import Document, plot_data
from herbscan.models.product import Language
from herbscan.models.whole_file import require_writable, whole_file

TEMPLATE = Path(__file__).with_name("report.typ")


def report(lab: Lab, result_ids: Sequence[int], language: Language = "en") -> Document:
    pages = [_page(lab, lab.result(result_id), language) for result_id in dict.fromkeys(result_ids)]
    return on_letterhead(lab, language, "title", results=pages)


def on_letterhead(
    lab: Lab, language: Language, title: str, *, results: Sequence[object] = (), qualifications: Sequence[object] = ()
) -> Document:
    settings = lab.settings()
    data = {
        "language": language,
        "title": word(title, language),
        "words": {key: word(key, language) for key in WORDS},
        "lab_name": settings.lab_name,
        "lab_address": settings.lab_address.splitlines(),
        "issued": time_text(clock.now()),
        "results": results,
        "qualifications": qualifications,
    }
    return Document(TEMPLATE, data)


def save_report(lab: Lab, result_ids: Sequence[int], language: Language, path: Path) -> None:
    save_document(lab, report(lab, result_ids, language), path)


def save_document(lab: Lab, document: Document, path: Path) -> None:
    require_writable(path, inputs=(lab.path,))
    pdf = document.pdf()
    with whole_file(path) as stream:
        stream.write(pdf)


def _page(lab: Lab, result: Result, language: Language) -> dict[str, object]:
    method, normal, scans = result.method, result.method.domain.normal, lab.scans(result.id)
    return asdict(summarise(result, language)) | {
        "id": str(result.id),
        "sample_id": result.sample_id,
        "tested": time_text(result.started_at),
        "method": method_title(method, language),
        "method_sha256": result.method_sha256,
        "reference_procedure": method.product.reference_procedure,
        "basis": word(method.product.basis, language),
        "instrument": ", ".join(filter(None, [result.instrument_model, result.instrument_serial])),
        "scans": scans_text(result, language),
        "simulated": result.simulated,
        "draft": result.draft,
        "unchecked": overall(result.gates) == State.PENDING,
        "gates": gate_lines(result.gates, language),
        "scan_names": [
            f"{word('scan', language)} {number}" + f" ({word('replaced', language)})" * (number in result.replaced)
            for number in range(1, len(scans) + 1)
        ],
        "software": f"herbscan {result.software_version}",
        "plot": plot_data(
            *axis_titles(method.grid, scans, language),
            lines=[curve(method.grid, scan) for scan in scans],
            band=(np.array(method.grid.axis), np.array(normal.low), np.array(normal.high)),
        ),
    }


def time_text(moment: datetime) -> str:
    stamp = moment.isoformat(" ", timespec="minutes")
    return f"{stamp[:16]} UTC{stamp[16:]}"
