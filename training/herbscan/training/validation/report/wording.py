"""The report's words in one language, and the cells and sections that report.typ lays out."""

import tomllib
from pathlib import Path

from herbscan.models.product import Content, Language

Section = dict[str, object]
Cell = str | dict[str, str]


class Wording:
    def __init__(self, language: Language) -> None:
        self.language = language
        self._words = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))

    def __call__(self, key: str, **values: object) -> str:
        return str(self._words[key][self.language == "zh"]).format_map(values)

    def with_unit(self, content: Content) -> str:
        return content.title(self.language) + (f" ({content.unit})" if content.unit else "")

    def section(self, kind: str, key: str, **parts: object) -> Section:
        return {"kind": kind, "title": self(key)} | parts


def marked(text: str, is_bad: object) -> Cell:
    return {"bad": text} if is_bad else text


def share_text(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f}\N{NO-BREAK SPACE}%"
