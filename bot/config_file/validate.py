"""Check the settings against their schema, and word each problem for the person who will fix it."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, FormatChecker, ValidationError
from jsonschema.exceptions import best_match

from bot.config_file.document import BrokenYamlError, Document, KeyPath, Schema
from bot.model import LEVELS
from bot.rules.catalogue import RULES_BY_ID
from bot.spelling import did_you_mean
from bot.text import join_words, plural, quote
from bot.vocabulary import section_schemas

_MAX_PROBLEMS = 10
_TYPES = {
    "object": "a mapping of `key: value` lines",
    "array": "a list",
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "`true` or `false`",
    "null": "empty",
}
_FORMAT_NAMES = {
    "regex": "a regular expression",
    "expression": "a Python expression",
    "parameters": "a Python parameter list",
}
_BOUNDS = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "minLength": "must not be empty",
    "maxLength": "must have at most {} characters",
    "minItems": "must not be empty",
    "maxItems": "must have at most {} items",
}


_FORMATS = FormatChecker(formats=())


@_FORMATS.checks("regex", raises=(re.error, OverflowError, RecursionError))
def _is_regex(value: object) -> bool:
    return not isinstance(value, str) or bool(re.compile(value))


@_FORMATS.checks("expression", raises=(SyntaxError, ValueError, RecursionError, MemoryError))
def _is_expression(value: object) -> bool:
    return not isinstance(value, str) or bool(ast.parse(value.strip(), mode="eval"))


@_FORMATS.checks("parameters", raises=(SyntaxError, ValueError, RecursionError, MemoryError))
def _is_parameter_list(value: object) -> bool:
    return not isinstance(value, str) or bool(ast.parse(f"def _({value}\n): ..."))


def read_settings(text: str) -> tuple[dict[str, Any], tuple[str, ...]]:
    """Return the settings, and what is wrong with them. Users' text stands only in code spans."""
    try:
        document = Document(text, _schema())
    except BrokenYamlError as error:
        return {}, (str(error),)
    found = {(line, f"{_name(place)} is given twice") for line, place in document.repeats}
    for failure in Draft202012Validator(_schema(), format_checker=_FORMATS).iter_errors(document.value):
        found |= {(document.lines.get(place, 1), problem) for place, problem in _describe(failure)}
    problems = [f"line {line}: {problem}" for line, problem in sorted(found)]
    if len(problems) > _MAX_PROBLEMS:
        problems[_MAX_PROBLEMS:] = [f"and {plural(len(problems) - _MAX_PROBLEMS, 'more problem')}"]
    return document.value, tuple(problems)


@cache
def _schema() -> Schema:
    schema: dict[str, Any] = yaml.safe_load(Path(__file__).with_name("schema.yml").read_bytes())
    keys = schema["properties"]
    keys["rules"]["properties"] = {rule: {"enum": ["off", *LEVELS]} for rule in RULES_BY_ID}
    # With an id of its own, a section's references stay inside it.
    keys["vocabulary"]["properties"] = {
        name: {"$id": f"urn:skipwarden:{name}", **section} for name, section in section_schemas().items()
    }
    return schema


def _describe(error: ValidationError) -> Iterator[tuple[KeyPath, str]]:
    error = best_match([error]) or error
    place = tuple(error.absolute_path)
    schema: Any = error.schema
    value: Any = error.instance
    if error.validator == "additionalProperties" and "patternProperties" not in schema:
        known = schema.get("properties", {})
        for key in value:
            if key not in known:
                yield (*place, key), _unknown_key(place, key, known)
    elif error.validator == "enum" and "propertyNames" in error.absolute_schema_path:
        yield (*place, value), _unknown_key(place, value, schema["enum"])
    else:
        yield place, f"{_name(place)} {_fault(error)}"


def _unknown_key(place: KeyPath, key: str, known: Iterable[str]) -> str:
    problem = f"unknown rule {quote(key)}" if place == ("rules",) else f"unknown key {_name((*place, key))}"
    sections = _schema()["properties"]
    if not place and (homes := [name for name in sections if key in sections[name].get("properties", ())]):
        return f"{problem}; indent it under `{homes[0]}`"
    # The docs name a nested key by its path.
    section, _, inner = key.partition(".")
    if not place and inner and "properties" in sections.get(section, ()):
        return f"{problem}; write `{section}:`, and indent {quote(inner)} on the next line"
    if len(place) == 1 and key in sections:
        return f"{problem}; it belongs at the top level"
    listed = f"; the keys are {join_words([quote(name) for name in known])}"
    fallback = "; `skipwarden explain` lists them" if place == ("rules",) else listed
    return problem + (did_you_mean(key, known) or fallback)


def _fault(error: ValidationError) -> str:
    wanted: Any = error.validator_value
    schema: Any = error.schema
    value: Any = error.instance
    given = _shown(value)
    if error.validator == "enum":
        choices = [str(choice) for choice in wanted]
        listed = join_words([quote(choice) for choice in choices], "or")
        return f"must be {listed}, not {given}{did_you_mean(str(value), choices)}"
    if error.validator == "type":
        listed = join_words(
            [_TYPES[name] for name in ([wanted] if isinstance(wanted, str) else wanted)], "or"
        )
        needs_quotes = wanted == "string" and isinstance(value, dict)
        return f"must be {listed}, not {given}{'; put text with a colon in quotes' if needs_quotes else ''}"
    if error.validator == "required":
        return f"needs {join_words([quote(key) for key in wanted if key not in value])}"
    if error.validator == "pattern" and "description" in schema:
        return f"must be {schema['description']}, not {given}"
    if error.validator == "format":
        cause = error.cause.msg if isinstance(error.cause, SyntaxError) else str(error.cause)
        return f"must be {_FORMAT_NAMES[wanted]}: {quote(cause)}"
    if error.validator in _BOUNDS:
        return _BOUNDS[str(error.validator)].format(wanted)
    return f"is not valid: {quote(error.message)}"


def _shown(value: object) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return "empty" if value is None else quote(str(value), 60)


def _name(place: KeyPath) -> str:
    name = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in place)
    return quote(name.removeprefix(".")) if place else "the file"
