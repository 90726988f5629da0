"""A method's answers for spectra in files. Nothing here enters the lab."""
