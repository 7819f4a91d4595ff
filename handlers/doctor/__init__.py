"""The checks of `skipwarden doctor`. They change nothing, and their text holds no secret."""
