"""The commands. What is heavy is imported when a command runs, so that `--help` stays fast."""
