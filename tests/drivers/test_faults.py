"""Every fault, through the real transport: it ends in the right spectrum or in a message with the cure."""

import os
import sys
import threading
import time
from datetime import date, timedelta

import pytest

from herbscan.drivers.emulation.faults import Fault
from herbscan.drivers.nano.driver import Nano
from herbscan.drivers.reference import TileHistory
from herbscan.drivers.registry import open_instrument
from herbscan.drivers.simulator.standards import grey
from herbscan.drivers.spectrometer import AbortedError, InstrumentError
from herbscan.models.common.errors import HerbscanError
from herbscan.models.spectra import Source
from tests.benchmarks.soak import PAIR, soak
from tests.drivers.rigs import EMULATORS, connected, ignore, is_scan_of, ramp, take_reference

PASSING = [Fault.SILENCE, Fault.HALF_REPLY, Fault.BAD_CHECKSUM, Fault.NOISE, Fault.STALE_FRAME, Fault.LEFTOVERS]
only_asd, only_nano = (pytest.mark.parametrize("emulator", [kind], indirect=True) for kind in ("asd", "nano"))


@pytest.fixture(params=EMULATORS)
def emulator(request):
    with EMULATORS[request.param]() as serving:
        yield serving


@pytest.fixture
def instrument(emulator):
    with connected(emulator) as opened:
        yield opened


def scans_truly(emulator, instrument, level=0.5):
    emulator.scene.in_front = target = ramp(level)
    return is_scan_of(target, instrument.scan(ignore))


def test_a_passing_fault_costs_a_retry_and_nothing_else(emulator, instrument):
    take_reference(instrument)
    for number, fault in enumerate([*PASSING, Fault.TRIGGER]):
        emulator.faults.strike(fault)
        assert scans_truly(emulator, instrument, 0.3 + number / 20), fault
        assert scans_truly(emulator, instrument, 0.9), fault


@pytest.mark.parametrize("fault", [Fault.STALE_FRAME, Fault.NOISE])
def test_a_fault_at_any_point_of_a_reference_does_not_spoil_it(emulator, instrument, fault):
    take_reference(instrument)
    for scans_before in range(6):
        assert scans_truly(emulator, instrument)
        emulator.faults.strike(fault, after=scans_before)
        take_reference(instrument)
        assert scans_truly(emulator, instrument, 0.7)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (Fault.SILENCE, "3 tries: no reply.*cable"),
        (Fault.BAD_CHECKSUM, "3 tries.*(checksum|header|stopped after).*cable"),
        (Fault.STALE_FRAME, "3 tries: it repeated"),
        (Fault.UNPLUG, "was lost.*cable"),
        (Fault.SATURATION, "saturated.*stray light"),
        (Fault.DEAD_LAMP, "lamp has gone out"),
    ],
)
def test_a_lasting_fault_in_mid_triplicate_is_named_and_its_cure_needs_no_restart(emulator, instrument, fault, words):
    take_reference(instrument)
    assert scans_truly(emulator, instrument)
    emulator.faults.hold(fault)
    with pytest.raises(InstrumentError, match=words):
        instrument.scan(ignore)
    emulator.faults.held -= {fault}
    take_reference(instrument)
    assert scans_truly(emulator, instrument, 0.8)


def test_a_bad_reference_is_refused_and_withdraws_the_earlier_one(emulator, instrument):
    cures = {
        Fault.SATURATION: "saturated",
        Fault.DEAD_LAMP: "off or dead.*replace it",
        Fault.DIM_LAMP: "of its usual light",
        Fault.COLD_LAMP: "changed by.*warm up",
        Fault.DIRTY_TILE: "darker.*Clean the tile",
    }
    for fault, words in cures.items():
        take_reference(instrument)
        emulator.faults.hold(fault)
        with pytest.raises(InstrumentError, match=words):
            take_reference(instrument)
        emulator.faults.held -= {fault}
        with pytest.raises(InstrumentError, match="no white reference"):
            instrument.scan(ignore)


def test_a_tile_is_remembered_across_runs_until_the_setup_is_named_anew(emulator):
    with connected(emulator) as first:
        take_reference(first)
    emulator.scene.tile = grey(0.7)  # dark enough to change the exposure, which must not hide it
    with connected(emulator) as second, pytest.raises(InstrumentError, match=r"30% darker.*record a service"):
        take_reference(second)
    with connected(emulator, "&setup=new tile") as third:
        assert take_reference(third).values.max() > 0


def test_slow_soiling_adds_up_but_a_lamp_may_age():
    for day in range(61):
        TileHistory("unit").add(100 - day / 10, date(2024, 1, 1) + timedelta(day))
    assert TileHistory("unit").usual_level() == 97
    assert TileHistory("another unit").usual_level() is None


def test_leftovers_of_a_killed_run_are_passed_over(emulator):
    emulator.faults.hold(Fault.LEFTOVERS)
    with connected(emulator) as instrument:
        take_reference(instrument)
        assert scans_truly(emulator, instrument)


