"""Each of the doctor's checks, well and ill."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from herbscan.appliance.backup.backups import Backups
from herbscan.appliance.doctor import computer
from herbscan.appliance.doctor.checks import DoctorCheck, Health
from herbscan.appliance.doctor.display import DisplayChecks
from herbscan.appliance.doctor.examination import Examination
from herbscan.appliance.lab.database import Database
from herbscan.appliance.programs import installed_program
from herbscan.drivers.ports import SerialPort
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.logs import log_folder
from herbscan.models.method_file import load_method
from tests.appliance.approved import approve_method
from tests.appliance.staff import add_staff, tamper
from tests.support import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="breaks things as they break on Linux")
NOBODY = 65534


@pytest.fixture
def examine(monkeypatch):
    """Without the screen's checks, which start processes."""
    for check in "display", "fonts":
        monkeypatch.setattr(DisplayChecks, check, lambda _self: DoctorCheck(Health.OK, ""))
    return lambda location: {
        topic: f"{found.health}: {found.text} {found.detail}" for topic, found in Examination(str(location)).run()
    }


@pytest.fixture
def no_display(monkeypatch):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM":
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def unprivileged():
    """Root may do anything. Permissions are asked for as the real user, and all else is done as the effective one."""
    if is_root := os.getuid() == 0:
        os.setresuid(NOBODY, 0, 0)
    yield
    if is_root:
        os.setresuid(0, 0, 0)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*")}


def choose(lab, method_file):
    lab.store_method(method_file)
    lab.save_settings(replace(lab.settings(), method=method_file.sha256))


def test_a_new_terminal_only_machine_has_warnings_and_gets_no_lab(no_display, tmp_path):
    rows = json.loads(run("herbscan", "doctor", "--json", "--lab", tmp_path / "new").stdout)
    states = {row["check"]: row["state"] for row in rows}
    assert [states[name] for name in ("display", "lab", "method", "trainer")] == ["warning"] * 3 + ["ok"]
    assert not (tmp_path / "new").exists()


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_a_real_display_passes(no_display):
    printed = subprocess.check_output(["xvfb-run", "-a", installed_program("herbscan"), "doctor"], text=True)
    assert "Display       ok       The window can open (xcb" in printed


def test_a_platform_plugin_that_does_not_load_fails_and_the_rest_is_still_checked(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "missing")
    lines = run("herbscan", "doctor", expect=1).stdout.splitlines()
    assert "FAILED" in lines[0]
    assert '"missing"' in lines[0]
    assert lines[-1].startswith("Trainer")


@pytest.mark.parametrize(
    ("family", "health", "told"), [(None, "failed", "Latin"), ("DejaVu Sans", "warning", "Chinese")]
)
def test_missing_fonts_are_found(tmp_path, monkeypatch, family, health, told):
    (fonts := tmp_path / "fonts").mkdir()
    if family:
        shutil.copy(subprocess.check_output(["fc-match", "-f", "%{file}", f"{family}:lang=en"], text=True), fonts)
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{fonts}</dir><cachedir>{tmp_path}</cachedir></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    found = json.loads(run("herbscan", "doctor", "--json", expect=int(health == "failed")).stdout)[1]
    assert found["state"] == health
    assert told in found["text"]
    assert "chinese" not in json.loads(run("herbscan", "doctor", "--qt-facts").stdout)["scripts"]


def test_a_library_that_does_not_load_is_a_finding(tmp_path, lab):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('DLL load failed')")
    broken = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = run("herbscan", "doctor", "--lab", lab.folder, "--bundle", tmp_path / "b.zip", env=broken, expect=1)
    assert "DLL load failed" in done.stdout
    assert (tmp_path / "b.zip").exists()


def test_a_sound_lab_passes_with_no_login_and_is_left_as_it_was(examine, lab, tea, measure, tmp_path):
    measure("good")
    choose(lab, load_method(tea))
    Backups(lab.database).back_up(tmp_path / "a.hsbackup")
    add_staff(lab)
    approve_method(lab, tea)
    before = contents(lab.folder)
    found = examine(lab.folder)
    assert [found[topic][:3] for topic in ("lab", "backup", "method")] == ["ok:"] * 3
    assert contents(lab.folder) == before


def test_an_older_lab_is_not_migrated(examine, tmp_path):
    with closing(Database(tmp_path / "old", revision="0002")):
        before = contents(tmp_path / "old")
    assert examine(tmp_path / "old")["lab"].startswith("warning: The lab has an older format")
    assert contents(tmp_path / "old") == before


@pytest.mark.parametrize(
    ("statement", "told"),
    [
        ("UPDATE results SET sample_id = 'other'", "does not agree with its audit trail"),
        ("UPDATE alembic_version SET version_num = '9999'", "Upgrade herbscan"),
    ],
)
def test_a_changed_or_newer_lab_fails(examine, lab, measure, statement, told):
    measure("good")
    tamper(lab, statement)
    assert examine(lab.folder)["lab"].startswith("failed")
    assert told in examine(lab.folder)["lab"]


