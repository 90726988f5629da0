"""The Calibrate page and its five steps."""
