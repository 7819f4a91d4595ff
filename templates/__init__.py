"""Jinja templates for all that Skipwarden writes for people."""
