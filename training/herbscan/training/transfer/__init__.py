"""New versions of a finished method: for a second instrument, or with slope and bias. See docs/methods.md."""
