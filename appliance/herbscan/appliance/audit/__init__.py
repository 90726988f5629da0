"""The audit trail read back: listed, printed, and verified against the records."""
