"""Reading source text, with no notion of a test or a skip."""
