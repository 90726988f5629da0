"""Copying a lab into one file, and filling an empty lab from it."""
