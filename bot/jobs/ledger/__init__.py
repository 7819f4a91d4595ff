"""Keep a repository's ledger issue up to date."""
