"""The durable queue on DBOS, with its leases and its store. It knows no feature."""
