"""The `.hsm` file: a zip of `method.json`, ONNX graphs, the validation record and the training samples.

Its identity is its hash.
"""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

import numpy as np
from pydantic import ValidationError

from herbscan.models.common.errors import HerbscanError, system_fault
from herbscan.models.engine import Engine
from herbscan.models.language import _
from herbscan.models.method import FORMAT_VERSION, KnownAnswer, Method
from herbscan.models.spectra import Floats

DEMO = "demo"
DEMO_PATH = Path(__file__).with_name("demo.hsm")
EARLIER_DEMO_SHA256S = ("7d9648a48f4b21c62e91bf6a09a8c56f21dee81e3729e85014c3508d81ae92ff",)  # labs have stored these
METHOD_MEMBER = "method.json"
VALIDATION_MEMBER = "validation.json"
SAMPLES_FOLDER = "samples/"  # of the members that only an update reads
MAX_UNPACKED_BYTES = 500_000_000
REPLAY_TOLERANCE = 1e-4  # float32 networks round differently from one processor to the next


class MethodFileError(HerbscanError):
    def __init__(self, name: str, fault: str) -> None:
        super().__init__(
            _(
                "The method file {name} cannot be used: {fault}. Copy it again, or train it anew.",
                name=name,
                fault=fault,
            )
        )


@dataclass(frozen=True, eq=False)
class MethodFile:
    """A method that has been read, and has given its known answers on this machine."""

    content: bytes
    method: Method
    engine: Engine

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def has_samples(self) -> bool:
        """Whether the file keeps the samples that the method was trained on."""
        return any(member.startswith(SAMPLES_FOLDER) for member in zipfile.ZipFile(io.BytesIO(self.content)).namelist())

    @cached_property
    def is_demo(self) -> bool:
        """Whether this is the demo method, of this release or an earlier one."""
        return self.method.simulated and (self.sha256 in EARLIER_DEMO_SHA256S or self.content == DEMO_PATH.read_bytes())

    def validation_json(self) -> bytes:
        return zipfile.ZipFile(io.BytesIO(self.content)).read(VALIDATION_MEMBER)

    def sample_members(self) -> dict[str, bytes]:
        """Unpack the members that hold the training samples. Loading a method leaves them packed and unchecked."""
        return _unzip(self.content, self.method.product.name, of_samples=True)

    def with_validation(self, validation_json: str) -> bytes:
        """Return the file with another validation record, and so another hash."""
        members = _unzip(self.content, self.method.product.name)
        return _zip({**members, VALIDATION_MEMBER: validation_json, **self.sample_members()})

    def without_samples(self) -> bytes:
        """Return the file to hand over: it gives the same answers, under another hash, and cannot be updated."""
        return _zip(_unzip(self.content, self.method.product.name)) if self.has_samples else self.content


def load_method(name: str | Path) -> MethodFile:
    """Read and check a method file. `name` is a path or the word `demo`."""
    return unpack_method(*read_method(name))


