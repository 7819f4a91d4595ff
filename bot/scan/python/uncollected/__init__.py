"""Tests that are written and never collected. `sorter` runs the searches."""
