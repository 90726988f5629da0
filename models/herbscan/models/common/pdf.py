"""Typst templates as PDF. Data goes in as JSON, so users' text is never read as markup."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray

from herbscan.models.common import typesetter
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.program import TYPESETTER_VARIABLE
from herbscan.models.language import _

PRELUDE = Path(__file__).with_name("pdf.typ")
STRETCHES = 120  # of a long line: Typst's time and memory go with the points that it draws
UNSEEN_SHARE = 0.002  # of a plot's side, which is less than the width of its pen
TICKS = 6
CHINESE = "中文"

Floats = NDArray[np.float64]
Series = tuple[Floats, Floats]


@dataclass(frozen=True)
class Document:
    """A Typst template with its data. The template sees `data` and everything that pdf.typ defines.

    If `data` has `sheets`, each must start a page and depend on no other: a long document is typeset in parts.
    """

    template: Path
    data: Mapping[str, object]

    def pdf(self) -> bytes:
        """Typeset the document. Any text prints, if need be as codes, but one in Chinese needs a Chinese font."""
        source = PRELUDE.read_text("utf-8") + self.template.read_text("utf-8")
        data = dict(self.data)
        sheets = cast("Sequence[object]", data.pop("sheets", ()))
        is_chinese = any(isinstance(part, Mapping) and part.get("language") == "zh" for part in (data, *sheets))
        if pdf := _typeset({"source": source, "data": data, "required": CHINESE if is_chinese else ""}, *sheets):
            return pdf
        raise HerbscanError(
            _(
                "No font on this computer can print {text}. Install one that can: for Chinese on Debian, `sudo "
                "apt install fonts-wqy-microhei`. Then start herbscan again.",
                text=CHINESE,
            )
        )


def can_print(text: str) -> bool:
    """Return whether this computer's fonts have all of a text."""
    return bool(_typeset({"source": "", "data": {}, "required": text}))


def _typeset(*request: object) -> bytes:
    """Run the typesetter, and return its PDF, or nothing if no font has the `required` text."""
    bundled = [str(Path(sys.executable).with_stem("herbscan"))]  # a bundle has no `python`
    process = subprocess.run(
        bundled if hasattr(sys, "frozen") else [sys.executable, "-P", "-m", typesetter.__name__],
        input=b"\n".join(json.dumps(line, allow_nan=False, default=np.ndarray.tolist).encode() for line in request),
        env=os.environ | {TYPESETTER_VARIABLE: "1"},
        capture_output=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if process.returncode not in (0, typesetter.NO_FONT_STATUS):
        raise RuntimeError(process.stderr.decode(errors="replace").strip().rpartition("\n")[2] or process.returncode)
    return process.stdout


def plot_data(
    x_title: str,
    y_title: str,
    *,
    lines: Sequence[Series] = (),
    dots: Sequence[Series] = (),
    band: tuple[Floats, Floats, Floats] | None = None,
    margin: float = 0,
    x_ticks: Mapping[float, str] | None = None,
    y_span: Sequence[float] = (),
) -> dict[str, object]:
    """Return the data for `plot` in pdf.typ. Series are (x, y) and the band is (x, low, high); NaN leaves a gap.

    `x_ticks` replaces the round numbers on that axis, and `y_span` holds values that must be in view.
    """
    edges = [(band[0], band[1]), (band[0][::-1], band[2][::-1])] if band else []
    everything = [*lines, *dots, *edges]
    across = _Scale([x for x, _ in everything], margin=0.04 if dots else margin)
    up = _Scale([np.array(y_span), *(y for _, y in everything)], margin=0.04)

    def points(x: Floats, y: Floats) -> Floats:
        return np.column_stack([across.share(x), up.share(y)])[np.isfinite(x + y)].round(4)

    # Lines stay arrays: as lists, those of a long report would take hundreds of megabytes.
    def pieces(x: Floats, y: Floats) -> list[object]:
        runs = np.flatnonzero(np.diff(np.isfinite(y), prepend=False, append=False)).reshape(-1, 2)
        return [_thinned(points(x[start:stop], y[start:stop])) for start, stop in runs]

    return {
        "x": {"title": x_title, "ticks": across.placed(x_ticks) if x_ticks else across.ticks()},
        "y": {"title": y_title, "ticks": up.ticks()},
        "lines": [pieces(*series) for series in lines],
        "dots": [points(*series).tolist() for series in dots],
        "band": np.concatenate([np.empty((0, 2)), *(_thinned(points(*edge)) for edge in edges)]),
    }


def agreement_data(
    x_title: str, y_title: str, dots: Sequence[Series], limits: Sequence[float], most_dots: int
) -> dict[str, object]:
    """Return `plot` data for two readings of one quantity, with the diagonal and any limits that are in view.

    A crowd is thinned to one dot in each cell of a grid, so that no stray point is lost.
    """
    scale = _Scale([values for series in dots for values in series], margin=0.05)

    def drawn(x: Floats, y: Floats) -> object:
        shares = scale.share(np.column_stack([x, y]))
        kept, cells = np.arange(len(shares)), 256
        while len(kept) > min(most_dots, 4000) and cells > 1:
            kept, cells = np.unique((shares * cells).astype(int) @ [cells, 1], return_index=True)[1], cells * 3 // 4
        return shares[kept].round(4).tolist()

    return plot_data(x_title, y_title) | {
        "x": {"title": x_title, "ticks": scale.ticks(4)},
        "y": {"title": y_title, "ticks": scale.ticks(4)},
        "dots": [drawn(*series) for series in dots],
        "limits": [share for share in scale.share(np.array(limits)).tolist() if 0 <= share <= 1],
    }


def _thinned(points: Floats) -> Floats:
    """Thin a line to each stretch's ends and the points furthest from their chord, so that a spike survives."""
    if len(points) <= 3 * STRETCHES:
        return points
    length, places = ceil(len(points) / STRETCHES), np.arange(len(points))
    starts = places[::length]
    ends = np.append(starts, places[-1])
    is_kept = np.zeros(len(points), bool)
    is_kept[ends] = True
    for shares in points.T:
        strays = np.zeros(len(starts) * length)
        strays[places] = shares - np.interp(places, ends, shares[ends])
        for furthest in np.argmin, np.argmax:
            found = starts + furthest(strays.reshape(-1, length), axis=1)
            is_kept[found[abs(strays[found]) > UNSEEN_SHARE]] = True
    return points[is_kept]


class _Scale:
    def __init__(self, arrays: Sequence[Floats], margin: float) -> None:
        values = np.concatenate([np.empty(0), *arrays])
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
        room = margin * (high - low) if high > low else abs(high) / 10 or 1
        self._low, self._high = low - room, high + room

    def share(self, values: Floats) -> Floats:
        return (values - self._low) / (self._high - self._low)

    def placed(self, labels: Mapping[float, str]) -> list[tuple[float, str]]:
        ticks = zip(self.share(np.array(list(labels))).tolist(), labels.values(), strict=True)
        return [(share, label) for share, label in ticks if 0 <= share <= 1]

    def ticks(self, about: int = TICKS) -> list[tuple[float, str]]:
        rough = (self._high - self._low) / about
        steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 2.5, 5, 10])
        step = steps[np.argmin(abs(np.log(steps / rough)))]
        values = np.arange(np.ceil(self._low / step), np.floor(self._high / step) + 1) * step
        return [(share, f"{value + 0:.6g}") for share, value in zip(self.share(values).tolist(), values, strict=True)]
