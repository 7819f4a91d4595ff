"""What a trial reports."""
