"""The one kind of error that users see."""


class HerbscanError(Exception):
    """Work could not be done. The message names the cause, with its values, and then the cure."""
