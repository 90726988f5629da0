"""QA's page for what comes after a result: HPLC, drift, failed checks, suppliers and the LIMS."""
