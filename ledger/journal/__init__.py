"""The journal: what the ledger must not forget, kept where its backups are not."""
