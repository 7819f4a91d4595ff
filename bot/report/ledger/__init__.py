"""The ledger, written out: one module for each format."""
