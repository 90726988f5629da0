"""What a command checks and reads before its work begins."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from herbscan.drivers.files.options import ReadOptions
from herbscan.models.command import warn
from herbscan.models.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.whole_file import require_writable

if TYPE_CHECKING:
    from herbscan.training.reading.config import Config
    from herbscan.training.reading.study import Study


def require_training_libraries() -> None:
    if not all(map(find_spec, ("onnx", "scipy", "sklearn", "threadpoolctl"))):
        raise HerbscanError(
            _("The training libraries are not installed. In herbscan's folder, run: pip install '.[train]'")
        )


def require_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None]) -> None:
    for path in filter(None, outputs):
        require_writable(path, inputs=tuple(filter(None, inputs)))


def load_config(
    files: Sequence[Path],
    preset: str | None,
    config: Path | None,
    origin: str | None,
    contents: Sequence[str] | None,
    group: str | None,
) -> "Config":
    if preset and config:
        raise typer.BadParameter(_("Give --preset or --config, not both."))
    from herbscan.training.reading.config import Config, preset_path, read_config

    path = preset_path(preset) if preset else config
    settings = read_config(path) if path else Config(name=files[0].name.split(".")[0] or "product")
    return settings.with_columns(origin, contents or (), group)


def load_study(
    files: Sequence[Path],
    reference: Path | None,
    options: ReadOptions,
    config: "Config",
    exclude: Path | None,
    fuse: Sequence[Path] | None = None,
    **reading: Any,
) -> "Study":
    from herbscan.training.reading.study import Reading, read_study

    study = read_study(files, reference, options, config, exclude, Reading(**reading))
    if fuse:
        from herbscan.training.reading.fusion import fuse_study

        study = fuse_study(study, files[0], fuse, options, config)
    for note in study.notes:
        warn(note)
    return study
