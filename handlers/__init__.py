"""Every way in: the webhook server, slash commands and the command line."""
