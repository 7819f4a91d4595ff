"""Skips in Python: pytest, unittest, and the helpers that projects build on them."""
