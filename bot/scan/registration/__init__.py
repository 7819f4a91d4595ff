"""The registration scanner."""
