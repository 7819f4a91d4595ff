"""Which files may hold exclusions, and which reader each gets."""

import re
from collections.abc import Callable
from posixpath import basename, dirname
from typing import NamedTuple

from bot.config.model import CONFIG_PATH
from bot.errors import TooDeepError, UnreadableError
from bot.model import NotAnalysed
from bot.scan.exclusions import bazel, lists, pipelines, settings
from bot.scan.exclusions.commands import EXCLUDES, read_script
from bot.scan.exclusions.commented_out import MAY_BE_COMMENTED_OUT, read_commented_out
from bot.scan.exclusions.places import ANYWHERE, Places
from bot.scan.exclusions.sheet import Sheet
from bot.scan.pytest_settings import is_config, settings_in
from bot.table import Scan
from bot.text import decode

_OF_CI = re.compile(
    r"(?:^|/)(?:\.(?:github|buildkite|circleci|gitlab|azure[\w-]*)|\.?ci|continuous_integration)/"
    r"|(?:^|/)\.?(?:gitlab-ci|travis|appveyor|cirrus|azure-pipelines)[^/]*$"
)
_TASKS = ("pyproject.toml", "pytest.toml", ".pytest.toml", "pixi.toml", "tox.toml", "hatch.toml")


class Format(NamedTuple):
    read: Callable[[Sheet], None]
    signs: tuple[re.Pattern[str], ...]
    """A file that matches none of these is not parsed."""
    names_files: bool = False
    """It holds no commands, and spells out the name of each file that it leaves out."""


def _read_shell(sheet: Sheet) -> None:
    if sheet.is_thorough or EXCLUDES.search(sheet.text):
        read_script(sheet, sheet.text, 1, ANYWHERE)


_COMMANDS = (EXCLUDES, MAY_BE_COMMENTED_OUT)
_SHELL = Format(_read_shell, _COMMANDS)
_MAKE = Format(settings.read_makefile, _COMMANDS)
_YAML = Format(pipelines.read_pipeline, (*_COMMANDS, *pipelines.SWITCHES_OFF))
_INI = Format(settings.read_ini, (*_COMMANDS, settings.DESELECTS_A_MARK))
_TOML = Format(settings.read_toml, (EXCLUDES, settings.DESELECTS_A_MARK))
_LIST = Format(lists.read_list, (re.compile(r"\.py|-(?:@\w*)?//"),), names_files=True)
_BUILD = Format(bazel.read_build_file, (bazel.DROPS_TESTS,), names_files=True)
_BY_SUFFIX = {"sh": _SHELL, "bash": _SHELL, "mk": _MAKE, "ini": _INI}
_BY_NAME = {
    **dict.fromkeys(bazel.BUILD_FILES, _BUILD),
    **dict.fromkeys(("Makefile", "makefile", "GNUmakefile", "justfile", "Justfile"), _MAKE),
    **dict.fromkeys(_TASKS, _TOML),
    "setup.cfg": _INI,
}


def format_of(path: str) -> Format | None:
    name = path.rpartition("/")[2]
    _, dot, suffix = name.rpartition(".")
    if found := _BY_NAME.get(name) or (dot and _BY_SUFFIX.get(suffix)):
        return found
    if suffix in ("yml", "yaml"):
        # Our own config runs no tests, and has a reader of its own.
        is_ours = path.lower().replace(".yaml", ".yml") == CONFIG_PATH
        return _YAML if _OF_CI.search(path) and not is_ours else None
    if suffix in ("txt", "list", "lst"):
        return (
            _LIST
            if name != "CMakeLists.txt" and ("target" in name or lists.NAMES_A_LIST.search(path))
            else None
        )
    is_script = not dot and "test" in name and basename(dirname(path)) in ("scripts", "ci", ".ci", "bin")
    return _SHELL if is_script else None


def read_file(path: str, places: Places) -> Scan:
    kind = format_of(path)
    if not kind or path not in places.tree or places.tree.entries[path].is_symlink:
        return Scan()
    try:
        text = decode(places.tree.read(path))
        if is_config(path) and (own := settings_in(places.tree, path)) and own.unread:
            raise UnreadableError(own.unread)  # No other reader of pytest's settings says so.
        is_other_language = kind is _SHELL and "." not in basename(path) and not re.match(r"#!.*sh\b", text)
        if is_other_language or not any(sign.search(text) for sign in kind.signs):
            return Scan()
        sheet = Sheet(path, text, places)
        kind.read(sheet)
        if MAY_BE_COMMENTED_OUT in kind.signs:
            read_commented_out(sheet)
    except (UnreadableError, RecursionError) as error:
        why = error if isinstance(error, UnreadableError) else TooDeepError()
        return Scan(not_analysed=(NotAnalysed(path, str(why)),))
    return sheet.finish()


def read_thoroughly(path: str, places: Places) -> Sheet | None:
    """Return None where the file cannot be read. One that is not there, or holds no commands, is empty."""
    kind = format_of(path)
    if not kind or kind.names_files or path not in places.tree:
        return Sheet(path, "", places)
    try:
        sheet = Sheet(path, decode(places.tree.read(path)), places, is_thorough=True)
        kind.read(sheet)
    except (UnreadableError, RecursionError):
        return None
    return sheet
