"""What must hold of an instrument before it may give results, and the tests that show it."""
