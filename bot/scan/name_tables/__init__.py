"""Tables of test names in Python code, which a project's own runner may turn into skips."""
