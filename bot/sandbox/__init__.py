"""The processes that parse untrusted files, with a deadline and a memory cap."""
