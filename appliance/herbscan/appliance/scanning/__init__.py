"""A sample's way from the worklist, through the instrument, to its record. No Qt."""
