"""Users' files: spectra and reference values in, result rows out.

The readers load on first use, so that a command can import its options without paying for numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from herbscan.drivers.files.options import ReadOptions

if TYPE_CHECKING:
    from herbscan.drivers.files.reader import read_table, read_tables
    from herbscan.drivers.files.table import Table
    from herbscan.drivers.files.writer import write_rows

__all__ = ["ReadOptions", "Table", "read_table", "read_tables", "write_rows"]
_MODULES = {"Table": "table", "read_table": "reader", "read_tables": "reader", "write_rows": "writer"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
