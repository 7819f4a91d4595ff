"""A tour of the App on an invented project. Everything runs on this machine: `make demo`."""
