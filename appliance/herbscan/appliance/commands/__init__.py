"""One module for each `herbscan` command. They import what is heavy only when they run."""
