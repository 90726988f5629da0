"""The process that turns one document into a PDF and ends, since Typst keeps about 4 MB for each page that it has seen.

It reads lines of JSON from standard input: `{"source", "data", "required"}`, then one for each sheet.
It writes the PDF to standard output.
"""

import io
import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

NO_FONT_STATUS = 3  # the exit status if no font has the `required` text
MAX_SHEETS_AT_ONCE = 250  # about 1 GB. Parts need a quarter of that, but twice the time: each is laid out twice
PART_SHEETS = 40
CACHED_DOCUMENTS = 10
# What may be unprintable: first single characters, then runs of them, which a font must have as a whole.
DOUBTFUL_TEXTS = (re.compile(r"[^\t\n -~]"), re.compile(r"[!-~]?[^\t\n -~]+"))

Data = dict[str, Any]


def main() -> None:
    request, sheets = json.loads(sys.stdin.buffer.readline()), sys.stdin.buffer.readlines()
    if not _can_print([request["required"]]):
        sys.exit(NO_FONT_STATUS)
    typesetter = _Typesetter(request["source"], request["data"])
    typeset = typesetter.in_parts if len(sheets) > MAX_SHEETS_AT_ONCE else typesetter.at_once
    sys.stdout.buffer.write(typeset(sheets))


class _Typesetter:
    """Typesets one document. What cannot be printed appears as its code, such as [U+1F600]."""

    def __init__(self, source: str, data: Data) -> None:
        self._source, self._data = source, data
        self._unprintable: set[str] = set()

    def at_once(self, sheets: Sequence[bytes], part: Data | None = None) -> bytes:
        data = self._data | {"sheets": list(map(json.loads, sheets))}
        # Tags for screen readers treble a long document's size, and do not survive the joining of parts.
        is_tagged = not part and len(sheets) <= PART_SHEETS
        for pattern in DOUBTFUL_TEXTS:
            with suppress(RuntimeError):  # Typst's errors are of this type
                return _compile(self._source, self._substituted(data), part, is_tagged=is_tagged)
            self._find_unprintable(self._substituted(data), pattern)
        return _compile(self._source, self._substituted(data), part, is_tagged=is_tagged)

    def in_parts(self, sheets: Sequence[bytes]) -> bytes:
        """Count each part's pages, then typeset the parts with their page numbers, and join them."""
        from pypdfium2 import PdfDocument  # here, since it is slow to load and few documents need it

        def typeset(start: int, **part: object) -> PdfDocument:
            for _document in range(CACHED_DOCUMENTS):  # Typst keeps its last documents' layout until newer ones come
                _compile("", None)
            return PdfDocument(self.at_once(sheets[start : start + PART_SHEETS], part))

        starts = range(0, len(sheets), PART_SHEETS)
        pages = sum(len(typeset(start, is_counting=True)) for start in starts)
        whole = typeset(0, pages_before=0, pages=pages)  # it gives the whole its title and PDF/A declaration
        for start in starts[1:]:
            whole.import_pages(typeset(start, pages_before=len(whole), pages=pages))
        if len(whole) != pages:
            raise ValueError(f"counted {pages} pages, and typeset {len(whole)}")
        whole.save(output := io.BytesIO())
        return output.getvalue()

    def _find_unprintable(self, data: Data, pattern: re.Pattern[str]) -> None:
        found: set[str] = set()
        _map_texts(data, lambda text: found.update(pattern.findall(text)))
        self._unprintable.update(_unprintable(sorted(found)))

    def _substituted(self, data: Data) -> Any:
        def codes(match: re.Match[str]) -> str:
            if match[0] not in self._unprintable:
                return match[0]
            return DOUBTFUL_TEXTS[0].sub(lambda character: f"[U+{ord(character[0]):04X}]", match[0])

        def substituted(text: str) -> str:
            for pattern in DOUBTFUL_TEXTS:
                text = pattern.sub(codes, text)
            return text

        return _map_texts(data, substituted) if self._unprintable else data


def _map_texts(value: Any, change: Callable[[str], object]) -> Any:
    if isinstance(value, dict):
        return {change(key): _map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _unprintable(texts: Sequence[str]) -> Iterator[str]:
    """Find the texts that cannot be printed, by halving."""
    if _can_print(texts):
        return
    if len(texts) == 1:
        yield texts[0]
    else:
        yield from _unprintable(texts[: len(texts) // 2])
        yield from _unprintable(texts[len(texts) // 2 :])


def _can_print(texts: Sequence[str]) -> bool:
    try:
        if any(texts):
            _compile("#for own in json(bytes(sys.inputs.data)) { par[x#own x] }", texts)
    except RuntimeError:
        return False
    return True


def _compile(source: str, data: object, part: Data | None = None, *, is_tagged: bool = True) -> bytes:
    import typst  # here, so that importing this module's constants loads nothing

    inputs = {"data": json.dumps(data), "part": json.dumps(part or {})}
    # PDF/A suits a record, and it refuses a missing glyph that plain PDF would print as a box.
    return typst.compile(
        source.encode(),
        font_paths=_fonts(),
        sys_inputs=inputs,
        format="pdf",
        pdf_standards=["a-2b"],
        pdf_tags=is_tagged,
    )


@cache
def _fonts() -> Any:
    import typst

    return typst.Fonts()


if __name__ == "__main__":
    main()
