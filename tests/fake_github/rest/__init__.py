"""The REST endpoints, one module for each area. Paths are spelt as in GitHub's OpenAPI description."""

from tests.fake_github.rest import actions, app, checks, code, git_writes, issues, manifest, pulls

__all__ = ["actions", "app", "checks", "code", "git_writes", "issues", "manifest", "pulls"]
