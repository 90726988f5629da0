"""Checking the disks, the serial ports, USB and the trainer.

No port is opened, since opening one can reset what is plugged into it.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from herbscan.appliance.calibrate.trainer import find_trainer
from herbscan.appliance.doctor.checks import DoctorCheck, Health
from herbscan.appliance.lab.engines import FILE_NAME, MIN_FREE_MB
from herbscan.appliance.lab.location import data_folder, locate
from herbscan.drivers.ports import serial_ports
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.logs import log_folder
from herbscan.models.common.private_files import exposed_bits
from herbscan.models.language import _, listed

AMPLE_MB = 1000
UDEV_FOLDERS = [Path(root, "udev/rules.d") for root in ("/etc", "/usr/lib", "/lib")]


def disk(lab: str | Path | None) -> DoctorCheck:
    """Check that the lab's folder is writable and has room, and so do those for logs and temporary files.

    For a lab on a server, it checks the disk of this bench's own files.
    """
    try:
        where = locate(lab)
    except HerbscanError:  # the check of the lab reports it
        where = data_folder()
    folder = where if isinstance(where, Path) else data_folder()
    if not _is_writable(folder) or not _is_writable(folder / FILE_NAME):
        message = _("You may not write to the lab's folder. Run herbscan as its owner, or give --lab another folder.")
        return DoctorCheck(Health.FAILED, message, _in_brackets(folder))
    free_mb = _free_mb(folder)
    if free_mb < AMPLE_MB:
        message = _(
            "The lab's disk has {free_mb} MB free, and scanning stops below {least_mb} MB. Free some space.",
            free_mb=free_mb,
            least_mb=MIN_FREE_MB,
        )
        return DoctorCheck(Health.FAILED if free_mb < MIN_FREE_MB else Health.WARNING, message, _in_brackets(folder))
    if sys.platform != "win32" and (folder / FILE_NAME).exists() and exposed_bits(folder / FILE_NAME):
        message = _(
            "Other users of this computer can read the lab. Keep it on a disk that has permissions, as its owner."
        )
        return DoctorCheck(Health.WARNING, message, _in_brackets(folder))
    if not _is_writable(log_folder()) or not _free_mb(log_folder()):
        message = _("No log is kept, since its folder is full or not yours to write to. Put that right.")
        return DoctorCheck(Health.WARNING, message, _in_brackets(log_folder()))
    if _free_mb(scratch := Path(tempfile.gettempdir())) < MIN_FREE_MB:
        return DoctorCheck(Health.WARNING, _("The temporary folder is full. Free some space."), _in_brackets(scratch))
    return DoctorCheck(
        Health.OK, _("The lab's folder is writable, with {free_gb:.0f} GB free.", free_gb=free_mb / 1000)
    )


def ports(instrument_urls: Sequence[str]) -> DoctorCheck:
    """Check that the serial ports can be opened. Only the ports of the lab's own instruments can stop work."""
    lab_ports, present = _addresses(instrument_urls, "nano"), [port.device for port in serial_ports()]
    for port in lab_ports:
        if not (port.upper() in present if sys.platform == "win32" else Path(port).exists()):
            message = _("The serial port of the lab's instrument is not there. Plug it in, or choose another port.")
            return DoctorCheck(Health.FAILED, message, _in_brackets(port))
    # Windows has no permissions on its ports.
    denied = (
        [] if sys.platform == "win32" else [port for port in dict.fromkeys([*lab_ports, *present]) if _is_denied(port)]
    )
    if denied:
        message = _(
            "You may not open every serial port. On Debian, run `sudo adduser $USER dialout`, then log in again."
        )
        return DoctorCheck(
            Health.FAILED if set(lab_ports) & set(denied) else Health.WARNING, message, _in_brackets(listed(denied))
        )
    if usable := present or lab_ports:
        return DoctorCheck(Health.OK, _("You may open the serial ports."), _in_brackets(listed(usable)))
    return DoctorCheck(Health.OK, _("No serial port was found, and the lab's instrument needs none."))


def usb(instrument_urls: Sequence[str]) -> DoctorCheck:
    """Check that the USB library loads, and that the units which are plugged in may be opened."""
    lab_units = _addresses(instrument_urls, "nano-usb")
    at_worst = Health.FAILED if lab_units else Health.WARNING
    try:
        from herbscan.drivers.hid_link import ONLY_UNIT, hid_devices  # here, so that only this check fails with it
        from herbscan.drivers.nano.usb import USB_ID
    except ImportError as error:
        message = _("The library for USB instruments (hidapi) does not load. Install herbscan again.")
        return DoctorCheck(at_worst, message, _in_brackets(error))
    present = list(hid_devices(USB_ID))
    for unit in lab_units:
        if unit not in present and not (unit == ONLY_UNIT and len(present) == 1):
            message = _("The lab's instrument is not on USB, or is one of several. Plug it in, or choose it again.")
            return DoctorCheck(Health.FAILED, message, _in_brackets(unit))
    if denied := [path for path in present if sys.platform == "linux" and _is_denied(path)]:
        if any(rule for folder in UDEV_FOLDERS for rule in folder.glob("*herbscan*.rules")):
            message = _(
                "You may not open the USB instrument. Plug it in again. Away from the computer's own screen, run "
                "`sudo adduser $USER dialout`, then log in again."
            )
        else:
            message = _(
                "You may not open the USB instrument, and herbscan's udev rule is missing. Install the rule, then "
                "plug the instrument in again."
            )
        return DoctorCheck(at_worst, message, _in_brackets(listed(denied)))
    if present:
        return DoctorCheck(Health.OK, _("You may open the USB instruments."), _in_brackets(listed(present)))
    return DoctorCheck(Health.OK, _("The USB library loads. No instrument is on USB, and the lab needs none."))


def trainer() -> DoctorCheck:
    try:
        program = find_trainer()
    except HerbscanError as error:
        return DoctorCheck(Health.WARNING, str(error))
    return DoctorCheck(Health.OK, _("herbscan-train is installed."), _in_brackets(program))


def _addresses(urls: Sequence[str], scheme: str) -> list[str]:
    """List the devices that the URLs of one scheme name. An emulator's socket is none."""
    addresses = (
        address for url in urls for kind, __, address in [url.strip().partition(":")] if kind.lower() == scheme
    )
    return [address.partition("?")[0] for address in addresses if address and "://" not in address]


def _in_brackets(what: object) -> str:
    return f"({what})"


def _is_denied(port: str) -> bool:
    return bool(port) and not os.access(port, os.R_OK | os.W_OK)


def _is_writable(path: Path) -> bool:
    """Return whether a path can be written to or, if it does not exist, created."""
    nearest = _nearest_existing(path)
    return os.access(nearest, os.W_OK) and (nearest == path or nearest.is_dir())


def _free_mb(path: Path) -> int:
    return shutil.disk_usage(_nearest_existing(path)).free // 10**6


def _nearest_existing(path: Path) -> Path:
    # Unlike `Path.exists`, this does not raise inside a folder that may not be read.
    return next((candidate for candidate in (path, *path.parents) if os.access(candidate, os.F_OK)), path)
