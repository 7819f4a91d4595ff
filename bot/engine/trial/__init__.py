"""Trials: which debt to lift, the edits that lift it, and what the results then prove."""
