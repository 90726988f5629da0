"""The validation record: figures, the search for what fools people, and the printed report."""
