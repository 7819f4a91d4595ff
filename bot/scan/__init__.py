"""PythonSource text to sites: one scanner for each way of switching tests off."""
