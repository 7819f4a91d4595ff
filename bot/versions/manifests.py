"""Read pyproject.toml, setup.cfg and setup.py into one shape."""

import ast
import configparser
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from bot.errors import UnreadableError
from bot.model import NotAnalysed
from bot.syntax.constants import UNKNOWN, Located
from bot.syntax.settings_files import parse_ini, parse_toml
from bot.versions.files import join
from bot.versions.module import NOT_PYTHON, VersionModule
from bot.versions.requirements import floor_of, lines_of

# Tests run only where these extras are installed, so their floors hold for every guard.
_TEST_EXTRAS = ("test", "tests", "testing")


@dataclass
class Manifest:
    name: str | None = None
    version: Located | None = None
    version_file: str | None = None
    version_attribute: str | None = None
    """A dotted name, such as `package.about.__version__`."""
    python: Located | None = None
    lists_dependencies: bool = False
    requirements: list[Located] = field(default_factory=list)
    requirement_files: list[str] = field(default_factory=list)
    broken: NotAnalysed | None = None


def read_pyproject(path: str, text: str) -> Manifest:
    try:
        document = _Toml(path, text)
    except UnreadableError as error:
        return Manifest(broken=NotAnalysed(path, str(error)))
    folder = posixpath.dirname(path)
    name = document.string("project.name") or document.string("tool.poetry.name")
    source = (
        document.string("tool.hatch.version.path")
        or document.string("tool.pdm.version.path")
        or next(document.strings("tool.setuptools.dynamic.version.file"), None)
    )
    attribute = document.string("tool.setuptools.dynamic.version.attr")
    if module := document.string("tool.flit.module.name"):
        attribute = replace(module, text=f"{module.text}.__version__")
    lists = ["project.dependencies"]
    for table in ("project.optional-dependencies", "dependency-groups"):
        lists += [f"{table}.{extra}" for extra in _TEST_EXTRAS]
    files = document.strings("tool.setuptools.dynamic.dependencies.file")
    return Manifest(
        name=name.text if name else None,
        version=document.string("project.version") or document.string("tool.poetry.version"),
        version_file=join(folder, source.text) if source else None,
        version_attribute=attribute.text if attribute else None,
        python=document.string("project.requires-python")
        or document.string("tool.poetry.dependencies.python"),
        lists_dependencies=any(
            document.get(key) is not None for key in ("project.dependencies", "tool.poetry.dependencies")
        ),
        requirements=[*(item for key in lists for item in document.strings(key)), *_poetry(document)],
        requirement_files=[join(folder, file.text) for file in files],
    )


class _Toml:
    """A document whose strings know their line, which `tomllib` does not keep."""

    def __init__(self, path: str, text: str):
        self._path = path
        self._lines = [re.sub(r"#.*|[\s\"']", "", line) for line in text.split("\n")]
        self._data = parse_toml(text)

    def get(self, key: str) -> Any:
        value: Any = self._data
        for part in key.split("."):
            value = value.get(part) if isinstance(value, dict) else None
        return value

    def string(self, key: str) -> Located | None:
        value = self.get(key)
        return self.locate(key, value) if isinstance(value, str) else None

    def strings(self, key: str) -> Iterator[Located]:
        value = self.get(key)
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str):
                yield self.locate(key, item)

    def locate(self, key: str, value: str) -> Located:
        """Find the table, then the key, then the value, each from where the last was found."""
        table, _, name = key.rpartition(".")
        # A marker's quotes may be escaped in the file, so the search stops before it.
        needles = (f"[{table}]", f"{name}=", re.sub(r"(?s);.*|\s", "", value))
        index = 0
        for needle, is_anchored in zip(needles, (True, True, False), strict=True):
            for number in range(index, len(self._lines)):
                line = self._lines[number]
                if line.startswith(needle) if is_anchored else needle in line:
                    index = number
                    break
        return Located(value, self._path, index + 1)


