"""`register_*_ci` calls, judged as the repository's own collector and runner would read them."""
