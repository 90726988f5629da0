"""Everything that a user names for a study, read in one way for the commands and for Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from herbscan.drivers.files import ReadOptions
from herbscan.drivers.files.sheets.memory_table import TableSource, on_disk
from herbscan.models.training_records.config import TrainingConfig, preset_path, read_config
from herbscan.training.reading.foreign import add_foreign
from herbscan.training.reading.fusion import fuse_study
from herbscan.training.reading.study import STRICT, Study, StudyOptions, read_study


@dataclass(frozen=True)
class StudyInputs:
    """The files and columns that a user named, from which a study is read."""

    files: Sequence[TableSource]
    options: ReadOptions
    reference: TableSource | None = None
    origin: str | None = None
    contents: Sequence[str] = ()
    group: str | None = None
    preset: str | None = None
    config: Path | None = None
    exclude: TableSource | None = None
    fuse: Sequence[TableSource] = ()
    against: Sequence[TableSource] = ()

    @property
    def paths(self) -> tuple[Path, ...]:
        return on_disk(*self.files, *self.fuse, *self.against, self.reference, self.config, self.exclude)

    def read(self, reading: StudyOptions = STRICT) -> Study:
        path = preset_path(self.preset) if self.preset else self.config
        config = read_config(path) if path else TrainingConfig(name=self.files[0].name.split(".")[0] or "product")
        config = config.with_columns(self.origin, self.contents, self.group)
        study = read_study(self.files, self.reference, self.options, config, self.exclude, reading)
        if self.fuse:
            study = fuse_study(study, self.files[0], self.fuse, self.options, reading)
        return add_foreign(study, self.against, self.options) if self.against else study
