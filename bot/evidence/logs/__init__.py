"""Logs and reports. Each test runner's text output has a reader.

`read` takes a stripped line and says whether it was this runner's. `STARTS` is a pattern that matches
at the start of every line that the reader needs. What may follow a name at the start of a line is
`AFTER_A_NAME`, so that the name is scanned once for all readers.
"""
