"""The building blocks of the training reports: a title, facts, and sections that pages.typ lays out."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from herbscan.models.common.pdf import Document
from herbscan.models.language import _, current_language
from herbscan.models.product import Content

TEMPLATE = Path(__file__).with_name("pages.typ")

ReportSection = dict[str, object]
ReportCell = str | dict[str, str]


def titled_document(
    title: str,
    facts: Sequence[tuple[str, str]],
    sections: Iterable[ReportSection | None],
    notes: Sequence[str],
    *,
    simulated: bool,
    sha256: str = "",
    closing: str = "",
) -> Document:
    """Assemble a report in the current language. `sha256` is that of the method, if the report is about one."""
    labels = {
        "title": title,
        "simulated": _("SIMULATED"),
        "simulated_note": _("Made from simulated spectra. It says nothing about real samples."),
        "notes": _("Notes from reading the files"),
        "closing": closing,
        "end": _("End of report"),
    }
    data = {
        "language": current_language(),
        "words": labels,
        "simulated": simulated,
        "sha256": sha256,
        "facts": facts,
        "sections": list(filter(None, sections)),
        "notes": notes,
    }
    return Document(TEMPLATE, data)


def section(kind: str, title: str, *, note: str = "", text: str = "", **parts: object) -> ReportSection:
    """Describe one section. `kind` names a layout in pages.typ, which takes `parts`. A `note` is in small print."""
    return {"kind": kind, "title": title, "note": note, "text": text} | parts


def panel(
    title: str, plot: dict[str, object], *, subtitle: str = "", warning: str = "", lines: Sequence[str] = ()
) -> ReportSection:
    """Describe one plot of a `panels` section. `lines` names its lines in the legend."""
    return {"title": title, "drawn": plot, "subtitle": subtitle, "warning": warning, "lines": lines}


def with_unit(content: Content) -> str:
    """Return a content's title with its unit in brackets."""
    return content.with_unit(content.title())


def marked(text: str, is_marked: object, tone: str = "bad") -> ReportCell:
    """Return a table cell, coloured in `tone` if `is_marked`."""
    return {"text": text, "tone": tone} if is_marked else text
