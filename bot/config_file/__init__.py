"""Read and check a repository's `.github/skipwarden.yml`."""
