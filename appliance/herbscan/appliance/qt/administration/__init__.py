"""The pages for the audit trail, backups and accounts."""
