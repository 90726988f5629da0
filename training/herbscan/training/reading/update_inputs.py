"""Reads the study for an update: a method's own samples and foreign materials, with the new ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from herbscan.drivers.files import Table
from herbscan.drivers.files.scan_file import Place
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.number_parsing import Notation
from herbscan.models.grid import Grid
from herbscan.models.kept_samples import KeptSamples, kept_samples, spectra_on
from herbscan.models.language import _, listed
from herbscan.models.method import Method
from herbscan.models.method_file import MethodFile
from herbscan.models.training_records.config import TrainingConfig, config_of, read_config
from herbscan.models.training_records.validation import stored_validation
from herbscan.training.reading.additions import SHOWN_IDS, SampleScans, check_additions, new_scans, read_additions
from herbscan.training.reading.exclusions import read_exclusions
from herbscan.training.reading.foreign import add_foreign
from herbscan.training.reading.method_scans import read_further
from herbscan.training.reading.references import read_scans
from herbscan.training.reading.scans import faulty_scan_error
from herbscan.training.reading.study import STRICT, Study, StudyOptions, study_of_table
from herbscan.training.reading.study_inputs import StudyInputs
from herbscan.training.samples.data_set import table_points
from herbscan.training.samples.foreign_set import ForeignSet

LOT_HEADER = "lot"
SAME_SCANS_SPREADS = 0.01  # an export with fewer digits stays within this share of the spread between scans


@dataclass(frozen=True, kw_only=True)
class UpdateInputs(StudyInputs):
    """The files that a user adds to `method_file`. Without a `config`, the product is the method's."""

    method_file: MethodFile

    def read(self, reading: StudyOptions = STRICT) -> Study:
        method, kept = self.method_file.method, kept_samples(self.method_file)
        config, notes = self._config(kept), list[str]()
        table = read_scans(self.files, self.reference, self.options, config) if self.files else None
        excluded = dict(stored_validation(self.method_file).excluded)
        if self.exclude:
            excluded |= read_exclusions(self.exclude, self.options, {*kept.ids, *(table.ids if table else ())})
        samples, added, faulty = _kept_scans(kept), list[SampleScans](), dict[str, str]()
        if table:
            scans = new_scans(method, [table, *read_further(self.fuse, self.options)], excluded, notes)
            if (faulty := scans.faults()) and not reading.set_faulty_aside:
                raise faulty_scan_error(faulty)
            scans = scans.take([name not in faulty for name in scans.first.ids])
            if scans.ids:
                offered = read_additions(scans, self.reference, self.options, config, excluded | faulty, notes)
                samples, added = _merged(method.grid, kept, offered, config, notes)
            # An exploration shows doubtful samples, so that they can be excluded.
            if added and not reading.set_faulty_aside:
                check_additions(self.method_file, kept, added, scans)
        elif self.fuse:
            raise HerbscanError(_("--fuse adds to a first table. Give that as FILE."))
        if config.group_column or _share_lots(added):
            config = config.model_copy(update={"group_column": config.group_column or LOT_HEADER})
            samples, added = _with_lots(samples, None), _with_lots(added, f"{method.version}+")
        else:  # the method's maker may have turned a column of lots down
            config = config.model_copy(update={"group_column": ""})
        joined = _table(method, config, [*samples, *added])
        reading = replace(reading, guess_columns=False)
        study = study_of_table(joined, None, self.options, config, excluded, reading, method.grid)
        study = replace(study, notes=[*notes, *study.notes], faulty=faulty, foreign=_foreign_set(method, kept))
        return add_foreign(study, self.against, self.options) if study.foreign or self.against else study

    def _config(self, kept: KeptSamples) -> TrainingConfig:
        """Return the method's configuration, or the user's with the method's columns where it names none."""
        stored = config_of(self.method_file.method)
        config = read_config(self.config) if self.config else stored
        units = {content.name: content.unit for content in stored.measured}
        if changed := [content.name for content in config.measured if units.get(content.name) != content.unit]:
            raise HerbscanError(
                _(
                    "The method's samples have no values of {content} in that unit. Keep the method's contents and "
                    "units in an update, or train a new method on all the scans.",
                    content=changed[0],
                )
            )
        return config.model_copy(
            update={
                "origin_column": config.origin_column or kept.listing.origin_column,
                "group_column": config.group_column or kept.listing.group_column,
                "materials": (*stored.materials, *config.materials),
            }
        )


