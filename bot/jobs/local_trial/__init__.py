"""A trial in the user's own checkout: the one place where tests run."""
