"""The operator's pages: scanning samples, and answering for files."""
