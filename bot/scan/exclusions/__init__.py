"""Tests that are switched off outside their source: in commands, CI files, lists and BUILD files."""
