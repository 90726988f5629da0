"""Instrument makers' formats. Each module turns a file's `Content` into `Scan`s; `formats.READERS` picks the module."""
