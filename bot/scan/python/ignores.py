"""The files that a conftest file keeps from being collected."""

import ast
import re
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import takewhile
from posixpath import dirname, join, normpath

from bot.conditions import Unknown, When
from bot.model import Form
from bot.scan.python.collection import file_id
from bot.scan.python.drafts import Draft, site_at
from bot.scan.python.guards import read_guards
from bot.scan.python.layout import folders_above
from bot.scan.python.outline import Assignment
from bot.scan.python.scope import Scope
from bot.scan.python.steps import Step
from bot.syntax.expressions import source_of, strings_in
from bot.syntax.python import parse_expression

_IGNORE_LIST = re.compile(r"(collect_ignore(?:_glob)?)(?:\.(?:append|extend|insert)\(|$)")


def ignored_files(step: Step, scope: Scope) -> Draft | None:
    """Read a statement that puts files into `collect_ignore` or `collect_ignore_glob`."""
    match = _IGNORE_LIST.match(step.target or step.value.text)
    value = parse_expression(step.value.text)
    if not match or value is None or (isinstance(value, ast.List) and not value.elts):
        return None
    listed = [value]
    for variable in {node.id for node in ast.walk(value) if isinstance(node, ast.Name)} - {match[1]}:
        for binding in scope.module.bindings.get(variable, ()):
            assigned = binding.value if isinstance(binding, Assignment) else None
            if assigned and (more := parse_expression(assigned.text)):
                listed.append(more)
    names = sorted({name for node in listed for name in strings_in(node)})
    spelled = f"path in {names}" if names else f"path in {source_of(value)}"
    when = read_guards(step.guards, scope)
    when &= When((spelled,)) if names else When((spelled,), Unknown(spelled))
    draft = Draft(
        replace(site_at(scope.module, "", step, match[1], when, form=Form("collection")), removal=None)
    )
    patterns = [normpath(join(dirname(scope.module.path), name)) for name in names]
    for path in scope.project.tree.entries:
        is_listed = path.endswith(".py") and any(
            _is_ignored(path, p, match[1].endswith("glob")) for p in patterns
        )
        if is_listed and not _has_a_nearer_list(path, match[1], scope):
            draft.reach(file_id(path))
    return draft


def _has_a_nearer_list(path: str, name: str, scope: Scope) -> bool:
    """pytest reads the list from the nearest conftest file that has one."""
    above = (f"{folder}conftest.py" for folder in folders_above(path))
    nearer = takewhile(lambda each: each != scope.module.path, above)
    modules = (scope.project.module(each) for each in nearer if each in scope.project.tree and each != path)
    return any(module and name in module.bindings for module in modules)


def _is_ignored(path: str, pattern: str, is_glob: bool) -> bool:
    if is_glob:
        return fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")
    return path == pattern or path.startswith(f"{pattern}/")
