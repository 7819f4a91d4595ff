"""What a person's description or comment shows of testing."""
