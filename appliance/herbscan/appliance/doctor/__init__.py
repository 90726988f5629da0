"""Finding out why herbscan does not work on a computer, and telling support. It changes nothing."""
