"""The trainer's jobs: explore, train and report. Each works in a temporary folder that is always removed."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from herbscan.appliance.calibrate.config_editor import spellings
from herbscan.appliance.calibrate.data import CalibrationData
from herbscan.appliance.calibrate.foreign import ForeignData
from herbscan.appliance.calibrate.trainer import JobControl, request_record, run_trainer, scratch_folder
from herbscan.drivers.files import write_rows
from herbscan.drivers.files.references import join_references
from herbscan.drivers.read_options import AS_FOUND, ReadOptions
from herbscan.models.language import Language, current_language
from herbscan.models.method_file import MethodFile, load_method
from herbscan.models.training_records.config import TrainingConfig
from herbscan.models.training_records.exploration import ExplorationRecord
from herbscan.models.training_records.validation import ValidationRecord


@dataclass(frozen=True)
class TrainingRequest:
    """All that a job depends on, so that its outcome is shown only beside the choices that made it."""

    data: CalibrationData
    config: TrainingConfig
    excluded: dict[str, str]
    recipe: str = ""  # in an update, an empty one is the method's own
    foreign: ForeignData = field(default_factory=ForeignData)

    @property
    def digest(self) -> str:
        """A hash of everything but the version, by which a stored draft is matched with its choices."""
        parts = [
            self.config.model_dump_json(exclude={"version"}),
            (self.data.added_to and self.data.added_to.sha256, self.data.sources, self.excluded, self.recipe),
            *(
                (part.stamps, [hashlib.sha256(table).digest() for held in part.lab_tables for table in held.values()])
                for part in (self.data, self.foreign)
            ),
        ]
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def for_exploring(self) -> "TrainingRequest":
        """Drop what an exploration does not depend on."""
        return replace(
            self,
            recipe="",
            foreign=ForeignData(),
            config=self.config.model_copy(update={"version": "1", "materials": ()}),
        )


@dataclass(frozen=True)
class DataExploration:
    """An exploration record, with the request that it answers."""

    request: TrainingRequest
    record: ExplorationRecord


@dataclass(frozen=True, eq=False)
class DraftMethod:
    """A trained method that is not in the lab yet."""

    request: TrainingRequest
    method_file: MethodFile
    validation: ValidationRecord
    pdfs: dict[Language, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class ValidationReport:
    """A method's validation report, which the trainer writes when the PDF is asked for."""

    method_file: MethodFile
    language: Language
    control: JobControl = field(default_factory=JobControl)

    def pdf(self) -> bytes:
        with scratch_folder() as folder:
            (folder / "method.hsm").write_bytes(self.method_file.content)
            run_trainer(["report", "method.hsm", "-o", "report.pdf", "--language", self.language], folder, self.control)
            return (folder / "report.pdf").read_bytes()


def explore(request: TrainingRequest, control: JobControl) -> DataExploration:
    with scratch_folder() as folder:
        arguments: list[str | Path] = ["explore", "--map", "pca", *_arguments(request, folder)]
        if base := _write_base(request, folder):
            arguments += ["--beside", base]
        return DataExploration(request, request_record(ExplorationRecord, arguments, folder, control))


def train(request: TrainingRequest, control: JobControl) -> DraftMethod:
    with scratch_folder() as folder:
        base = _write_base(request, folder)
        arguments: list[str | Path] = ["update", base, "--new-version", request.config.version] if base else ["fit"]
        arguments += ["-o", "method.hsm", *_arguments(request, folder)]
        arguments += ["--recipe", request.recipe] if request.recipe else []
        for path in request.foreign.write_scans(folder):
            arguments += ["--against", path]
        validation = request_record(ValidationRecord, arguments, folder, control)
        request.data.require_unchanged()
        return DraftMethod(request, load_method(folder / "method.hsm"), validation)


def record_arguments(options: ReadOptions) -> list[str]:
    """Return the options by which the trainer reads files as the window does, and answers in its language."""
    stated = {"--unit": options.unit, "--signal": options.signal, "--roles-by-shape": options.roles_by_shape}
    given = (word for option, value in stated.items() if value for word in (option, value))
    return ["--json", "--language", current_language(), *given]


def _write_base(request: TrainingRequest, folder: Path) -> Path | None:
    if not (base := request.data.added_to):
        return None
    (path := folder / "in-use.hsm").write_bytes(base.method_file.content)
    return path


def _arguments(request: TrainingRequest, folder: Path) -> list[str | Path]:
    """Write the request's files into `folder`, and return the arguments that name them."""
    data = request.data
    data.require_unchanged()
    (folder / "config.toml").write_text(request.config.toml(), encoding="utf-8")
    arguments: list[str | Path] = ["--config", "config.toml", *record_arguments(data.options)]
    if data.rows and (sheet := data.sources.sheet):
        has_both = any(scans.has_hplc for scans in data.sources.lab_scans)
        arguments += ["--reference", _with_lab_values(request, folder) if has_both else sheet.absolute()]
    if request.excluded:
        rows = ({"sample_id": name, "reason": reason} for name, reason in request.excluded.items())
        write_rows(rows, folder / "excluded.xlsx")  # in a CSV file, text that starts like a formula is escaped
        arguments += ["--exclude", "excluded.xlsx"]
    return [*arguments, *data.scan_arguments(folder)]


def _with_lab_values(request: TrainingRequest, folder: Path) -> Path:
    """Write a copy of the sheet whose gaps are filled with the lab's HPLC values.

    Training takes a content from the sheet alone, and would not see them beside the spectra.
    """
    data, contents = request.data, request.config.measured
    aliases = {content.name: spellings(content)[1:] for content in contents}
    units = {content.name: content.unit for content in contents}
    table, sheet = data.table, data.sources.sheet
    from_sheet = join_references(table, sheet, data.options, numbers=units, labels={}, aliases=aliases, optional=units)
    from_lab = join_references(
        table, None, AS_FOUND, numbers=from_sheet.units, labels={}, aliases=aliases, optional=units
    )
    columns: dict[str, list[str]] = {
        header: column.cells
        for header, column in data.columns.items()
        if column.in_sheet and header not in from_sheet.columns.values()
    }
    for name, values in from_sheet.numbers.items():
        merged = np.where(np.isnan(values), from_lab.numbers.get(name, np.nan), values).tolist()
        header = f"{name} ({from_sheet.units[name]})" if from_sheet.units[name] else name
        columns[header] = ["" if np.isnan(value) else repr(value) for value in merged]
    rows = (
        {"sample_id": name} | {header: cells[number] for header, cells in columns.items()}
        for number, name in enumerate(data.rows)
    )
    write_rows(rows, path := folder / "hplc-values.xlsx")
    return path
