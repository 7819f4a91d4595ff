"""Review a pull request, and publish the result."""
