"""Prompting the operator at a terminal while the bench scans."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from herbscan.appliance.bench.guide import BenchOperator, ScanPrompt
from herbscan.appliance.lab.rescans import KnownIdError
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, sentences
from herbscan.models.spectra import Spectra


@dataclass
class TerminalGuide:
    """Prompts on standard error and, if it `waits`, goes on when Enter is pressed."""

    waits: bool

    def prepare(self, prompt: ScanPrompt) -> None:
        if self.waits and prompt.needs_person and not prompt.is_in_place:
            text = _("{instruction}. Then press Enter.", instruction=prompt.instruction)
            print(text, end=" ", file=sys.stderr, flush=True)
            if not sys.stdin.readline():
                raise HerbscanError(
                    _("Input ended before the prompt was answered. Run it at a terminal, or add --yes.")
                )

    def progress(self, share: float, so_far: Spectra | None) -> None:
        if sys.stderr.isatty():
            print(_("Scanning {share:4.0%}", share=share), end="\r", file=sys.stderr, flush=True)

    def stored(self, prompt: ScanPrompt, scan: Spectra) -> None:
        if sys.stderr.isatty():
            print(_("Scan {pack} is stored.", pack=prompt.pack), file=sys.stderr)


def terminal_operator(*, yes: bool) -> BenchOperator:
    return BenchOperator(TerminalGuide(waits=not yes), threading.Event())


@contextmanager
def rescan_option_hint() -> Iterator[None]:
    """Add the name of the option to the error about a sample ID that is already known."""
    try:
        yield
    except KnownIdError as error:
        raise HerbscanError(sentences(str(error), _("The option is --rescan REASON."))) from error
