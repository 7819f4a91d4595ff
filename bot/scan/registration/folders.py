"""The files that a runner collects, read from its `glob` calls and the filters around them."""

import ast
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from bot.syntax.constants import Constants, Located
from bot.syntax.script import Script, assignment

_MAX_PATTERNS = 2000


class Folder(NamedTuple):
    pattern: str
    """A recursive glob, from the repository's root."""
    is_strict: bool = True
    """The collector raises on a file here that has no registration."""
    keeps: Callable[[str], bool | None] = lambda _path: True
    """The runner's own filter; None where we cannot follow it."""

    def holds(self, path: str) -> bool | None:
        return self.keeps(path) if matches(path, self.pattern) else False


def matches(path: str, pattern: str) -> bool:
    """Match as `glob.glob(recursive=True)` does: a wildcard spans no slash and skips hidden names."""
    if not path.startswith(re.split(r"[*?\[]", pattern, maxsplit=1)[0]):
        return False
    names = path.split("/")
    reached = {0}
    for part in pattern.split("/"):
        if part == "**":
            reached = {
                end
                for start in reached
                for end in range(start, len(names) + 1)
                if not any(name.startswith(".") for name in names[start:end])
            }
        else:
            reached = {at + 1 for at in reached if at < len(names) and _matches_name(names[at], part)}
    return len(names) in reached


def _matches_name(name: str, part: str) -> bool:
    return fnmatchcase(name, part) and (part.startswith(".") or not name.startswith("."))


def read_folders(
    scripts: Iterable[Script], home: str, paths: Iterable[str], strict_flag: str
) -> tuple[list[Folder], bool]:
    """Return the folders, and whether they are all. `home` is the runner's folder, ending in a slash."""
    scripts = list(scripts)
    beside_runner = {path[len(home) :].partition("/")[0] for path in paths if path.startswith(home)}
    folders, is_complete = [], True
    for script, call in _glob_calls(scripts):
        patterns = _patterns(script, call)
        is_complete &= patterns is not None
        for pattern in (pattern for pattern in patterns or () if pattern.endswith(".py")):
            # A relative pattern starts where the runner is started: in its own folder, or at the root.
            top = pattern.partition("/")[0]
            root = home if top in beside_runner or "*" in top else ""
            folders.append(
                Folder(
                    posixpath.normpath(root + pattern).lstrip("/"),
                    _is_strict(script, call, scripts, strict_flag),
                    _filter(script, call, root, "" if top else "/"),
                )
            )
    return folders, is_complete


def _glob_calls(scripts: Iterable[Script]) -> Iterator[tuple[Script, ast.Call]]:
    for script in scripts:
        for node in script.parents:
            if isinstance(node, ast.Call) and node.args and _name_of(node) in ("glob", "iglob", "rglob"):
                yield script, node


def _name_of(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _patterns(script: Script, call: ast.Call) -> list[str] | None:
    scopes: list[dict[str, Any]] = [{}]
    for loop in _loops_around(script, call):
        items = _evaluate(script, loop.iter)
        if isinstance(loop.target, ast.Name) and isinstance(items, tuple):
            scopes = [{**scope, loop.target.id: item} for scope in scopes for item in items]
        if len(scopes) > _MAX_PATTERNS:
            return None
    patterns = []
    for scope in scopes:
        pattern = _evaluate(script, call.args[0], scope)
        if not isinstance(pattern, str) or any(keyword.arg == "root_dir" for keyword in call.keywords):
            return None
        if isinstance(call.func, ast.Attribute) and ast.unparse(call.func.value) != "glob":
            folder = _evaluate(script, call.func.value, scope)
            if not isinstance(folder, str):
                return None
            pattern = posixpath.join(folder, "**" if call.func.attr == "rglob" else "", pattern)
        elif not any(keyword.arg == "recursive" for keyword in call.keywords):
            pattern = pattern.replace("**", "*")
        patterns.append(pattern)
    return patterns


def _loops_around(script: Script, node: ast.AST) -> Iterator[ast.For | ast.comprehension]:
    for parent in script.ancestors(node):
        if isinstance(parent, ast.For):
            yield parent
        yield from getattr(parent, "generators", ())


def _is_strict(script: Script, call: ast.Call, scripts: Iterable[Script], flag: str) -> bool:
    """Take the flag that is set in the same branch as the glob, else the one that is passed on."""
    inner: ast.AST = call
    for parent in script.ancestors(call):
        for block in (getattr(parent, "body", None), getattr(parent, "orelse", None)):
            if isinstance(block, list) and inner in block:
                for name, value in filter(None, map(assignment, block)):
                    if re.fullmatch(flag, name):
                        return _evaluate(script, value) is True
        inner = parent
    return all(
        _evaluate(other, node.value) is True
        for other in scripts
        for node in other.parents
        if isinstance(node, ast.keyword) and re.fullmatch(flag, node.arg or "")
    )


def _filter(script: Script, call: ast.Call, root: str, prefix: str) -> Callable[[str], bool | None]:
    """`root` and `prefix` turn a path from the repository's root into what the glob would return."""
    statement = next(node for node in script.ancestors(call) if isinstance(node, ast.stmt))
    if isinstance(statement, ast.For):
        return lambda _path: None
    stored = assignment(statement)
    name = stored[0] if stored else ast.unparse(getattr(statement, "target", statement))
    tests = [
        (ast.unparse(node.target), test)
        for node in script.parents
        if isinstance(node, ast.comprehension)
        and (call in ast.walk(node.iter) or (isinstance(node.iter, ast.Name) and node.iter.id == name))
        for test in node.ifs
    ]

    def keeps(path: str) -> bool | None:
        seen = prefix + path.removeprefix(root)
        answers = [_evaluate(script, test, {variable: seen}) for variable, test in tests]
        return False if False in answers else None if None in answers else True

    return keeps


def _evaluate(script: Script, node: ast.expr, variables: Mapping[str, str] | None = None) -> Any:
    """Return None for anything that we cannot follow. The repository's root is `/`."""
    known = {"__file__": f"/{script.path}", **(variables or {})}

    def look_up(name: ast.expr) -> ast.expr | Located | None:
        if not isinstance(name, ast.Name):
            return None
        values = script.values.get(name.id, ())
        return Located(known[name.id]) if name.id in known else values[0] if len(values) == 1 else None

    return Constants(script.path, look_up).plain(node)
