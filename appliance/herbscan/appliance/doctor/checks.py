"""The outcome of one of the doctor's checks."""

from enum import StrEnum
from typing import NamedTuple

from herbscan.models.language import _


class Topic(StrEnum):
    """What a check looks at."""

    DISPLAY = "display"
    FONTS = "fonts"
    LAB = "lab"
    BACKUP = "backup"
    METHOD = "method"
    DISK = "disk"
    PORTS = "ports"
    USB = "usb"
    TRAINER = "trainer"

    @property
    def label(self) -> str:
        return {
            Topic.DISPLAY: _("Display"),
            Topic.FONTS: _("Fonts"),
            Topic.LAB: _("Lab"),
            Topic.BACKUP: _("Backup"),
            Topic.METHOD: _("Method"),
            Topic.DISK: _("Disk"),
            Topic.PORTS: _("Serial ports"),
            Topic.USB: "USB",
            Topic.TRAINER: _("Trainer"),
        }[self]


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"  # work cannot go on

    @property
    def label(self) -> str:
        return {Health.OK: _("ok"), Health.WARNING: _("warning"), Health.FAILED: _("FAILED")}[self]


class DoctorCheck(NamedTuple):
    """The outcome of one check.

    Only `detail` may quote a path, an error or anything else that a user typed. The support bundle leaves it out.
    """

    health: Health
    text: str
    detail: str = ""