def read_method(name: str | Path) -> tuple[bytes, str]:
    """Return a method file's bytes, unchecked, and its name for messages."""
    path = DEMO_PATH if name == DEMO else Path(name)
    try:
        _require_size(str(path), path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise HerbscanError(
            _(
                "Cannot read the method file {path}: {fault}. Name a .hsm file, or `demo`.",
                path=path,
                fault=system_fault(error),
            )
        ) from error
    return content, str(path)


def unpack_method(content: bytes, name: str) -> MethodFile:
    """Check a method file's bytes, and replay its known answers. `name` is for messages."""
    members = _unzip(content, name)
    if METHOD_MEMBER not in members:
        raise MethodFileError(name, _("it lacks {member}", member=METHOD_MEMBER))
    try:
        method = Method.model_validate_json(members[METHOD_MEMBER])
    except ValidationError as error:
        _require_known_format(name, error)
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise MethodFileError(
            name, _("{member} is damaged ({where}: {fault})", member=METHOD_MEMBER, where=where, fault=fault["msg"])
        ) from error
    if missing := {VALIDATION_MEMBER, *(graph.file for graph in method.graphs)} - members.keys():
        raise MethodFileError(name, _("it lacks {member}", member=min(missing)))
    try:
        engine = Engine(method, members)
        replayed = _replay(method, engine, np.array([known.spectrum for known in method.known_answers]))
        expected = np.array([known.numbers for known in method.known_answers]).reshape(replayed.shape)
    except ImportError:  # onnxruntime is broken, and the file is not to blame
        raise
    except Exception as error:  # onnxruntime's errors have no common base
        raise MethodFileError(name, _("its models do not run")) from error
    scale = np.maximum(abs(expected).max(axis=0), median(abs(expected).ravel().tolist()))
    if not np.all(abs(replayed - expected) <= REPLAY_TOLERANCE * scale + 1e-12):
        raise MethodFileError(name, _("it no longer gives the answers that it gave when it was trained"))
    return MethodFile(content, method, engine)


def pack_method(
    method: Method,
    graphs: Mapping[str, bytes],
    validation_json: str,
    known_spectra: Floats,
    sample_members: Mapping[str, bytes] | None = None,
) -> bytes:
    """Return a method file's bytes, with the answers to `known_spectra` inside. One method always gives one file.

    The samples are left out if the file would be too large to load with them.
    """
    numbers = _replay(method, Engine(method, graphs), known_spectra)
    known = tuple(
        KnownAnswer(spectrum=spectrum, numbers=row)
        for spectrum, row in zip(known_spectra.tolist(), numbers.tolist(), strict=True)
    )
    members: dict[str, str | bytes] = {
        METHOD_MEMBER: method.model_copy(update={"known_answers": known}).model_dump_json(),
        VALIDATION_MEMBER: validation_json,
        **graphs,
    }
    _require_size(_("to be written"), len(bare := _zip(members)))
    if sample_members and len(whole := _zip({**members, **sample_members})) <= MAX_UNPACKED_BYTES:
        return whole
    return bare


def _zip(members: Mapping[str, str | bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for member, content in members.items():
            entry = zipfile.ZipInfo(member)  # undated; stored, since weights hardly compress and load faster so
            entry.create_system = 3
            archive.writestr(entry, content)
    return packed.getvalue()


def _replay(method: Method, engine: Engine, spectra: Floats) -> Floats:
    """Compute the known answers. The first spectrum counts as one scan, the second as two and so on."""
    return engine.predict(spectra, np.arange(1, len(spectra) + 1)).side_by_side(method)


def _unzip(content: bytes, name: str, *, of_samples: bool = False) -> dict[str, bytes]:
    """Unpack either the members that hold the training samples, or all the others."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _require_size(name, sum(entry.file_size for entry in archive.infolist()))
            entries = (entry for entry in archive.infolist() if entry.filename.startswith(SAMPLES_FOLDER) == of_samples)
            return {entry.filename: archive.open(entry).read(entry.file_size) for entry in entries}
    except HerbscanError:
        raise
    except Exception as error:  # a damaged zip fails in zipfile, zlib, struct or the text codecs
        raise MethodFileError(name, _("it is cut off, damaged or not a method")) from error


def _require_known_format(name: str, error: ValidationError) -> None:
    """Ask for an upgrade if a method does not validate because its format is a later one."""
    version = next((fault["input"] for fault in error.errors() if fault["loc"] == ("format_version",)), None)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise HerbscanError(
            _(
                "The method file {name} has format {version}; this herbscan reads up to {newest}. Upgrade herbscan.",
                name=name,
                version=version,
                newest=FORMAT_VERSION,
            )
        ) from error


def _require_size(name: str, size_bytes: int) -> None:
    if size_bytes > MAX_UNPACKED_BYTES:
        raise HerbscanError(
            _(
                "The method file {name} holds {size_mb:,.0f} MB; the limit is {limit_mb:.0f} MB. Train "
                "a method on fewer samples or contents.",
                name=name,
                size_mb=size_bytes / 1e6,
                limit_mb=MAX_UNPACKED_BYTES / 1e6,
            )
        )
