import os
import threading
import time

import numpy as np
import pytest

from herbscan.drivers.registry import open_instrument
from herbscan.drivers.spectrometer import AbortedError, InstrumentError
from herbscan.models.command import warnings_to
from herbscan.models.spectra import Source
from tests.drivers.files.made_up_files import isi
from tests.drivers.rigs import ignore

HEADER = "sample_id,1000,1002,1004\n"


def rows(name, *levels):
    return "".join(f"{name},{level},0.25,0.125\n" for level in levels)


@pytest.fixture
def exports(tmp_path):
    (folder := tmp_path / "导出 #1 50%").mkdir()
    return folder


@pytest.fixture
def watch(exports):
    def watch(**options):
        options = {"settle_s": 0.05, "wait_s": 0.1} | options
        return open_instrument(f"folder:{exports}?" + "&".join(f"{name}={value}" for name, value in options.items()))

    return watch


def levels(folder, sample_id):
    return [folder.scan(ignore).values[0, 0] for _ in range(folder.begin_sample(sample_id))]


def test_a_sample_gets_its_own_scans_once_and_the_files_stay_as_they_were(exports, watch):
    (exports / "day.csv").write_text(HEADER + rows("A", 1) + rows("A1", 7, 8, 9) + rows("A", 2, 3))
    (exports / "day (copy).csv").write_text(HEADER + rows("A", 3, 2, 1))
    (exports / "~$day.csv").write_text(HEADER + rows("A", 4, 5, 6))
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in exports.iterdir()}
    folder = watch()
    assert sorted(levels(folder, "A")) == [1, 2, 3]
    assert folder.identify().source == Source.INSTRUMENT
    with pytest.raises(InstrumentError, match=r"No new scan named A .*other names there: A1"):
        folder.begin_sample("A")
    assert levels(folder, "A1") == [7, 8, 9]
    assert {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in exports.iterdir()} == before


def test_two_scans_are_no_sample_and_still_count_when_the_file_has_grown(exports, watch):
    (file := exports / "day.csv").write_text(HEADER + rows("A", 1, 2))
    folder = watch()
    with pytest.raises(InstrumentError, match="already there are kept"):
        levels(folder, "A")
    file.write_text(HEADER + rows("A", 1, 2, 3))
    assert levels(folder, "A") == [1, 2, 3]


def test_the_records_alone_say_what_is_taken(exports, watch, capsys):
    (exports / "day.csv").write_text(HEADER + rows("A", 1, 2, 3, 4, 5, 6))
    answered = []

    def restarted():
        folder = watch()
        folder.use_records(lambda sample_id: answered)
        return [folder.scan(ignore) for _ in range(folder.begin_sample("A"))]

    restarted()  # and killed before the answer was stored
    assert "6 scans of A are waiting" in capsys.readouterr().err
    answered += restarted()
    answered += restarted()
    assert [scan.values[0, 0] for scan in answered] == [1, 2, 3, 4, 5, 6]
    with pytest.raises(InstrumentError, match="No new scan"):
        restarted()


@pytest.mark.parametrize("missing", [2, 8, 30])
def test_a_file_that_stalls_while_it_is_written_is_not_taken_short(exports, watch, missing):
    text, file = HEADER + rows("A", 1), exports / "A.csv"
    file.write_text(text[:-missing])
    folder = watch(scans=1, settle_s=0.1, wait_s=10)
    threading.Timer(0.3, file.write_text, [text]).start()
    folder.begin_sample("A")
    assert folder.scan(ignore).values.tolist() == [[1, 0.25, 0.125]]


def test_a_foss_file_that_grows_in_pieces_and_its_text_export_give_each_scan_once(exports, watch):
    scans = np.random.default_rng(0).uniform(0.2, 1, (3, 40)).astype(np.float32)
    (file := exports / "DAY.NIR").write_bytes(isi(scans[:2], [b"A"] * 2))
    folder = watch(wait_s=10)
    folder.begin_sample("A")
    taken = [folder.scan(ignore), folder.scan(ignore)]
    lines = [["sample_id", *range(400, 480, 2)], *(["A", *(f"{value:.5f}" for value in scan)] for scan in scans[:2])]
    (exports / "day.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    grown = isi(scans, [b"A"] * 3)
    file.write_bytes(grown[:-300])
    threading.Timer(0.3, file.write_bytes, [grown]).start()
    assert np.array_equal([scan.values[0] for scan in [*taken, folder.scan(ignore)]], scans)


def test_a_file_with_no_last_line_end_is_taken_in_the_end(exports, watch):
    (exports / "day.csv").write_text((HEADER + rows("A", 1, 2, 3)).rstrip())
    assert levels(watch(wait_s=10), "A") == [1, 2, 3]


def test_an_unreadable_file_stops_only_its_own_sample(exports, watch):
    (exports / "B.nir").write_bytes(bytes(range(256)) * 3)
    (exports / "day.csv").write_text(HEADER + rows("A", 1, 2, 3))
    folder = watch(wait_s=10)
    assert levels(folder, "A") == [1, 2, 3]
    with pytest.raises(InstrumentError, match=r"B\.nir"):
        folder.begin_sample("B")


def test_numbered_names_count_only_when_asked_for(exports, watch):
    (exports / "day.csv").write_text(HEADER + rows("A-7_1", 1) + rows("A-7-2", 2) + rows("A-7 (3)", 3))
    with pytest.raises(InstrumentError, match="No new scan"):
        watch().begin_sample("A-7")
    assert levels(watch(names="numbered"), "A-7") == [1, 2, 3]


def test_last_years_sample_of_the_same_name_is_passed_over(exports, watch, monkeypatch):
    (exports / "old.csv").write_text(HEADER + rows("A", 1, 2, 3))
    next_year = time.time() + 365 * 86400
    monkeypatch.setattr(time, "time", lambda: next_year)
    with pytest.raises(InstrumentError, match="older than max_age_h=72 are passed over: 1"):
        watch().begin_sample("A")


def test_simulated_and_real_scans_do_not_mix(exports, watch):
    (exports / "a.csv").write_text("simulated," + HEADER + "true," + rows("A", 1))
    os.utime(exports / "a.csv", (0, 0))
    (exports / "b.csv").write_text(HEADER + rows("A", 2, 3))
    with pytest.raises(InstrumentError, match="being simulated"):
        levels(watch(), "A")


def test_a_share_may_go_and_come_back(exports, watch):
    (exports / "day.csv").write_text(HEADER + rows("A", 1, 2, 3))
    folder, away = watch(), exports.rename(exports.with_name("away"))
    with pytest.raises(InstrumentError, match="share is connected"):
        folder.begin_sample("A")
    away.rename(exports)
    assert levels(folder, "A") == [1, 2, 3]


def test_waiting_can_be_aborted(watch):
    folder = watch(wait_s=600)
    threading.Timer(0.2, folder.abort).start()
    with pytest.raises(AbortedError):
        folder.begin_sample("A")


def test_the_readers_options_go_in_the_url_and_warnings_to_the_caller(exports, watch):
    (exports / "day.csv").write_text(HEADER.replace("sample_id", "Lot") + rows("A", 1, 2, 3, 4))
    folder, warnings = watch(id_column="Lot"), []
    with warnings_to(warnings.append):
        assert levels(folder, "A") == [1, 2, 3]
    assert "4 scans of A are waiting" in warnings[0]
