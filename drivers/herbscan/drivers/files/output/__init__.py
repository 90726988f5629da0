"""What is written or shown: result rows, spectra, and the listing of `herbscan read`."""
