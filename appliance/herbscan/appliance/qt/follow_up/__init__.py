"""QA's page for what comes after a result: HPLC, drift and failed checks."""
