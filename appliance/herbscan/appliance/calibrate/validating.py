"""Has the trainer test one of the lab's methods on new samples, and stores what it found."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from herbscan.appliance.calibrate.jobs import record_arguments
from herbscan.appliance.calibrate.trainer import JobControl, request_record, scratch_folder
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.saved_roles import with_saved_roles
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.validations import StoredValidation, store_validation
from herbscan.drivers.read_options import AS_FOUND
from herbscan.models.training_records.validation import ValidationRecord


class ValidationFiles(NamedTuple):
    """The files of a validation, as `herbscan-train validate` takes them."""

    scans: Sequence[Path]
    reference: Path | None = None
    fuse: Sequence[Path] = ()
    against: Sequence[Path] = ()


def validate_in_lab(lab: Lab, sha256: str, files: ValidationFiles, control: JobControl) -> StoredValidation:
    """Validate a method on these files. Any outcome is stored."""
    lab.access.require(Right.SUBMIT_METHODS)
    method_file = lab.method_file(sha256)
    arguments: list[str | Path] = ["validate", "method.hsm", *(path.absolute() for path in files.scans)]
    arguments += record_arguments(with_saved_roles(lab, AS_FOUND))
    named = {"--reference": [files.reference], "--fuse": files.fuse, "--against": files.against}
    for option, paths in named.items():
        arguments += [word for path in paths if path for word in (option, path.absolute())]
    with scratch_folder() as folder:
        (folder / "method.hsm").write_bytes(method_file.content)
        return store_validation(lab, method_file, request_record(ValidationRecord, arguments, folder, control))
