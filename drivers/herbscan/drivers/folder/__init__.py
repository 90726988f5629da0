"""Scans that another maker's software exports into a folder."""
