"""The commands in docs/studies.md lead from each study's public stand-in set to a signed, printed report."""

import csv
import gzip
import sys
from contextlib import closing

import pypdfium2
import pytest

from herbscan.models.method_file import load_method
from herbscan.models.training_records.validation import stored_validation
from tests.test_docs import ROOT, blocks, run_script

PAGE = ROOT / "docs" / "studies.md"
EXPECTED = {
    "gastrodia": ("cassava", "s0136", "tbc"),
    "nutans": ("forage", "F009", "Green forages, probability"),
    "chenpi": ("astragalus", "A032", "Inner Mongolia, probability"),
    "ginseng": ("oil", "O003", "linolenic"),
    "licorice": ("olive", "O007", "North-Apulia, as declared"),
}
THINNED_SET, WAVELENGTH_STEP = "cassava_tbc", 8


def copy_sets(source, target):
    """Link the public sets into `target`. The CNN's keeps its samples but few wavelengths, which trains far faster."""
    (target / THINNED_SET).mkdir(parents=True)
    for folder in source.iterdir():
        if folder.name != THINNED_SET:
            (target / folder.name).symlink_to(folder)
    with gzip.open(source / THINNED_SET / "data.csv.gz", "rt", newline="") as file:
        rows = list(csv.reader(file))
    first = next(column for column, header in enumerate(rows[0]) if header.isdigit())
    with gzip.open(target / THINNED_SET / "data.csv.gz", "wt", newline="") as file:
        csv.writer(file).writerows(row[:first] + row[first::WAVELENGTH_STEP] for row in rows)


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for bash")
def test_each_study_ends_in_a_signed_report_of_a_sample_that_was_held_out(shared, tmp_path):
    commands = "".join(block.content for block in blocks(PAGE))
    copy_sets(shared / "data", tmp_path / "data")
    status, output = run_script(f"ln -s ../data DATA\n{commands}", tmp_path, timeout_s=1800)
    assert status == 0, output[-3000:]
    methods = map(load_method, (tmp_path / "work").glob("*.hsm"))
    held_out = {method.method.product.name: stored_validation(method).test_ids for method in methods}
    for study, (product, sample_id, answer) in EXPECTED.items():
        with closing(pypdfium2.PdfDocument(tmp_path / "work" / f"{study}.pdf")) as pages:
            text = " ".join(page.get_textpage().get_text_bounded() for page in pages)
        assert sample_id in held_out[product]
        assert all(part in text for part in (sample_id, answer, "reviewer"))
        assert "DRAFT" not in text
