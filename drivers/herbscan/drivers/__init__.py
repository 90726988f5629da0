"""Where spectra come from: instruments, the simulator and files."""
