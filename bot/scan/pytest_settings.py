"""pytest's own configuration: which file governs a path, and what it sets."""

import configparser
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from bot.errors import UnreadableError
from bot.snapshot import Tree
from bot.syntax.settings_files import parse_ini, parse_toml
from bot.text import decode

# In the order in which pytest tries them in each folder.
CONFIG_NAMES = (
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)

Value = str | tuple[str, ...]


@dataclass(frozen=True)
class PytestSettings:
    path: str = ""
    """The file that holds them. Empty where there is none, and pytest's defaults apply."""
    values: Mapping[str, Value] = field(default_factory=dict, hash=False)
    """As they are written: a string, or the items of a TOML array."""
    unread: str = ""
    """Why the file cannot be read. Its settings are then unknown, and not the defaults."""

    @property
    def folder(self) -> str:
        """The prefix that `testpaths` and node ids are relative to: `a/b/`, or empty for the root."""
        return self.path[: self.path.rfind("/") + 1]

    def words(self, key: str, default: tuple[str, ...] = ()) -> tuple[str, ...]:
        """Split a setting such as `addopts` or `python_files` into arguments, as pytest does."""
        value = self.values.get(key, default)
        if not isinstance(value, str):
            return value
        with suppress(ValueError):
            return tuple(shlex.split(value))
        return tuple(value.split())


def is_config(path: str) -> bool:
    """Whether a file of this name can hold pytest's settings."""
    return path.rpartition("/")[2] in CONFIG_NAMES


def settings_for(tree: Tree, path: str) -> PytestSettings:
    """Return what `pytest PATH` would use. The path of a folder ends in a slash, or is empty."""
    parts = path.split("/")[:-1]
    candidates = (
        "/".join([*parts[:depth], name]) for depth in range(len(parts), -1, -1) for name in CONFIG_NAMES
    )
    governing = None
    for candidate in filter(tree.__contains__, candidates):
        found = settings_in(tree, candidate)
        governing = governing or found
        # Past a file that is not fetched yet, so that one pass asks for all that may govern.
        if found and not found.unread:
            break
    return governing or PytestSettings()


def settings_in(tree: Tree, path: str) -> PytestSettings | None:
    """Read one file. Return None where pytest would pass it over, as it has no section for pytest."""
    if path not in tree:
        return None
    try:
        return _parse(path, tree.read(path))
    except UnreadableError as error:
        return PytestSettings(path, unread=str(error))


@lru_cache(maxsize=256)
def _parse(path: str, data: bytes) -> PytestSettings | None:
    name, text = path.rpartition("/")[2], decode(data)
    is_dedicated = "pytest" in name
    if not is_dedicated and "pytest" not in text:
        return None
    try:
        section = _from_toml(text, name) if name.endswith(".toml") else _from_ini(text, name)
    except UnreadableError as error:
        return PytestSettings(path, unread=str(error))
    if section is None:
        return PytestSettings(path) if is_dedicated else None
    values = {
        key: tuple(map(str, value)) if isinstance(value, list) else str(value)
        for key, value in section.items()
    }
    return PytestSettings(path, values)


def _from_toml(text: str, name: str) -> Mapping[str, object] | None:
    document = parse_toml(text)
    if name != "pyproject.toml":
        return _table(document, "pytest")
    table = _table(_table(document, "tool"), "pytest")
    return _table(table, "ini_options") if table and "ini_options" in table else table or None


def _table(parent: Mapping[str, object] | None, key: str) -> Mapping[str, object] | None:
    value = parent.get(key) if parent else None
    return value if isinstance(value, dict) else None


def _from_ini(text: str, name: str) -> Mapping[str, object] | None:
    # pytest's reader has no section of defaults, and keeps the letter case of keys.
    parser = configparser.ConfigParser(interpolation=None, strict=False, default_section="")
    parser.optionxform = str  # type: ignore[assignment,method-assign]
    parse_ini(text, parser)
    section = "tool:pytest" if name == "setup.cfg" else "pytest"
    return dict(parser[section]) if parser.has_section(section) else None
