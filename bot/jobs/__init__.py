"""The use cases that the queue runs."""
