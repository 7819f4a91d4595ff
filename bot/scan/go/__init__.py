"""Go's `testing` package, and the suites that are built on it."""
