"""The bench: workflow, records, reports, the window and the `herbscan` command."""
