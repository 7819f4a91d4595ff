"""The repository's `.github/skipwarden.yml`."""
