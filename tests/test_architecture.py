"""Imports run one way, and the packages that decide touch nothing outside their arguments."""

import ast
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from bot.rules.catalogue import RULES
from bot.scan.scanners import SCANNERS

ROOT = Path(__file__).parents[1]
LAYERS = ("templates", "bot", "handlers")
# A folder of `bot` imports only those after it. What is not listed is shared, and imports none of them.
FOLDERS = (
    *("jobs", "queue", "sandbox", "github", "git", "report", "engine", "config_file"),
    *("rules", "scan", "evidence", "reasons", "versions", "syntax"),
)
PURE = [f"bot.{name}" for name in FOLDERS[FOLDERS.index("report") :] if name != "config_file"]
OUTSIDE_WORLD = (
    *("aiohttp", "asyncio", "dbos", "gidgethub", "glob", "http", "importlib", "logging", "multiprocessing"),
    *("os", "pathlib.Path", "random", "secrets", "shutil", "socket", "sqlalchemy", "sqlite3", "subprocess"),
    *("sys", "tempfile", "time", "urllib.request", "uuid"),
    *("bot.folder", "bot.git", "bot.github", "bot.jobs", "bot.queue", "bot.sandbox"),
)
# The parser's deadline can only turn a file into "not analysed". The others touch nothing.
ALLOWED = {"time.thread_time", "os.path.commonprefix", "sys.stdlib_module_names", "sys.intern"}
EFFECTS = {"open", "print", "input", "eval", "exec", "__import__"}
CLOCKS = {"now", "today", "utcnow"}


def module_name(file):
    return ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_name(file): file for top in LAYERS for file in (ROOT / top).rglob("*.py")}


@cache
def nodes(module):
    return list(ast.walk(ast.parse(MODULES[module].read_bytes())))


def within(name, packages):
    return any(name == package or name.startswith(f"{package}.") for package in packages)


def imports(module):
    for node in nodes(module):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import, which these tests cannot follow"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def effects(module):
    yield from (name for name in imports(module) if within(name, OUTSIDE_WORLD) and name != "sys")
    for node in nodes(module):
        match node:
            case ast.Attribute(value=ast.Name(id="sys"), attr=name):
                yield f"sys.{name}"
            case ast.Call(func=ast.Name(id=name)) if name in EFFECTS:
                yield f"{name}()"
            case ast.Call(func=ast.Attribute(attr=name)) if name in CLOCKS:
                yield f"{name}()"


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    above = (*LAYERS[LAYERS.index(layer) + 1 :], "tests", "docs", "benchmarks", "examples")
    modules = [module for module in MODULES if within(module, [layer])]
    assert modules
    assert [(module, name) for module in modules for name in imports(module) if within(name, above)] == []


def depth(name):
    folder = name.split(".")[1]
    return FOLDERS.index(folder) if folder in FOLDERS else len(FOLDERS)


def test_a_folder_imports_only_those_below_it():
    ours = [
        (m, name) for m in MODULES if m.startswith("bot.") for name in imports(m) if within(name, ["bot"])
    ]
    assert [(module, name) for module, name in ours if depth(name) < depth(module)] == []


def test_every_folder_has_its_place_in_the_order():
    folders = {file.parent.name for file in (ROOT / "bot").glob("*/__init__.py")}
    assert folders == {*FOLDERS, "config", "vocabulary"}


@pytest.mark.parametrize("package", PURE)
def test_the_package_is_pure(package):
    modules = [module for module in MODULES if within(module, [package])]
    assert modules
    assert [(module, effect) for module in modules for effect in set(effects(module)) - ALLOWED] == []


def test_a_package_is_cheap_to_import():
    heavy = ("aiohttp", "dbos", "gidgethub", "jinja2", "jsonschema", "markdown_it", "rich")
    packages = [module_name(file) for top in LAYERS for file in (ROOT / top).rglob("__init__.py")]
    assert [(package, name) for package in packages for name in imports(package) if within(name, heavy)] == []


def texts(module):
    return {node.value for node in nodes(module) if isinstance(node, ast.Constant)}


def test_a_rules_id_is_spelled_only_in_its_own_module():
    homes = {rule.id: f"bot.rules.{rule.id.replace('-', '_')}" for rule in RULES}
    assert {(rule, module) for module in MODULES for rule in homes.keys() & texts(module)} == set(
        homes.items()
    )


def test_a_scanner_is_known_only_to_the_list_of_scanners():
    folders = {".".join(scanner.scan.__module__.split(".")[:3]) for scanner in SCANNERS}
    assert len(folders) == len(SCANNERS)
    users = {
        module
        for module in MODULES
        for folder in folders
        if not within(module, [folder]) and any(within(name, [folder]) for name in imports(module))
    }
    assert users == {"bot.scan.scanners"}


def test_no_two_types_share_a_name():
    classes = (node.name for module in MODULES for node in nodes(module) if isinstance(node, ast.ClassDef))
    assert [name for name, count in Counter(classes).items() if count > 1] == []
