"""QA's pages: review, search, reports and methods."""
