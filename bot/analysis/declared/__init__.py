"""Read what a project declares about versions, without running any of it."""
