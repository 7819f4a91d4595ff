"""Try skipped tests again in a pull request of our own, on the project's CI."""
