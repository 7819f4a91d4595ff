"""A repository's pull-request template, whose unedited lines are no evidence of anything."""

import re

from bot.snapshot import Tree

_TEMPLATE = re.compile(r"(?:\.github/|docs/)?pull_request_template(?:/[^/]+)?(?:\.md|\.txt)?", re.IGNORECASE)
_MAX_TEMPLATES = 10


def template_paths(tree: Tree) -> list[str]:
    return sorted(filter(_TEMPLATE.fullmatch, tree.entries))[:_MAX_TEMPLATES]


def template_in(tree: Tree) -> str:
    """Join all the templates that GitHub offers: a description does not say which it came from."""
    return "\n".join(tree.text(path) or "" for path in template_paths(tree))
