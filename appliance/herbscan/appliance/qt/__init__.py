"""The bench window. Nothing outside this package imports Qt."""
