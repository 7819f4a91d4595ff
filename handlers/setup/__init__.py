"""The page that registers the App, served while there are no credentials."""
