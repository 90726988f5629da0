"""The validation record as a PDF."""
