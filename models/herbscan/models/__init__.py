"""Spectra, preprocessing, the method file and prediction."""
