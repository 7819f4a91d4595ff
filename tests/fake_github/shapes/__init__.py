"""The JSON of replies and webhooks. tests/contract checks it against the published schemas."""
