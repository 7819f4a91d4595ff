"""The answer of `why`, in each format."""
