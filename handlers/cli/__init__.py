"""The `skipwarden` command: one module for each subcommand."""
