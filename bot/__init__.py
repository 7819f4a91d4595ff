"""The engine, and its adapters to git and GitHub."""
