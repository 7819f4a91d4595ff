"""Talking to GitHub: the client, files at a commit, and publishing as plan and apply."""
