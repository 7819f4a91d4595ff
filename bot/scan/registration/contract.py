"""What a repository's collector and runner accept. Whatever we cannot read stays unknown."""

import ast
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bot.errors import UnreadableError
from bot.model import NotAnalysed
from bot.scan.registration.folders import Folder, matches, read_folders
from bot.snapshot import Tree
from bot.syntax.expressions import strings_in
from bot.syntax.script import Script, items_of, plain_strings, read_script
from bot.vocabulary import Vocabulary
from bot.vocabulary.sections import Layout, Signs

FUNCTION = re.compile(r"register_(\w+)_ci")
SUITE_JOINT = "-test-"


class Signature(NamedTuple):
    backend: str
    """In lower case, as the project names it: `amd`."""
    positional: tuple[str, ...] = ("est_time", "suite", "nightly", "disabled")
    keywords: frozenset[str] | None = None
    required: frozenset[str] = frozenset({"est_time"})


@dataclass(frozen=True, kw_only=True)
class Contract:
    runner: str | None = None
    is_found: bool = False
    """The repository has a collector or a runner."""
    functions: Mapping[str, Signature] | None = None
    needs_main: bool = False
    pytest_backends: Sequence[str] | None = None
    """The files of the other backends are run as scripts. None where it is not known how any is run."""
    literals_only: bool = False
    """Any other argument raises, where otherwise it counts as absent."""
    needs_label: bool = False
    labels: frozenset[str] | None = None
    labels_path: str | None = None
    suites: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By backend, for those whose names the runner checks."""
    tables: Mapping[str, str] = field(default_factory=dict)
    """The name of the runner's table that declares each suite, such as `NIGHTLY_SUITES`."""
    validates_suites: bool = False
    """An unknown suite stops the runner, where otherwise no job can ask for it."""
    folders: tuple[Folder, ...] = ()
    knows_all_folders: bool = False
    by_hand: Sequence[str] | None = None
    """The files that are meant to stay out of CI, whatever calls they keep."""
    self_registering: Mapping[str, str] = field(default_factory=dict)
    """The folders whose files need no call, and the backend that they get."""
    one_backend_folder: bool = False
    """In those folders, a call for another backend raises."""
    forbids_mention: bool = False
    """In those folders, naming a function without calling it raises."""
    unread: tuple[NotAnalysed, ...] = ()

    def signature(self, function: str) -> Signature | None:
        if self.functions is not None:
            return self.functions.get(function)
        return Signature(named[1]) if (named := FUNCTION.fullmatch(function)) else None

    def runs_as_script(self, backend: str) -> bool:
        return self.pytest_backends is not None and backend not in self.pytest_backends

    def may_collect(self, path: str) -> bool:
        return any(folder.holds(path) is not False for folder in self.folders)

    def never_collects(self, path: str) -> bool:
        """Whether a registration in this file is provably in the wrong place."""
        if not self.knows_all_folders or self.by_hand is None or self.may_collect(path):
            return False
        return not self.is_by_hand(path)

    def is_by_hand(self, path: str) -> bool:
        return any(matches(path, pattern) for pattern in self.by_hand or ()) and not self.may_collect(path)

    def strict_folder(self, path: str) -> Folder | None:
        return next((folder for folder in self.folders if folder.is_strict and folder.holds(path)), None)

    def implied_backend(self, path: str) -> str | None:
        return next((name for folder, name in self.self_registering.items() if path.startswith(folder)), None)


def read_contract(tree: Tree, vocabulary: Vocabulary) -> Contract:
    layout, collector_path, runner_path = _locate(tree, vocabulary)
    signs = vocabulary.registration_signs
    unread = []

    def read(path: str | None) -> Script | None:
        try:
            return read_script(path, tree.read(path)) if path and path in tree else None
        except UnreadableError as error:
            unread.append(NotAnalysed(path or "", f"{error}, so registrations are not checked against it"))
            return None

    collector, runner, labels = read(collector_path), read(runner_path), read(layout.labels)
    # Many projects have a script of the runner's name that knows nothing of registrations.
    module = layout.collector.rpartition("/")[2].removesuffix(".py")
    if runner and not _mentions(runner, module, signs):
        runner = None
    if not collector_path and not runner:
        return Contract()

    contract = Contract(
        is_found=True,
        runner=runner.path if runner else None,
        needs_main=layout.needs_main and not collector_path,
        pytest_backends=layout.pytest_backends,
        by_hand=layout.by_hand,
        self_registering=layout.self_registering,
        unread=tuple(unread),
    )
    if collector:
        contract = _with_collector(contract, collector, signs)
    if labels:
        contract = replace(contract, labels=_labels(labels, signs), labels_path=labels.path)
    if runner:
        contract = _with_suites(contract, runner, layout, signs)
    if runner and (collector or not collector_path):
        contract = _with_folders(contract, [runner, *filter(None, [collector])], tree, layout, signs)
    return contract


def _locate(tree: Tree, vocabulary: Vocabulary) -> tuple[Layout, str | None, str | None]:
    """Prefer the layout with most of its files here, then exact paths, then the repository's own."""
    best: tuple[Layout, str | None, str | None] = Layout(), None, None
    best_rank = (0, False)
    for layout in vocabulary.registration_layouts.values():
        collector, runner = _find(tree, layout.collector), _find(tree, layout.runner)
        is_exact = "*" not in layout.collector + layout.runner
        rank = (2 * bool(collector) + bool(runner), is_exact)
        if (collector or (runner and is_exact)) and rank >= best_rank:
            best, best_rank = (layout, collector, runner), rank
    return best


