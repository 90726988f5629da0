"""The window's pages. A page is imported and made when it is first wanted, so that the bench opens no slower for it."""

from enum import Enum
from pkgutil import resolve_name
from typing import NamedTuple

from herbscan.appliance.lab.roles import Right
from herbscan.appliance.qt.page import Page
from herbscan.models.language import N_


class Section(Enum):
    BENCH = N_("Bench")
    INSTRUMENT = N_("Instrument")
    FILES = N_("Files")
    QUALITY = N_("Quality")
    LAB = N_("Lab")


class Listing(NamedTuple):
    section: Section
    title: str
    where: str  # module:class, in this package
    right: Right

    def kind(self) -> type[Page]:
        kind: type[Page] = resolve_name(f"{__package__}.{self.where}")
        return kind


PAGES = [
    Listing(Section.BENCH, N_("Bench"), "bench_page:BenchPage", Right.SCAN),
    Listing(Section.INSTRUMENT, N_("Check sample"), "check_page:CheckPage", Right.SCAN),
    Listing(Section.INSTRUMENT, N_("Qualification"), "qualification_page:QualificationPage", Right.SCAN),
    Listing(Section.INSTRUMENT, N_("Instrument"), "instrument_page:InstrumentPage", Right.SCAN),
    Listing(Section.FILES, N_("Files"), "files_page:FilesPage", Right.READ),
]
