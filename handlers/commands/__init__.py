"""Slash commands: one module each, listed in `catalogue`. `dispatch.handle_comment` is the way in."""