def _poetry(document: _Toml) -> Iterator[Located]:
    """Yield Poetry's unconditional dependencies as standard requirements."""
    table = document.get("tool.poetry.dependencies")
    for name, entry in table.items() if isinstance(table, dict) else ():
        is_plain = isinstance(entry, dict) and not any(
            entry.get(key) for key in ("optional", "markers", "python", "platform")
        )
        specifier = entry.get("version") if is_plain else entry
        if name != "python" and isinstance(specifier, str):
            source = document.locate(f"tool.poetry.dependencies.{name}", specifier)
            if floor := floor_of(specifier, source):
                yield replace(source, text=f"{name}>={floor.version}")


def read_setup_cfg(path: str, text: str) -> Manifest:
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    try:
        parse_ini(text, parser)
    except UnreadableError as error:
        return Manifest(broken=NotAnalysed(path, str(error)))
    folder = posixpath.dirname(path)
    manifest = Manifest(lists_dependencies=parser.has_option("options", "install_requires"))

    def values(section: str, key: str) -> list[Located]:
        value = parser.get(section, key, fallback=parser.get(section, key.replace("_", "-"), fallback=""))
        before = re.split(rf"(?m)^\[{re.escape(section)}\]", text)[0]
        option = re.compile(rf"(?mi)^{key.replace('_', '[-_]')}\s*[=:]").search(text, len(before))
        start = option.start() if option else len(before)
        return [
            replace(item, line=text.count("\n", 0, max(start, text.find(item.text, start))) + 1)
            for item in lines_of(Located(value, path, 1))
        ]

    manifest.name = next((item.text for item in values("metadata", "name")), None)
    manifest.python = next(iter(values("options", "python_requires")), None)
    for version in values("metadata", "version"):
        directive, _, target = (part.strip() for part in version.text.partition(":"))
        manifest.version = None if target else version
        manifest.version_file = join(folder, target) if directive == "file" else None
        manifest.version_attribute = target if directive == "attr" else None
    extras = [item for extra in _TEST_EXTRAS for item in values("options.extras_require", extra)]
    for item in (*values("options", "install_requires"), *extras):
        if item.text.startswith("file:"):
            manifest.requirement_files += [join(folder, name.strip()) for name in item.text[5:].split(",")]
        else:
            manifest.requirements.append(item)
    return manifest


def read_setup_py(path: str, text: str, version_module: Callable[[str, str], Located | None]) -> Manifest:
    """`version_module(project, name)` gives a constant that setup.py loads from the project's package."""
    manifest = Manifest()
    script = VersionModule(
        path, text, lambda key: version_module(manifest.name, key) if manifest.name else None
    )
    if script.is_broken:
        return Manifest(broken=NotAnalysed(path, NOT_PYTHON))
    arguments = _setup_arguments(script)
    name = script.string(arguments.get("name"))
    manifest.name = name.text if name and UNKNOWN not in name.text else None
    manifest.version = script.string(arguments.get("version"))
    manifest.python = script.string(arguments.get("python_requires"))
    required = arguments.get("install_requires")
    extras = script.mapping(arguments.get("extras_require"))
    for node in (required, *map(extras.get, _TEST_EXTRAS)):
        manifest.requirements += [line for item in script.strings(node) for line in lines_of(item)]
    value = script.follow(required)
    manifest.lists_dependencies = isinstance(value, ast.List | ast.Tuple)
    if isinstance(value, ast.Call):
        names = [node.value for node in ast.walk(value) if isinstance(node, ast.Constant)]
        files = [name for name in names if isinstance(name, str) and name.endswith((".txt", ".in"))]
        manifest.requirement_files = [join(posixpath.dirname(path), name) for name in files]
    return manifest


def _setup_arguments(script: VersionModule) -> dict[str, ast.expr]:
    """Return the keywords of the one `setup` call. With several, we cannot tell which runs."""
    calls = [
        node
        for node in ast.walk(script.module)
        if isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", "")) == "setup"
    ]
    if len(calls) != 1:
        return {}
    arguments = script.mapping(calls[0])
    for keyword in calls[0].keywords:
        if keyword.arg is None:
            arguments |= script.mapping(keyword.value)
    return arguments