@pytest.mark.parametrize("acknowledges_first", [False, True])
def test_an_abort_from_another_thread_keeps_the_reference(emulator, instrument, acknowledges_first):
    emulator.acknowledges_abort_first = acknowledges_first
    take_reference(instrument)
    emulator.pace = 600 if emulator.url.startswith("asd") else 0.2  # a Nano cannot be stopped, only waited for
    with pytest.raises(AbortedError):
        instrument.scan(lambda share, spectrum: threading.Thread(target=instrument.abort).start())
    emulator.pace = 0.1
    time.sleep(0.2)
    assert scans_truly(emulator, instrument)


@only_nano
def test_a_scan_that_was_aborted_cannot_return_as_the_next_one(emulator, instrument):
    take_reference(instrument)
    emulator.pace, emulator.scene.in_front = 0.1, ramp(0.2)
    with pytest.raises(AbortedError):
        instrument.scan(lambda share, spectrum: instrument.abort())
    emulator.faults.strike(Fault.STALE_FRAME)
    assert scans_truly(emulator, instrument)


def test_a_port_in_use_is_named_and_its_user_is_not_disturbed(emulator, instrument):
    with pytest.raises(InstrumentError, match="other program"):
        open_instrument(emulator.url)
    take_reference(instrument)
    assert scans_truly(emulator, instrument)


@pytest.mark.parametrize("kind", EMULATORS)
def test_a_port_can_be_made_busy(kind):
    emulator = EMULATORS[kind]()
    emulator.faults.hold(Fault.BUSY)
    with emulator, pytest.raises(InstrumentError, match="other program"):
        open_instrument(emulator.url)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_port_that_is_not_permitted_names_the_group():
    emulator = EMULATORS["nano"]()
    emulator.faults.hold(Fault.NOT_PERMITTED)
    user = os.geteuid()
    with emulator:
        os.seteuid(user or 65534)  # root is permitted everything
        try:
            with pytest.raises(InstrumentError, match=r"not permitted.*dialout"):
                Nano(emulator.url.removeprefix("nano:"))
        finally:
            os.seteuid(user)


def test_an_instrument_that_is_off_is_named(emulator):
    emulator.__exit__()
    with pytest.raises(InstrumentError, match=r"Cannot connect.*is on|no serial port.*Plug"):
        open_instrument(emulator.url)


def test_only_the_emulators_serial_is_simulated_and_units_cannot_be_swapped_unseen(emulator):
    with connected(emulator) as instrument:
        identity = instrument.identify()
        assert (identity.source, identity.gates_apply, identity.needs_person) == (Source.SIMULATOR, False, False)
        instrument.close()
        emulator.serial = "18001"
        getattr(emulator, "settings", {})["SerialNumber"] = 18001
        with pytest.raises(InstrumentError, match="Unit 18001 now answers"):
            instrument.dark()
    with connected(emulator) as instrument:
        take_reference(instrument)
        identity = instrument.identify()
        assert (instrument.scan(ignore).source, identity.gates_apply, identity.needs_person) == (
            Source.INSTRUMENT,
            True,
            True,
        )


@only_asd
@pytest.mark.parametrize(
    ("fault", "words"), [(Fault.LOOSE_CAP, "holds 2.0%.*cap the fibre"), (Fault.COOLER_ALARM, "temperature")]
)
def test_an_asd_with_broken_hardware_takes_no_reference(emulator, instrument, fault, words):
    emulator.faults.hold(fault)
    with pytest.raises(InstrumentError, match=words):
        take_reference(instrument)


@pytest.mark.parametrize(("emulator", "writes_sections"), [("nano", False), ("nano-usb", True)], indirect=["emulator"])
def test_a_hadamard_scan_is_read_but_not_against_a_column_reference(emulator, writes_sections):
    emulator.writes_sections = writes_sections
    with connected(emulator) as instrument:
        take_reference(instrument)
        emulator.faults.hold(Fault.HADAMARD)
        emulator.scene.in_front = ramp(0.1)
        with pytest.raises(InstrumentError, match="configuration has changed"):
            instrument.scan(ignore)
        take_reference(instrument)
        assert scans_truly(emulator, instrument)
    with connected(emulator, "&configuration=0&repeats=68") as instrument:
        take_reference(instrument)
        assert scans_truly(emulator, instrument)


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("asd:", "no address"),
        ("asd://127.0.0.1:port", "no address"),
        ("asd://127.0.0.1:99999", "no address"),
        ("asd://?averages=0", "averages is '0'"),
        ("nano:", "names no serial port"),
        ("nano:loop://", "names no serial port"),
        ("nano:?baud=1", "no option 'baud'"),
        ("nano-usb:", "names no unit"),
        ("folder:", "names no folder"),
    ],
)
def test_a_wrong_url_is_refused_before_anything_is_opened(url, words):
    with pytest.raises(HerbscanError, match=words):
        open_instrument(url)


@pytest.mark.parametrize("kind", EMULATORS)
def test_a_short_soak_ends_with_no_wrong_or_lost_scan(kind):
    tally = soak(kind, triplicates=60)
    assert (tally.right, tally.wrong, tally.lost) == (180, 0, 0)
    assert tally.faults >= 9


def test_a_short_soak_of_a_pair_with_faults_in_one_ends_with_no_wrong_or_lost_scan():
    tally = soak(PAIR, triplicates=30)
    assert (tally.right, tally.wrong, tally.lost) == (180, 0, 0)
    assert tally.faults >= 4
