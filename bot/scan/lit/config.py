"""What a lit configuration file does to the tests below it, read without running it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from bot.conditions import ALWAYS, NEVER, Condition, Constant, all_of, negate
from bot.logic import evaluate
from bot.model import Flaw, FlawKind, Form, Site, Suggestion
from bot.scan.guards.reader import ConditionReader
from bot.scan.lit.expression import Features
from bot.syntax.expressions import conjuncts, negated, replace_names, strings_in
from bot.syntax.python import PythonSource, parse_python
from bot.syntax.script import items_of, module_in, plain_strings
from bot.text import join_words, quote

UNSUPPORTED = "config.unsupported"
EXCLUDES = "config.excludes"

_ADDERS = ("add", "append", "extend", "update")
_MISSPELT = 0.93
# Comments on a guard further up than this are about its other statements.
_NEAR_LINES = 6


class Gate(NamedTuple):
    site: Site
    """It has no selectors yet."""
    name: str | None = None
    """The file or folder that it excludes; None where it switches off the whole folder."""


@dataclass
class LitConfig:
    gates: list[Gate] = field(default_factory=list)
    flaws: list[Flaw] = field(default_factory=list)
    resets: set[str] = field(default_factory=set)
    """The attributes whose inherited value it always replaces."""
    suffixes: set[str] | None = field(default_factory=set)
    """Those that it may add; None where some are computed."""
    features: set[str] = field(default_factory=set)
    """Those that it names outright."""


class _Edit(NamedTuple):
    attribute: str
    value: ast.expr
    replaces: bool


@lru_cache(maxsize=256)
def read_config(path: str, data: bytes, features: Features) -> LitConfig:
    source = parse_python(data)
    reader = _ConfigReader(path, source, features)
    for statement, tests in _guarded(module_in(source.data).body, ()):
        reader.read(statement, tests)
    return reader.config


def _guarded(
    body: list[ast.stmt], tests: tuple[ast.expr, ...]
) -> Iterator[tuple[ast.stmt, tuple[ast.expr, ...]]]:
    """Yield each simple statement, with all that must hold for it to run."""
    for node in body:
        if isinstance(node, ast.If):
            yield from _guarded(node.body, (*tests, node.test))
            yield from _guarded(node.orelse, (*tests, ast.copy_location(negated(node.test), node.test)))
        elif isinstance(node, ast.With):
            yield from _guarded(node.body, tests)
        elif hasattr(node, "body") or isinstance(node, ast.Match):
            for part in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
                # A loop, a function or a handler may not run. Its first line stands for that.
                heading = ast.unparse(part).strip().partition(":\n")[0]
                reached = ast.copy_location(ast.Name(f"<{heading}>"), node)
                blocks = (getattr(part, name, []) for name in ("body", "orelse", "finalbody"))
                yield from _guarded([each for block in blocks for each in block], (*tests, reached))
        else:
            yield node, tests


def _edit_in(node: ast.stmt) -> _Edit | None:
    match node:
        case ast.Assign([ast.Attribute(ast.Name("config"), name)], value):
            return _Edit(f"config.{name}", value, f"config.{name}" not in ast.unparse(value))
        case ast.AugAssign(ast.Attribute(ast.Name("config"), name), ast.Add() | ast.BitOr(), value):
            return _Edit(f"config.{name}", value, False)
        case ast.Expr(ast.Call(ast.Attribute(ast.Attribute(ast.Name("config"), name), method), [value])):
            if method in _ADDERS:
                return _Edit(f"config.{name}", ast.List([value]) if method in _ADDERS[:2] else value, False)
    return None


def _names_in(value: ast.expr) -> list[str]:
    """Return the plain strings of a list, or of lists that are joined."""
    if isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add | ast.BitOr):
        return _names_in(value.left) + _names_in(value.right)
    items = items_of(value) or ()
    return [item.value for item in items if isinstance(item, ast.Constant) and isinstance(item.value, str)]


class _WithFeatures(ConditionReader):
    def __init__(self, features: Features) -> None:
        super().__init__(features.vocabulary)
        self._features = features

    def read(self, node: ast.expr, depth: int = 0) -> Condition:
        match node:
            case ast.Compare(ast.Constant(str(name)), [ast.In()], [ast.Name(held)]):
                if held.endswith(".available_features"):
                    return self._features.meaning(name)
        return super().read(node, depth)


class _ConfigReader:
    def __init__(self, path: str, source: PythonSource, features: Features) -> None:
        self.config = LitConfig()
        self._path, self._source, self._conditions = path, source, _WithFeatures(features)

    def read(self, node: ast.stmt, tests: tuple[ast.expr, ...]) -> None:
        edit = _edit_in(node)
        if edit is None:
            return
        if edit.replaces and not tests:
            self.config.resets.add(edit.attribute)
        if edit.attribute == "config.suffixes":
            names, known = plain_strings(edit.value), self.config.suffixes
            self.config.suffixes = None if names is None or known is None else known | set(names)
        elif edit.attribute == "config.available_features":
            self.config.features.update(strings_in(edit.value))
        elif edit.attribute == UNSUPPORTED:
            self._unsupported(node, edit, tests)
        elif edit.attribute == EXCLUDES:
            self._excludes(node, edit, tests)
        else:
            self._misspelt(node, edit.attribute)

    def _unsupported(self, node: ast.stmt, edit: _Edit, tests: tuple[ast.expr, ...]) -> None:
        names, reason = _names_in(edit.value), None
        if isinstance(edit.value, ast.Constant) and isinstance(text := edit.value.value, str) and text:
            names, reason = ([], text) if " " in text else ([text], None)
        if names:
            self._report(node, self._overbroad(node, names))
        value = self._condition(edit.value)
        if value == NEVER:
            self._undo(UNSUPPORTED, tests)
        else:
            site = self._site(node, UNSUPPORTED, tests if value == ALWAYS else (*tests, edit.value))
            self.config.gates.append(Gate(replace(site, reason=reason)))

    def _overbroad(self, node: ast.stmt, names: list[str]) -> Flaw:
        first, last = node.lineno, node.end_lineno or node.lineno
        indent = self._source.lines[first - 1][: node.col_offset]
        mended = f"{indent}{EXCLUDES} = {{*{EXCLUDES}, {', '.join(map(repr, names))}}}"
        can_exclude = not indent.strip() and all(re.fullmatch(r"[\w+-]+\.[\w.]+", name) for name in names)
        return Flaw(
            FlawKind.SKIPS_TOO_MUCH,
            f"{UNSUPPORTED} {sorted(names)}",
            f"lit only tests `{UNSUPPORTED}` for truth, so this switches off the whole folder, "
            f"not just {join_words([quote(name) for name in names[:5]])}.",
            f"Name the files in `{EXCLUDES}`, or give each an `UNSUPPORTED:` line.",
            Suggestion(first, last, mended) if can_exclude else None,
        )

    def _excludes(self, node: ast.stmt, edit: _Edit, tests: tuple[ast.expr, ...]) -> None:
        if edit.replaces:
            self._undo(EXCLUDES, tests)
        for name in dict.fromkeys(_names_in(edit.value)):
            if not re.search(r"[*?/]", name):
                site = self._site(node, EXCLUDES, tests)
                # Each name is a site of its own, which an edit to the rest of the list leaves alone.
                self.config.gates.append(Gate(replace(site, scope=name), name))
                continue
            message = f"`{EXCLUDES}` takes exact file and folder names, so {quote(name)} excludes nothing."
            advice = "List each name, without a wildcard or a path."
            self._report(node, Flaw(FlawKind.SKIPS_NOTHING, name, message, advice))

    def _undo(self, kind: str, tests: tuple[ast.expr, ...]) -> None:
        """A later assignment takes back the earlier gates wherever it runs."""
        runs = all_of(map(self._condition, tests))
        gates = []
        for site, name in self.config.gates:
            if site.kind == kind and evaluate(all_of([site.guard, runs])) is not False:
                if not tests:
                    continue
                unless = ast.unparse(negated(_conjunction(tests)))
                condition = " and ".join(filter(None, [site.condition, unless]))
                site = replace(
                    site,
                    guard=all_of([site.guard, negate(runs)]),
                    condition=condition,
                    terms=(*site.terms, unless),
                )
            gates.append(Gate(site, name))
        self.config.gates = gates

    def _misspelt(self, node: ast.stmt, attribute: str) -> None:
        name = attribute.removeprefix("config.")
        near = get_close_matches(name.lower(), ("unsupported", "excludes"), 1, _MISSPELT)
        if near:
            message = f"lit knows no {quote(attribute)}, so this does nothing."
            advice = f"Did you mean `config.{near[0]}`?"
            self._report(node, Flaw(FlawKind.SKIPS_NOTHING, attribute, message, advice))

    def _condition(self, node: ast.expr) -> Condition:
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            return Constant(bool(node.elts))
        return self._conditions.read(replace_names(node, ast.Name))

    def _site(self, node: ast.stmt, kind: str, tests: tuple[ast.expr, ...]) -> Site:
        first, last = node.lineno, node.end_lineno or node.lineno
        top = min([first, *(test.lineno for test in tests if first - test.lineno <= _NEAR_LINES)])
        return Site(
            path=self._path,
            line=first,
            end_line=last,
            kind=kind,
            form=Form("collection" if kind == EXCLUDES else None),
            condition=ast.unparse(_conjunction(tests)) if tests else None,
            terms=tuple(term for test in tests for term in conjuncts(test)),
            guard=all_of(map(self._condition, tests)),
            comments=tuple(self._source.comments(top, last)),
            source=self._source.excerpt(first, last),
            guard_line=tests[0].lineno if tests and tests[0].lineno < first else None,
            guard_source=self._source.excerpt(top, first - 1) if tests and tests[0].lineno == top else "",
        )

    def _report(self, node: ast.stmt, flaw: Flaw) -> None:
        self.config.flaws.append(
            flaw.at(self._path, self._source, node.lineno, node.end_lineno or node.lineno)
        )


def _conjunction(tests: tuple[ast.expr, ...]) -> ast.expr:
    """Flatten, so that `if a: if b:` and `if a and b:` are spelled alike."""
    parts = [
        part
        for test in tests
        for part in (test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test])
    ]
    return parts[0] if len(parts) == 1 else ast.BoolOp(ast.And(), parts)
