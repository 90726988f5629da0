import numpy as np
import openpyxl
import pytest

from herbscan.appliance.bench.collecting import collect, write_set
from herbscan.appliance.bench.worklist_file import import_worklist, read_worklist
from herbscan.appliance.lab import worklist
from herbscan.appliance.lab.rescans import KnownIdError
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.drivers.files.reader import read_table
from herbscan.models.common.errors import HerbscanError
from herbscan.models.spectra import Source
from tests.appliance.made_up import SAMPLES
from tests.appliance.staff import all_results

LISTED = [SampleDetails("007", "0012", "德江合作社", "德江", 11.5), SampleDetails("008", "0012", "Acme, Ltd")]


def written(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "清单.csv").write_text(text, encoding)
    return path


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            'sample_id,lot,supplier,declared_origin,moisture\n007,0012,德江合作社,德江,11.5\n008,0012,"Acme, Ltd",,\n',
            "utf-8",
        ),
        (
            "待检清单\n\n序号;样品编号;批号;供应商;产地;水分(%)\n"
            "1;007;0012;德江合作社;德江;11,5%\n2;008;0012;Acme, Ltd;;-\n",
            "gb18030",
        ),
    ],
)
def test_worklists_as_people_save_them(tmp_path, text, encoding):
    assert read_worklist(written(tmp_path, text, encoding))[0] == LISTED


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in ["Batch No.", "Sample ID", "Moisture (%)"], [2701, "007", 0.115]:
        book.active.append(row)
    book.active["C2"].number_format = "0.0%"
    book.save(tmp_path / "list.xlsx")
    assert read_worklist(tmp_path / "list.xlsx")[0] == [SampleDetails("007", "2701", moisture_percent=11.5)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sample_id,lot\nA,1\nA,2\n", "line 3.*twice"),
        ("sample_id,lot\nA,1\n,2\n", "line 3.*empty"),
        ("sample_id,moisture\nA,damp\n", "line 2.*damp"),
        ("sample_id,moisture\nA,#DIV/0!\nB,9.5\nC,9.5\n", "line 2.*DIV"),
        ("sample_id,moisture\nT1,9.5\nT2,to do/ask\nT3,9.5\n", "line 3.*ask"),
        ("TM-1\nTM-2\n", "above the IDs"),
        ("sample_id,lot,batch\nA,1,2\n", "both give"),
        ("sample_id,lot\n2.02701E+13,1\n", "rounded"),
        ("sample_id,supplier,lot\nA,Acme,1\nB,Acme, Ltd,1\nC,Acme,1\n", "line 3"),
    ],
)
def test_a_doubtful_worklist_adds_nothing(lab, tmp_path, text, cause):
    with pytest.raises(HerbscanError, match=cause):
        import_worklist(lab, written(tmp_path, text))
    assert worklist.pending(lab) == []


def test_the_worklist_fills_blanks_and_is_ticked_off_by_real_answers(lab, measure, tmp_path):
    path = written(tmp_path, "sample_id,lot,supplier\ngood,L1,Acme\nflat,L1,Acme\nnear,L2,Apex\n")
    import_worklist(lab, path)
    assert measure("good", supplier="Typed").sample == SampleDetails("good", "L1", "Typed", product="tea")
    measure("flat"), measure("near", url="sim:")
    assert [sample.sample_id for sample in worklist.pending(lab)] == ["flat", "near"]
    assert import_worklist(lab, path) == (2, ["Left out, having a result already: good."])


def test_a_collected_set_is_a_standard_table_without_practice(lab, connect, replay, person, tmp_path):
    real, path = connect(replay), tmp_path / "set.csv"
    collect(connect("sim:"), "spring", SampleDetails("practice"), person)
    assert write_set(lab, "spring", path).simulated
    assert read_table(path).source == Source.SIMULATOR
    collect(real, "spring", SampleDetails("good", "007", "=1+1", "N"), person)
    with pytest.raises(KnownIdError):
        collect(real, "spring", SampleDetails("good"), person)
    collect(real, "spring", SampleDetails("good"), person, "spilt")
    with pytest.raises(HerbscanError, match="flat"):
        collect(real, "spring", SampleDetails("flat"), person)
    assert write_set(lab, "spring", path) == (1, 3, False, ["Simulated samples of this set were left out: 1."], [path])
    table = read_table(path)
    assert (table.ids, table.columns["lot"], table.columns["origin"]) == (["good"] * 3, ["007"] * 3, ["N"] * 3)
    assert np.array_equal(table.spectra.values[1], SAMPLES["good"])
    assert ",'=1+1," in path.read_text("utf-8-sig")
    assert all_results(lab) == []


def test_blanks_before_numbers_in_its_names_do_not_make_a_csv_file_blank_separated(tmp_path):
    path = written(tmp_path, "sample_id,lot,supplier\nW-1,L-7,Supplier 01\nW-2,L-7,Supplier 02\n")
    assert read_worklist(path)[0] == [
        SampleDetails("W-1", "L-7", "Supplier 01"),
        SampleDetails("W-2", "L-7", "Supplier 02"),
    ]
