import pytest

from herbscan.appliance.predicting import opened_files
from herbscan.appliance.predicting.file_answers import FileAnswers
from herbscan.appliance.predicting.opened_files import OpenedFiles
from herbscan.drivers.read_options import ReadOptions
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import set_language
from herbscan.models.method_file import load_method
from tests.appliance.made_up import SAMPLES, write_method, write_table


def test_a_chinese_reader_is_told_in_chinese_while_the_table_stays_english(tmp_path):
    write_table(path := tmp_path / "光谱.csv")
    header, first, *_rest = path.read_text().splitlines()
    path.write_text(f"{header}\n{first.rpartition(',')[0]},oops\n")
    method = load_method(write_method(tmp_path / "tea.hsm"))
    english = list(FileAnswers(method, [path], ReadOptions()).rows())
    assert english[0]["reason"].startswith("Line 2 of 光谱.csv, at ")
    set_language("zh")
    assert list(FileAnswers(method, [path], ReadOptions()).rows()) == english
    (opened := OpenedFiles(method, [path])).read()
    assert opened.samples[0].reason.startswith("光谱.csv 第 2 行")
    assert opened.samples[0].reason.endswith("不是数值。请更正或重新扫描。")


def test_an_export_holds_the_samples_that_are_not_shown_and_spares_their_files(tea, tmp_path, monkeypatch):
    monkeypatch.setattr(opened_files, "MAX_SAMPLES", 2)
    paths = [write_table(tmp_path / f"{name}.csv", dict.fromkeys(name, SAMPLES["good"])) for name in ("ABC", "D")]
    (opened := OpenedFiles(load_method(tea), paths)).read()
    opened.write(tmp_path / "out.csv")
    exported = [line[0] for line in (tmp_path / "out.csv").read_text().splitlines()[1:]]
    assert (len(opened.samples), exported) == (2, list("ABCD"))
    assert "Only the first 2 samples are shown. An export holds all." in opened.warnings
    with pytest.raises(HerbscanError, match=r"D\.csv"):
        opened.write(paths[1])
    assert paths[1].read_text().startswith("sample_id,1000")
