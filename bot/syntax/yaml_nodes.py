"""A YAML file as PyYAML's nodes, which know their lines and keep every scalar as text."""

from collections.abc import Iterator

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from bot import limits
from bot.errors import TooDeepError, UnreadableError

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def documents_in(text: str) -> list[Node]:
    try:
        _check_depth(text)
        return list(yaml.compose_all(text, _LOADER))
    except yaml.MarkedYAMLError as error:
        place = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UnreadableError(f"not valid YAML{place}") from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise UnreadableError("not valid YAML") from None


def _check_depth(text: str) -> None:
    """The loader written in C overflows the stack on deep nesting, and its parser does not."""
    depth = 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.NESTING_LEVELS:
            raise TooDeepError


def pairs_of(node: Node | None) -> Iterator[tuple[ScalarNode, Node]]:
    if isinstance(node, MappingNode):
        yield from ((key, value) for key, value in node.value if isinstance(key, ScalarNode))


def items_in(node: Node | None) -> list[Node]:
    """Return the items of a sequence, or any other node by itself."""
    return list(node.value) if isinstance(node, SequenceNode) else [node] if node else []


def node_at(node: Node | None, *keys: str) -> Node | None:
    for name in keys:
        node = next((value for key, value in pairs_of(node) if key.value == name), None)
    return node


def text_at(node: Node | None, *keys: str) -> str:
    found = node_at(node, *keys)
    return found.value if isinstance(found, ScalarNode) else ""


def line_of(node: Node) -> int:
    """Return the line of its first character, which for a block scalar is below the `|`."""
    return int(node.start_mark.line) + 1 + (getattr(node, "style", None) in ("|", ">"))
