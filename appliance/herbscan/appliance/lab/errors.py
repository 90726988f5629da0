"""What a lab refuses."""

from herbscan.models.errors import HerbscanError


class LabError(HerbscanError):
    """The lab cannot be read or written."""


class AccessError(HerbscanError):
    """This person may not do that, or has not shown who they are."""
