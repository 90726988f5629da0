"""Packing a changed method as a new version, with what it came from and what is known about it."""

import io
import zipfile
from collections.abc import Iterable
from pathlib import Path

from herbscan.models.derivation import Ancestor
from herbscan.models.errors import HerbscanError
from herbscan.models.language import N_, _
from herbscan.models.method import Method
from herbscan.models.method_file import MethodFile, pack_method
from herbscan.models.spectra import Floats
from herbscan.models.whole_file import whole_file
from herbscan.training.validation.findings import Finding
from herbscan.training.validation.record import Validation

SHORT_HASH = 12
WORDS = {
    "transferred": N_(
        "NOT validated against reference values on this instrument. The method is version {version} ({sha256}), "
        "transferred with {count} shared samples. The errors in its record are estimates: the first instrument's "
        "with the transfer's added. Its other figures are the first instrument's. Test it with `herbscan-train "
        "validate` on new samples scanned on this one."
    ),
    "transfer_error": N_(
        "With each shared sample left out in turn, the two instruments' results differ by (RMS): {names}. The "
        "intervals are wider by that error."
    ),
    "transfer_not_usable": N_(
        "Not usable on this instrument, the transfer's error being too large: {names}. The bench withholds them."
    ),
    "transfer_origin": N_(
        "With each shared sample left out in turn, the two instruments name the same origin for {percent} % of them."
    ),
    "transfer_origins_missing": N_(
        "No shared sample is of these origins, so nothing shows that they transfer: {names}. Add such samples."
    ),
    "transfer_range": N_(
        "This instrument covers {covered} of the method's {whole}. The rest is guessed from that, and nothing that "
        "shows only there can be seen."
    ),
    "transfer_domain": N_(
        "The instruments differ so much that the domain's limit is {times} times as wide as before. The method will "
        "miss foreign samples that the first instrument would flag. Test it on some, or train on this instrument."
    ),
    "transfer_few": N_("{count} shared samples are too few to size the transfer's error well. Use {fewest} or more."),
    "adjusted": N_(
        "Adjusted to {count} HPLC checks, and NOT validated since: {names}. The figures in this record are those of "
        "version {version} ({sha256}), before the adjustment. Test it with `herbscan-train validate` on other samples."
    ),
    "adjusted_without": N_("These checks had no part in the adjustment: {names}."),
}


def finding(kind: str, *, contents: Iterable[str] = (), **values: object) -> Finding:
    texts = {name: str(value) for name, value in values.items()}
    return Finding(kind=kind, message=WORDS[kind].format_map(texts), values=texts, contents=tuple(contents))


def finding_text(found: Finding) -> str:
    return _(WORDS[found.kind], **found.values)


def write_version(
    path: Path, parent: MethodFile, changed: Method, ancestor: Ancestor, record: Validation, known: Floats
) -> None:
    with zipfile.ZipFile(io.BytesIO(parent.content)) as archive:
        graphs = {graph.file: archive.read(graph.file) for graph in changed.graphs}
    method = changed.model_copy(update={"ancestors": (*changed.ancestors, ancestor)})
    with whole_file(path) as stream:
        stream.write(pack_method(method, graphs, record.model_dump_json(), known))


def version_label(parent: Method, given: str | None, suffix: str) -> str:
    label = (given or "").strip() or f"{parent.version}+{suffix}"
    if label in {parent.version, *(ancestor.version for ancestor in parent.ancestors)}:
        raise HerbscanError(
            _("Version {version} is the method's own, or an earlier one's. Give the new one another.", version=label)
        )
    return label


def with_seen(record: Validation, ids: Iterable[str]) -> Validation:
    """`validate` then warns if it is given the very samples that the new version was fitted to."""
    if not record.fingerprints:
        return record
    seen = tuple(dict.fromkeys((*record.fingerprints.ids, *ids)))
    return record.model_copy(update={"fingerprints": record.fingerprints.model_copy(update={"ids": seen})})
