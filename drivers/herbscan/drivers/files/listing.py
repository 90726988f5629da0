"""What `herbscan read` shows of open files: every scan as it is stored, in its file's own units."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from herbscan.drivers.files.cells import listed
from herbscan.drivers.files.reader import CHUNK_VALUES
from herbscan.drivers.files.scan_file import ScanFile
from herbscan.models.spectra import FOREIGN_SIGNALS, AxisUnit, Floats, Source, describe_range


def scans(file: ScanFile) -> Iterator[tuple[int, Floats, str | None]]:
    """Each row, its values and what is wrong with them."""
    assert file.blank is not None
    step = max(1, CHUNK_VALUES // len(file.blank.axis))
    for start in range(0, len(file.ids), step):
        values, problems = file.load(range(start, min(start + step, len(file.ids))))
        for position, spectrum in enumerate(values):
            yield start + position, spectrum, problems.get(position)


def records(file: ScanFile, problems: list[str]) -> Iterator[dict[str, object]]:
    """The objects of `read --json`. Whatever is wrong with a scan is added to `problems`."""
    assert file.blank is not None
    blank, axis = file.blank, file.blank.axis.tolist()
    for row, values, problem in scans(file):
        problems += filter(None, [problem])
        yield {
            "sample_id": file.ids[row],
            "file": _printable(file),
            "axis_unit": blank.unit.removeprefix("raman "),
            "raman_shift": blank.unit == AxisUnit.RAMAN_SHIFT,
            "signal": "other" if blank.signal in FOREIGN_SIGNALS else blank.signal.removesuffix(" %"),
            "percent": blank.signal.endswith("%"),
            "simulated": file.sources[row] == Source.SIMULATOR,
            "x": axis,
            "y": values.tolist(),
        }


def describe(files: Sequence[ScanFile]) -> Iterator[str]:
    for _, parts in groupby(files, lambda file: file.path):
        for number, file in enumerate(parts):
            assert file.blank is not None
            blank, count, samples = file.blank, len(file.ids), dict.fromkeys(file.ids)
            unit = {AxisUnit.RAMAN_SHIFT: " Raman shift", AxisUnit.UNSTATED: " (unit not stated)"}.get(blank.unit, "")
            signal = blank.signal.replace("unstated", "signal not stated")
            mark = "simulated " if Source.SIMULATOR in file.sources else ""
            if not number:
                yield _printable(file)
            yield (
                f"  {count:,} {mark}scan{'s' * (count > 1)} of {len(blank.axis):,} points, "
                f"{describe_range(blank.axis[0], blank.axis[-1], blank.unit)}{unit}, {signal}"
            )
            yield f"  {len(samples):,} sample{'s' * (len(samples) > 1)}: {listed(samples, 5)}"
            if file.columns:
                yield f"  Other columns: {listed(file.columns, 12)}"


def _printable(file: ScanFile) -> str:
    return str(file.path).encode(errors="replace").decode()
