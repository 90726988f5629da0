"""`herbscan predict` for notebooks and scripts. It needs neither the training extra nor Qt. See docs/python.md."""

from collections.abc import Sequence
from functools import lru_cache
from os import fspath
from typing import Any

from herbscan.appliance.predicting.file_answers import FileAnswers
from herbscan.drivers.files.in_memory import Data, FilePath, Scans, fused_sources, sources_of, warn_caller
from herbscan.drivers.read_options import AS_FOUND, ReadOptions
from herbscan.models.common.errors import HerbscanError
from herbscan.models.method_file import read_method, unpack_method

__all__ = ["HerbscanError", "ReadOptions", "Scans", "predict"]

# A script often calls `predict` for one sample after another. The key is the file's content, so it is never stale.
_unpack_unless_unchanged = lru_cache(maxsize=1)(unpack_method)


def predict(
    method: FilePath,
    data: Data,
    *,
    fuse: Sequence[Data] = (),
    all_values: bool = False,
    options: ReadOptions = AS_FOUND,
) -> list[dict[str, Any]]:
    """Predict the samples in `data`, and return one row for each, with the columns of `herbscan predict`.

    A value that is withheld is None.
    """
    method_file = _unpack_unless_unchanged(*read_method(fspath(method)))
    answers = FileAnswers(
        method_file, sources_of(data, "data"), options, fuse=fused_sources(fuse), all_values=all_values
    )
    rows = list(answers.rows())
    if answers.refusals:
        raise HerbscanError("\n".join(answers.refusals))
    warn_caller(answers.warnings)
    return rows
