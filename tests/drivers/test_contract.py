"""What every driver promises, the one in the manual included."""

import re
import sys
import tomllib
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest

from herbscan.drivers.emulation.faults import Fault
from herbscan.drivers.registry import open_instrument
from herbscan.drivers.simulator.table import write_table
from herbscan.drivers.spectrometer import AbortedError, InstrumentError
from herbscan.models.spectra import Signal, Source
from tests.drivers.rigs import EMULATORS, connected, hasty_url, ignore, peer, take_dark, take_reference

MANUAL = Path(__file__).parents[2] / "docs" / "extending.md"
SAMPLE = "SIM0-00001"


def install_the_manuals_driver(folder, monkeypatch):
    section = MANUAL.read_text(encoding="utf-8").split("\n## ")[1]
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL))
    ((group, points),) = tomllib.loads(blocks["toml"])["project"]["entry-points"].items()
    (folder / "acme_driver.py").write_text(blocks["python"])
    (metadata := folder / "acme-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: acme\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(f"[{group}]\nacme = {points['acme']}\n")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setitem(sys.modules, "acme_driver", None)  # so that it is forgotten after the test
    del sys.modules["acme_driver"]


def acme():
    levels, rng = iter([41_000] * 2), np.random.default_rng(0)

    def answer(request):
        if request == b"ID\n":
            return b"A-17\n"
        level = 1_000 if request == b"DARK\n" else next(levels, 21_000)
        return ",".join(map(str, level + rng.integers(0, 3, 256))).encode() + b"\r\n"

    return answer


def pair_after_a_fault(stack):
    """An ASD and a Nano that are open together, after the Nano's lamp has failed once."""
    emulators = [stack.enter_context(EMULATORS[kind]()) for kind in ("asd", "nano-usb")]
    sound, struck = (stack.enter_context(connected(emulator)) for emulator in emulators)
    emulators[1].faults.strike(Fault.DEAD_LAMP)
    with pytest.raises(InstrumentError):
        take_reference(struck)
    return {"pair-sound": sound, "pair-struck": struck}


@pytest.fixture(
    params=["sim", "sim-vis", "sim-nir", "pair-sound", "pair-struck", "replay", *EMULATORS, "folder", "acme"]
)
def instrument(request, tmp_path, monkeypatch):
    kind = request.param
    with ExitStack() as stack:
        if kind.startswith("pair-"):
            yield pair_after_a_fault(stack)[kind]
            return
        if kind.startswith("sim-"):
            url = f"sim:?range={kind[-3:]}"
        elif kind in EMULATORS:
            url = hasty_url(stack.enter_context(EMULATORS[kind]()))
        elif kind == "acme":
            install_the_manuals_driver(tmp_path, monkeypatch)
            url = f"acme:socket://{stack.enter_context(peer(acme()))}"
        else:
            write_table(tmp_path / "t.csv", samples=2)
            url = {"sim": "sim:", "replay": f"replay:{tmp_path}/t.csv", "folder": f"folder:{tmp_path}?settle_s=0.01"}[
                kind
            ]
        yield stack.enter_context(closing(open_instrument(url)))


def test_a_sample_gives_three_different_scans_that_agree_with_the_identity(instrument):
    identity = instrument.identify()
    assert identity.model
    assert identity.serial
    with pytest.raises(InstrumentError):
        instrument.scan(ignore)  # there is no reference, or no sample
    if identity.takes_reference:
        dark, white = take_dark(instrument), instrument.white_reference()
        assert dark.signal == white.signal == Signal.COUNTS
        assert white.values.mean() > dark.values.mean()
    else:
        with pytest.raises(InstrumentError, match="no dark or white"):
            instrument.dark()
    assert instrument.begin_sample(SAMPLE) == 3
    identity, scans = instrument.identify(), []
    for _ in range(3):
        shares = []
        scans.append(scan := instrument.scan(lambda share, spectrum, shares=shares: shares.append(share)))
        assert shares == sorted(shares)
        assert 0 <= shares[0] <= shares[-1] == 1
        assert np.array_equal(scan.axis, identity.axis)
        assert (len(scan), scan.unit, scan.source) == (1, identity.unit, identity.source)
        assert 0.05 < scan.values.min() < scan.values.max() < 2
    assert len({scan.values.tobytes() for scan in scans}) == 3
    assert (identity.source == Source.SIMULATOR) == (identity.model != "Acme 256")
    instrument.close()  # and again by the fixture


def test_an_abort_ends_one_call_and_an_idle_one_none(instrument):
    instrument.abort()
    if instrument.identify().takes_reference:
        take_reference(instrument)
    instrument.begin_sample(SAMPLE)
    with pytest.raises(AbortedError):
        instrument.scan(lambda share, spectrum: instrument.abort())
    instrument.abort()
    assert [len(instrument.scan(ignore)) for _ in range(3)] == [1, 1, 1]


@pytest.mark.parametrize("instrument", ["acme"], indirect=True)
def test_the_manuals_driver_gives_absorbance(instrument):
    take_reference(instrument)
    assert instrument.identify().serial == "A-17"
    assert instrument.scan(ignore).values == pytest.approx(np.log10(2), abs=1e-4)
