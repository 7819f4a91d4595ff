"""The lit scanner."""
