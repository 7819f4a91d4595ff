"""How a repository runs CI commands by itself. Read from the default branch, which no author controls."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import yaml

from bot.config.ci_permissions import PERMISSIONS_BYTES, PERMISSIONS_PATH, CiPermissions, parse_ci_permissions
from bot.github.client import GitHub
from bot.github.errors import TooLargeError
from bot.github.repository import read_file

_QUERY = """
query($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) {
    settings: object(expression: "HEAD:.github") { ... on Tree { entries { name } } }
    workflows: object(expression: "HEAD:.github/workflows") {
      ... on Tree { entries { name object { ... on Blob { text } } } }
    }
  }
}
"""
_YAML_COMMENT = re.compile(r"(?<!\S)#.*")
_HANDLER_NAME = re.compile(r"slash[-_]?command[-_]?handler", re.IGNORECASE)


@dataclass(frozen=True)
class CiSetup:
    permissions_path: str | None
    comment_workflows: dict[str, str]
    """The workflows that a comment starts, by file name."""

    def handles(self, commands: Iterable[str]) -> bool:
        """A handler names one of the commands, unless it leaves that to a script."""
        words = [command.lstrip("/") for command in commands]
        return any(
            _HANDLER_NAME.search(f"{name}\n{text}") or any(word in text for word in words)
            for name, text in self.comment_workflows.items()
        )


async def read_ci_setup(github: GitHub, repository: str) -> CiSetup:
    owner, _, name = repository.partition("/")
    found = (await github.graphql(_QUERY, owner=owner, name=name))["repository"] or {}
    paths = sorted(f".github/{entry['name']}" for entry in _entries(found.get("settings")))
    workflows = {}
    for entry in _entries(found.get("workflows")):
        text = (entry.get("object") or {}).get("text") or ""
        if entry["name"].endswith((".yml", ".yaml")) and _starts_on_a_comment(text):
            workflows[entry["name"]] = _YAML_COMMENT.sub("", text)
    return CiSetup(
        next((path for path in paths if path.lower() == PERMISSIONS_PATH.lower()), None), workflows
    )


async def read_ci_permissions(github: GitHub, repository: str, path: str) -> CiPermissions:
    try:
        data = await read_file(github, repository, path, limit=PERMISSIONS_BYTES)
    except TooLargeError:
        return CiPermissions(problem=f"it is larger than the limit of {PERMISSIONS_BYTES >> 20} MiB")
    return CiPermissions(problem="it could not be read") if data is None else parse_ci_permissions(data)


def _starts_on_a_comment(workflow: str) -> bool:
    try:
        # This loader reads every scalar as text, so `on` does not become True.
        triggers = yaml.load(workflow, yaml.BaseLoader)["on"] if "issue_comment" in workflow else ()
    except (yaml.YAMLError, RecursionError, LookupError, TypeError):
        return False  # GitHub does not run it either.
    return "issue_comment" in ([triggers] if isinstance(triggers, str) else triggers)


def _entries(tree: dict[str, Any] | None) -> list[dict[str, Any]]:
    return (tree or {}).get("entries") or []
