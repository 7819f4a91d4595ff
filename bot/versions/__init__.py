"""What a project declares: its own version, and the minimums of what it needs."""