def _kept_scans(kept: KeptSamples) -> list[SampleScans]:
    scans = np.split(kept.scans, np.cumsum([sample.scans for sample in kept.listing.product])[:-1])
    return list(map(SampleScans, kept.listing.product, scans))


def _merged(
    grid: Grid, kept: KeptSamples, offered: Sequence[SampleScans], config: TrainingConfig, notes: list[str]
) -> tuple[list[SampleScans], list[SampleScans]]:
    """Return the method's samples, with any corrected values, and those of the `offered` that are to be added."""
    earlier = {entry.sample.id: entry for entry in _kept_scans(kept)}
    spreads = [(points, kept.scans[:, points].std(axis=0).mean()) for _grid, points in table_points(grid)]

    def are_same(new: SampleScans, old: SampleScans) -> bool:
        gaps = abs(new.scans.mean(axis=0) - old.scans.mean(axis=0))
        return all(gaps[points].mean() <= SAME_SCANS_SPREADS * spread for points, spread in spreads)

    added, repeated, clashing, unlabelled = [], [], [], []
    for new in offered:
        if (old := earlier.get(new.sample.id)) is None:
            if new.sample.contents or new.sample.origin or not (config.contents or config.origin_column):
                added.append(new)
            else:
                unlabelled.append(new.sample.id)
        elif are_same(new, old):
            values = {
                "contents": old.sample.contents | new.sample.contents,
                "origin": new.sample.origin or old.sample.origin,
            }
            earlier[new.sample.id] = replace(old, sample=old.sample.model_copy(update=values))
            repeated.append(new.sample.id)
        else:
            clashing.append(new.sample.id)
    if clashing:
        raise HerbscanError(
            _(
                "The method has other scans under these IDs: {ids}. Give the new samples IDs of their own, or remove "
                "their rows.",
                ids=listed(clashing, SHOWN_IDS),
            )
        )
    if unlabelled and not added:
        raise HerbscanError(
            _("No new sample has a reference value. Give the HPLC sheet, and check that its IDs and headers match.")
        )
    if repeated:
        notes.append(
            _(
                "The method has {count} of these samples already. They count once, with the values given now.",
                count=len(repeated),
            )
        )
    if unlabelled:
        notes.append(_("New samples with no reference value are left out: {count}.", count=len(unlabelled)))
    return list(earlier.values()), added


def _share_lots(samples: Sequence[SampleScans]) -> bool:
    lots = [entry.sample.lot for entry in samples if entry.sample.lot]
    return len(set(lots)) < len(lots)


def _with_lots(samples: Sequence[SampleScans], lot: str | None) -> list[SampleScans]:
    """Put the samples that have no lot into `lot`, or with None each into its own."""
    return [
        replace(entry, sample=entry.sample.model_copy(update={"lot": entry.sample.lot or lot or entry.sample.id}))
        for entry in samples
    ]


def _table(method: Method, config: TrainingConfig, entries: Sequence[SampleScans]) -> Table:
    """Lay the samples out as a table, so that they pass the checks that any study does."""
    rows = [entry.sample for entry in entries for _scan in entry.scans]
    headers = dict.fromkeys(header for entry in entries for header in entry.sample.cells)
    columns = {header: [row.cells.get(header, "") for row in rows] for header in headers}
    for content in config.measured:
        header = content.with_unit(content.name)
        columns[header] = [str(row.contents.get(content.name, "")) for row in rows]
    if config.origin_column:
        columns[config.origin_column] = [row.origin for row in rows]
    if config.group_column:
        columns[config.group_column] = [row.lot for row in rows]
    spectra = spectra_on(method.grid, np.vstack([entry.scans for entry in entries]), simulated=method.simulated)
    places = [Place(Path(method.product.name), number, "row", Notation()) for number in range(1, len(rows) + 1)]
    return Table([row.id for row in rows], spectra, columns, places, [spectra.source] * len(rows), {}, frozenset(), [])


def _foreign_set(method: Method, kept: KeptSamples) -> ForeignSet | None:
    if not (samples := kept.listing.foreign):
        return None
    names = [material.name for material in method.foreign_materials]
    return ForeignSet(
        materials=config_of(method).materials,
        scans=kept.foreign_scans,
        sample_of_scan=np.repeat(np.arange(len(samples)), [sample.scans for sample in samples]),
        material_of_sample=np.array([names.index(sample.material) for sample in samples]),
        ids=tuple(sample.id for sample in samples),
    )
