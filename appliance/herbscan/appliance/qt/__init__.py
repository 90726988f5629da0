"""The window. Nothing outside this package imports Qt."""

import gc

# The imports that follow make many objects and no garbage, and collecting among them takes a sixth of the launch.
# `work.smoothness.favour_the_window` brings the threshold down again.
gc.set_threshold(1_000_000)
