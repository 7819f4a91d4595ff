"""Bazel: negative target patterns, and attributes of a test rule that drop a backend or a configuration."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from posixpath import dirname, join
from typing import NamedTuple

from bot.conditions import ALWAYS, Unknown
from bot.errors import UnreadableError
from bot.evidence.runners import GTEST, PYTEST
from bot.model import Selector, TestId
from bot.scan.exclusions.places import Places
from bot.scan.exclusions.sheet import BY_DESIGN, EXCLUSION, Sheet, prose
from bot.syntax.constants import UNKNOWN, Constants, Located
from bot.syntax.expressions import dotted
from bot.syntax.python import read_python
from bot.syntax.script import assignment, module_in

BUILD_FILES = ("BUILD.bazel", "BUILD")
TARGET = "bazel.target"
NEGATIVE_TARGET = re.compile(r"-(@[\w.-]*)?//([\w./+-]*)(?::([\w./+*-]+))?")

# Tags such as `no-sandbox` and `no-remote` say how a test runs, and switch nothing off.
_OFF_EVERYWHERE = "manual|disabled|broken"
_OFF_SOMEWHERE = (
    r"no[_-]?(?:test_(\w+)|(\w*san|tap|ci|oss\w*|pip|windows\w*|mac\w*|linux|android|ios|arm\w*|aarch64"
    r"|[cgtx]pu|cuda\w*|rocm|oneapi))"
)
DROPS_TESTS = re.compile(
    rf"""["'](?:{_OFF_EVERYWHERE}|{_OFF_SOMEWHERE})["']|able_backends|disabled?_(?:back|conf)"""
)
_BACKENDS = ("cpu", "gpu", "tpu")


class _TestRule(NamedTuple):
    name: str
    files: tuple[str, ...]
    attributes: dict[str, ast.keyword]
    constants: Constants

    def strings(self, attribute: str) -> list[Located]:
        given = self.attributes.get(attribute)
        return self.constants.strings(given.value) if given else []


@lru_cache(maxsize=16)
def _test_rules(path: str, data: bytes) -> list[_TestRule]:
    module = module_in(read_python(data))
    values = dict(filter(None, map(assignment, module.body)))
    rules = []
    for statement in module.body:
        call = statement.value if isinstance(statement, ast.Expr) else None
        if isinstance(call, ast.List) and len(call.elts) == 1:
            call = call.elts[0]
        call = call.elt if isinstance(call, ast.ListComp) else call
        if not isinstance(call, ast.Call) or not re.search(r"(?:^|[_.])test$", dotted(call.func) or ""):
            continue
        constants = Constants(path, lambda node: values.get(dotted(node) or ""))
        rule = _TestRule("", (), {each.arg: each for each in call.keywords if each.arg}, constants)
        name = "".join(each.text for each in rule.strings("name")).replace(UNKNOWN, "*")
        files = (join(dirname(path), each.text.lstrip(":")) for each in rule.strings("srcs"))
        rules.append(rule._replace(name=name or "*", files=tuple(files)))
    return rules


def _selectors(rule: _TestRule, places: Places) -> list[Selector]:
    files = (path for path in rule.files if path in places.tree)
    return [Selector(TestId(PYTEST.name if path.endswith(".py") else GTEST.name, path)) for path in files]


def selectors_of(pattern: str, places: Places) -> list[Selector]:
    found = NEGATIVE_TARGET.fullmatch(pattern)
    if not found or found[1] not in (None, "@"):
        return []
    package, name = found[2], found[3] or found[2].rpartition("/")[2]
    if package.endswith("..."):
        folder = places.exact(package.removesuffix("...") or ".")
        return [] if folder is None else [Selector(TestId(each.name, folder)) for each in (PYTEST, GTEST)]
    path = next((path for each in BUILD_FILES if (path := join(package, each)) in places.tree), "")
    try:
        rules = _test_rules(path, places.tree.read(path))
    except UnreadableError:
        return []
    if name not in ("all", "*"):
        # A macro makes one target of a rule for each backend, as in `fold_test_gpu`.
        near = [rule for rule in rules if f"{name}_".startswith(f"{rule.name}_")]
        rules = sorted(near, key=lambda rule: len(rule.name))[-1:]
    return [selector for rule in rules for selector in _selectors(rule, places)]


def read_build_file(sheet: Sheet) -> None:
    rules = _test_rules(sheet.path, sheet.places.tree.read(sheet.path))
    users = Counter(path for rule in rules for path in rule.files)
    for rule in rules:
        shared = Unknown(f"the target is {rule.name}")
        selectors = [
            each._replace(when=shared if users[each.place.path] > 1 else ALWAYS)
            for each in _selectors(rule, sheet.places)
        ]
        for kind, entry, line, conditions, comments in (*_opt_outs(rule, sheet), *_lacking(rule, sheet)):
            form = BY_DESIGN if conditions else EXCLUSION
            scope = f"{rule.name}::{entry}"
            sheet.add(kind, scope, line, selectors, form=form, conditions=conditions, comments=comments)


_Drop = tuple[str, str, int, list[str], list[str]]
"""Its kind, entry, line, conditions and comments."""


def _opt_outs(rule: _TestRule, sheet: Sheet) -> Iterator[_Drop]:
    for name, given in rule.attributes.items():
        lists: list[tuple[str, ast.expr]] = []
        if name == "backend_tags" and isinstance(given.value, ast.Dict):
            pairs = zip(map(rule.constants.string, given.value.keys), given.value.values, strict=True)
            lists = [(key.text, value) for key, value in pairs if key]
        elif name == "tags" or re.fullmatch("disabled?_(?:backends|configs)", name):
            lists = [("", given.value)]
        for backend, node in lists:
            for item in rule.constants.strings(node):
                where = _where(item.text) if name.endswith("tags") else [item.text]
                if where is not None:
                    comments = sheet.comments(item.line, item.line) or _around(node, sheet)
                    entry = f"{backend}::{item.text}" if backend else item.text
                    yield f"bazel.{name}", entry, item.line, [backend] * bool(backend) + where, comments


def _where(tag: str) -> list[str] | None:
    """Return the builds that a tag keeps a test out of: none for all, and None if it is no such tag."""
    if re.fullmatch(_OFF_EVERYWHERE, tag):
        return []
    found = re.fullmatch(_OFF_SOMEWHERE, tag)
    return [found[1] or found[2]] if found else None


def _lacking(rule: _TestRule, sheet: Sheet) -> Iterator[_Drop]:
    given = rule.attributes.get("enable_backends")
    if not given or rule.constants.plain(given.value) is None:
        return
    kept = [each.text for each in (*rule.strings("enable_backends"), *rule.strings("enable_configs"))]
    for backend in (each for each in _BACKENDS if not any(name.startswith(each) for name in kept)):
        line, comments = given.lineno, _around(given.value, sheet)
        for number in range(given.lineno, (given.end_lineno or given.lineno) + 1):
            if found := re.match(rf"""\s*#\s*["']{backend}["'],?[\s#]*(.*)""", sheet.lines[number - 1]):
                line, comments = number, sheet.above(number) + prose([found[1]]) or comments
        yield "bazel.enable_backends", backend, line, [backend], comments


def _around(node: ast.expr, sheet: Sheet) -> list[str]:
    """Return the comments on a whole list: above it, and beside either bracket."""
    return sheet.comments(node.lineno, node.lineno) or sheet.beside(node.end_lineno or node.lineno)
