"""A review or the ledger, written out for people and programs."""
