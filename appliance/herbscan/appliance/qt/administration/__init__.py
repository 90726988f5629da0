"""The pages for the LIMS, the audit trail, backups and accounts."""
