"""A review, written out: the comments and the check that the App posts, and text for a terminal."""
