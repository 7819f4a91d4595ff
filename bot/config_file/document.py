"""YAML as people write it, turned into the values that a schema expects, each with its line.

YAML's own typing would read `off` as false and `1.10` as 1.1, so the schema decides instead.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from bot import limits
from bot.text import one_line, quote

Schema = Mapping[str, Any]
KeyPath = tuple[str | int, ...]

# More than a file within the size limit can hold without aliases.
_MAX_VALUES = limits.CONFIG_BYTES // 2
_MAX_CHARACTERS = limits.CONFIG_BYTES * 16
_TAG = "tag:yaml.org,2002:"
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SYNONYMS = {"false": "off", "no": "off", "true": "on", "yes": "on", "warn": "warning"}
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(\.[0-9]+)?")


class BrokenYamlError(Exception):
    """The file cannot be read any further."""


class Document:
    def __init__(self, text: str, schema: Schema) -> None:
        self.lines: dict[KeyPath, int] = {(): 1}
        self.repeats: list[tuple[int, KeyPath]] = []
        """The line and place of each key that was given before."""
        self._values = self._characters = 0
        try:
            root = _compose(text)
            self.value = {} if root is None or _is_null(root) else self._convert(root, schema, schema, ())
        except RecursionError:
            raise BrokenYamlError("the file is nested too deeply, or an alias holds itself") from None

    def _convert(self, node: Node, schema: Schema, root: Schema, place: KeyPath) -> Any:
        self._spend(node)
        if len(place) > limits.NESTING_LEVELS:
            raise RecursionError
        self.lines.setdefault(place, node.start_mark.line + 1)
        root = schema if "$defs" in schema or "definitions" in schema else root
        forms = _forms(schema, root)
        if isinstance(node, MappingNode):
            return self._mapping(node, forms, root, place)
        types = _types(forms)
        if isinstance(node, SequenceNode) or (types == {"array"} and not _is_null(node)):
            children = node.value if isinstance(node, SequenceNode) else [node]
            items = _any_of(form.get("items") for form in forms)
            return [
                self._convert(child, items, root, (*place, index))
                for index, child in enumerate(child for child in children if not _is_null(child))
            ]
        return _scalar(node, forms, types)

    def _mapping(
        self, node: MappingNode, forms: list[Schema], root: Schema, place: KeyPath
    ) -> dict[str, Any]:
        known = {_fold(name): name for form in forms for name in known_keys(form)}
        merged: dict[str, Any] = {}
        values: dict[str, Any] = {}
        seen = set()
        for key, child in node.value:
            self._spend(key)
            line = key.start_mark.line + 1
            if not isinstance(key, ScalarNode):
                raise BrokenYamlError(f"line {line}: a key must be plain text")
            if key.tag == f"{_TAG}merge":
                for source in child.value if isinstance(child, SequenceNode) else [child]:
                    if not isinstance(source, MappingNode):
                        raise BrokenYamlError(f"line {line}: `<<` takes a mapping")
                    self._spend(source)
                    merged = self._mapping(source, forms, root, place) | merged
                continue
            name: str = known.get(_fold(key.value)) or key.value
            if name in seen:
                self.repeats.append((line, (*place, name)))
                continue
            seen.add(name)
            self.lines[*place, name] = line
            # A known key with nothing after it, as when its entries are commented out, is not set.
            if not (_is_null(child) and _fold(name) in known):
                schema = _any_of(
                    form.get("properties", {}).get(name, form.get("additionalProperties")) for form in forms
                )
                values[name] = self._convert(child, schema, root, (*place, name))
        return merged | values

    def _spend(self, node: Node) -> None:
        self._values += 1
        self._characters += len(node.value) if isinstance(node, ScalarNode) else 0
        if self._values > _MAX_VALUES or self._characters > _MAX_CHARACTERS:
            raise BrokenYamlError(f"line {node.start_mark.line + 1}: aliases repeat this value too often")


def known_keys(schema: Schema) -> list[str]:
    return [*schema.get("properties", ()), *schema.get("propertyNames", {}).get("enum", ())]


def _compose(text: str) -> Node | None:
    # Text that was pasted from a web page is indented with no-break spaces.
    text = re.sub(r"(?m)^[ \xa0]+|(?<=[:-])\xa0", lambda match: " " * len(match[0]), text)
    # And what was copied from the manual may have kept its fence.
    text = re.sub(r"(?m)^```(?:ya?ml)? *$", "", text)
    try:
        # The loader written in C overflows the stack on deep nesting.
        documents = [node for node in yaml.compose_all(text, yaml.SafeLoader) if not _is_null(node)]
    except yaml.MarkedYAMLError as error:
        if "\t" in text:
            # A tab stands for one level of the file's own indentation.
            width = min(map(len, re.findall(r"(?m)^ +(?=[^\s#])", text)), default=2)
            return _compose(text.expandtabs(min(width, 8)))
        raise BrokenYamlError(_syntax_problem(error, text)) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise BrokenYamlError(f"line {line}: not valid YAML: a control character") from error
    except (ValueError, OverflowError) as error:
        raise BrokenYamlError("not valid YAML: an escape or a number is out of range") from error
    if len(documents) > 1:
        raise BrokenYamlError(f"line {documents[1].start_mark.line + 1}: a second document; remove `---`")
    return documents[0] if documents else None


def _syntax_problem(error: yaml.MarkedYAMLError, text: str) -> str:
    # An unclosed quote or bracket, or a key with no colon, is noticed only further down.
    is_late = error.context and re.search("flow|quoted|simple key", error.context)
    mark = error.context_mark if is_late and error.context_mark else error.problem_mark
    line = mark.line if mark else 0
    source = "".join(text.split("\n")[line : line + 1])
    hint = "; put a pattern that starts with `*` in quotes" if re.search(r"[-:\[,] *\*", source) else ""
    cause = quote(one_line(error.problem or error.context or ""))
    return f"line {line + 1}: not valid YAML at {quote(source, 60)}: {cause}{hint}"


def _is_null(node: Node) -> bool:
    return bool(node.tag == f"{_TAG}null")


def _fold(word: str) -> str:
    return re.sub(r"[-_\s“”‘’]", "", word).lower()


def _any_of(schemas: Iterable[Any]) -> Schema:
    found = [schema for schema in schemas if isinstance(schema, Mapping)]
    return found[0] if len(found) == 1 else {"anyOf": found}


def _forms(schema: Schema, root: Schema) -> list[Schema]:
    """Return a schema together with all that it refers to or offers as alternatives."""
    parts = [part for word in ("anyOf", "oneOf", "allOf") for part in schema.get(word, ())]
    if "$ref" in schema:
        target: Any = root
        for step in schema["$ref"].split("/")[1:]:
            target = target.get(step, {})
        parts.append(target)
    return [schema, *(form for part in parts for form in _forms(part, root))]


def _types(forms: list[Schema]) -> set[str]:
    named = [form.get("type", []) for form in forms]
    return {name for names in named for name in ([names] if isinstance(names, str) else names)}


def _scalar(node: Node, forms: list[Schema], types: set[str]) -> Any:
    if _is_null(node):
        return None
    text: str = node.value
    word = _fold(text)
    allowed = [value for form in forms for value in form.get("enum", ())]
    choices = {_fold(value): value for value in allowed if isinstance(value, str)}
    if choice := choices.get(word) or choices.get(_SYNONYMS.get(word, "")):
        return choice
    is_free = not types and not choices
    if word in _BOOLEANS and ("boolean" in types or (is_free and node.tag == f"{_TAG}bool")):
        return _BOOLEANS[word]
    if _NUMBER.fullmatch(text) and (types & {"number", "integer"} or (is_free and node.tag != f"{_TAG}str")):
        return float(text) if "." in text else int(text)
    return text