def _find(tree: Tree, pattern: str) -> str | None:
    if "*" not in pattern:
        return pattern if pattern in tree else None
    ending = pattern.rpartition("*")[2].lstrip("/")
    found = [path for path in tree.entries if path.endswith(ending) and matches(path, pattern)]
    return min(found, key=lambda path: (path.count("/"), path), default=None)


def _mentions(runner: Script, module: str, signs: Signs) -> bool:
    for node in runner.parents:
        if isinstance(node, ast.Import | ast.ImportFrom | ast.Constant) and module in ast.unparse(node):
            return True
    return any(runner.tables(signs.checked_table))


def _with_collector(contract: Contract, collector: Script, signs: Signs) -> Contract:
    definitions = {
        node.name: node.args
        for node in collector.module.body
        if isinstance(node, ast.FunctionDef) and FUNCTION.fullmatch(node.name)
    }
    backends: dict[str, str] = {}
    for name, table in collector.tables(r"(?!__all__).*"):
        listed = [(text, named[1]) for text in strings_in(table) if (named := FUNCTION.fullmatch(text))]
        if listed and (plain_strings(table) is None or collector.is_changed_later(name)):
            listed += [(function, function[len("register_") : -len("_ci")]) for function in definitions]
        backends = dict(listed) | backends
        if listed and isinstance(table, ast.Dict):
            backends |= {
                str(key.value): value.attr.lower()
                for key, value in zip(table.keys, table.values, strict=True)
                if isinstance(key, ast.Constant) and isinstance(value, ast.Attribute)
            }
    backends = backends or {function: function[len("register_") : -len("_ci")] for function in definitions}
    functions = {
        function: _signature(backend, definitions.get(function), collector, signs)
        for function, backend in backends.items()
    }
    return replace(
        contract,
        functions=functions or None,
        needs_main=collector.raises(signs.needs_main),
        literals_only=collector.raises(signs.literals_only),
        needs_label=collector.raises(signs.needs_label),
        forbids_mention=collector.raises(signs.forbids_mention),
        one_backend_folder=collector.raises(signs.one_backend_folder),
    )


def _signature(backend: str, declared: ast.arguments | None, collector: Script, signs: Signs) -> Signature:
    order = next((plain_strings(table) for _, table in collector.tables(signs.positional_table)), None)
    extra = {text for _, table in collector.tables(signs.keyword_table) for text in strings_in(table)}
    if declared is None or declared.vararg or declared.kwarg:
        return Signature(backend, order, frozenset({*order, *extra})) if order else Signature(backend)
    positional = tuple(argument.arg for argument in (*declared.posonlyargs, *declared.args))
    defaults = dict(zip((a.arg for a in declared.kwonlyargs), declared.kw_defaults, strict=True))
    required = {name for name, default in defaults.items() if default is None}
    required.update(positional[: len(positional) - len(declared.defaults)])
    keywords = frozenset({*positional, *defaults, *(order or ()), *extra})
    return Signature(backend, order or positional, keywords, frozenset(required))


def _labels(script: Script, signs: Signs) -> frozenset[str] | None:
    for name, table in script.tables(signs.label_table):
        if (labels := plain_strings(table)) is not None and not script.is_changed_later(name):
            return frozenset(labels)
    return None


def _with_suites(contract: Contract, runner: Script, layout: Layout, signs: Signs) -> Contract:
    suites: defaultdict[str, set[str]] = defaultdict(set)
    computed = set()
    tables: dict[str, str] = {}
    for name, table in runner.tables(signs.suite_table):
        keys = items_of(table)
        if keys is None or runner.is_changed_later(name):
            return contract
        for key, value in zip(keys, getattr(table, "values", ()), strict=False):
            if isinstance(key, ast.Attribute):
                names = plain_strings(value)
                suites[key.attr.lower()].update(names or ())
                tables = dict.fromkeys(names or (), name) | tables
                computed |= {key.attr.lower()} if names is None else set()

    listed = [items_of(table) or () for _, table in runner.tables(signs.checked_table)]
    checked = {item.attr.lower() for items in listed for item in items if isinstance(item, ast.Attribute)}
    arguments = (node.arg or "" for node in runner.parents if isinstance(node, ast.keyword))
    checks_own_lane = any(re.fullmatch(signs.lane_argument, name) for name in arguments)
    if checks_own_lane or (not listed and runner.raises(signs.rejects_suite)):
        checked |= suites.keys() - set(layout.suites_in_workflows)
    known = {backend: frozenset(suites.get(backend, ())) for backend in checked - computed if suites}
    return replace(contract, suites=known, tables=tables, validates_suites=bool(listed))


def _with_folders(
    contract: Contract, scripts: list[Script], tree: Tree, layout: Layout, signs: Signs
) -> Contract:
    home = "".join(scripts[0].path.rpartition("/")[:2])
    folders, is_complete = read_folders(scripts, home, tree.entries, signs.strict_flag)
    if folders or not is_complete:
        return replace(contract, folders=tuple(folders), knows_all_folders=is_complete)

    def keeps(path: str) -> bool:
        return not any(matches(path, pattern) for pattern in layout.exempt)

    return replace(contract, folders=tuple(Folder(each, keeps=keeps) for each in layout.folders))
