"""The durable queue, and the use cases that it runs. Only `queue` imports DBOS."""