def test_a_damaged_file_fails(examine, tmp_path):
    (tmp_path / "lab.sqlite").write_bytes(b"no database" * 100)
    assert "failed: The check met an error. Cannot read the lab" in examine(tmp_path)["lab"]


def test_a_lab_too_large_to_verify_is_still_checked_for_a_cut_trail(examine, lab, measure, monkeypatch):
    monkeypatch.setattr("herbscan.appliance.doctor.lab.VERIFY_S", -1)
    measure("good")
    assert "too large to verify" in examine(lab.folder)["lab"]
    tamper(lab, "DELETE FROM audit WHERE number > 2")
    assert examine(lab.folder)["lab"].startswith("failed")


def test_a_lab_on_a_server_is_examined(examine, postgres):
    url = postgres.new_database()
    assert examine(url)["lab"].startswith("warning: No lab")
    Database(url).close()
    assert examine(url)["lab"].startswith("ok")


def test_a_missing_or_failed_backup_is_a_warning(examine, lab, tmp_path, monkeypatch):
    assert examine(lab.folder)["backup"].startswith("warning: This lab has never been backed up.")
    Backups(lab.database).back_up(tmp_path / "a.hsbackup")
    monkeypatch.setattr(os, "fsync", lambda _file: os.close(-1))
    with pytest.raises(HerbscanError):
        Backups(lab.database).back_up(tmp_path / "b.hsbackup")
    assert "The last try failed." in examine(lab.folder)["backup"]


def test_a_method_that_is_a_demo_unapproved_or_damaged_is_told(examine, lab, tea):
    assert examine(lab.folder)["method"].startswith("warning: The demo method")
    choose(lab, load_method(tea))
    assert "results are drafts" in examine(lab.folder)["method"]
    add_staff(lab)
    assert examine(lab.folder)["method"].startswith("failed: The method")
    tamper(lab, "UPDATE methods SET content = x'00'")
    assert "missing or damaged" in examine(lab.folder)["method"]


@pytest.mark.parametrize(("free_mb", "health"), [(5, "failed"), (500, "warning"), (5000, "ok")])
def test_a_full_disk_is_told(tmp_path, monkeypatch, free_mb, health):
    usage = shutil.disk_usage(tmp_path)._replace(free=free_mb * 10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: usage)
    assert computer.disk(tmp_path).health == health


def test_a_read_only_lab_folder_fails(tmp_path, unprivileged):
    (folder := tmp_path / "lab").mkdir(mode=0o555)
    assert computer.disk(folder).health == "failed"


def test_an_unusable_log_folder_is_a_warning(tmp_path):
    log_folder().parent.parent.mkdir(parents=True)
    log_folder().parent.touch()
    assert computer.disk(tmp_path).text.startswith("No log is kept")


def test_a_port_that_is_missing_or_forbidden_is_told(tmp_path, monkeypatch, unprivileged):
    port = tmp_path / "ttyUSB0"
    monkeypatch.setattr(computer, "serial_ports", list)
    assert computer.ports(["sim:"]).health == "ok"
    assert "is not there" in computer.ports([f"nano:{port}"]).text
    port.touch(mode=0)
    monkeypatch.setattr(computer, "serial_ports", lambda: [SerialPort(str(port), "")])
    assert computer.ports(["sim:"]).health == "warning"
    found = computer.ports([f"nano:{port}?baud=9600"])
    assert found.health == "failed"
    assert "dialout" in found.text


def test_the_trainer_needs_its_libraries(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert computer.trainer().health == "warning"


def test_in_a_bundle_the_trainer_lies_beside_the_program(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "herbscan"))
    monkeypatch.setenv("PATH", "")
    assert computer.trainer().health == "warning"
    Path(tmp_path, "herbscan-train").touch(mode=0o755)
    assert computer.trainer().detail == f"({tmp_path / 'herbscan-train'})"


def test_a_usb_instrument_that_is_missing_or_forbidden_is_told(tmp_path, monkeypatch, unprivileged):
    units, urls = {}, ["sim:", "nano-usb:auto"]
    monkeypatch.setattr("herbscan.drivers.hid_link.hid_devices", lambda usb_id: units)
    monkeypatch.setattr(computer, "UDEV_FOLDERS", [tmp_path])
    assert (computer.usb(["sim:"]).health, computer.usb(urls).health) == ("ok", "failed")
    (device := tmp_path / "hidraw3").touch(mode=0)
    units[str(device)] = "NIRscan Nano"
    assert (computer.usb(["sim:"]).health, computer.usb(urls).health) == ("warning", "failed")
    assert "udev rule is missing" in computer.usb(urls).text
    (tmp_path / "60-herbscan.rules").touch()
    assert "dialout" in computer.usb(urls).text
    units[os.devnull] = units.pop(str(device))
    assert computer.usb(urls).health == "ok"
    monkeypatch.setitem(sys.modules, "herbscan.drivers.hid_link", None)
    assert "does not load" in computer.usb(urls).text
