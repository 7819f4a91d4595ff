"""Commands and options in INI files, TOML files and Makefiles."""

import re
from collections.abc import Iterator
from posixpath import dirname

from bot.scan.exclusions.commands import EXCLUDES, read_arguments, read_command, read_script, split
from bot.scan.exclusions.options import PytestCall
from bot.scan.exclusions.places import ANYWHERE
from bot.scan.exclusions.sheet import Sheet
from bot.scan.pytest_settings import is_config
from bot.syntax.settings_files import parse_toml
from bot.syntax.shell import ShellCommand, Word

DESELECTS_A_MARK = re.compile(r"""-m[\s=,"'].{0,500}?[\s"'(]{0,40}\bnot\b""")

_INI_KEY = re.compile(r"([^\s#;\[][^=:]*?)\s*[=:](.*)")
_TOX_FACTORS = re.compile(r"^[ \t]*[\w!{},.-]+: ", re.MULTILINE)
_TOX_ARGUMENTS = re.compile(r"\{posargs:?((?:[^{}]|\{[^{}]*\})*)\}")
_TOX_VALUE = re.compile(r"(?<!\$)\{(?:[^{}\n]|\{[^{}\n]*\})*\}")
_TASK_KEY = re.compile(r"task|script|command|cmd")
_MAKE_VARIABLE = re.compile(r"(?:export +|override +)?([\w.-]+) *[:?+]*=(.*)", re.DOTALL)


def _own_folder(sheet: Sheet) -> str:
    return dirname(sheet.path) or "."


def _read_addopts(sheet: Sheet, words: tuple[Word, ...], line: int) -> None:
    # A file with another name is given with `-c`, from a folder that it does not tell.
    folder = _own_folder(sheet) if is_config(sheet.path) else ANYWHERE
    PytestCall(sheet, words, folder, "addopts", headings=(line,)).read()


def read_ini(sheet: Sheet) -> None:
    values = list(_ini_values(sheet))
    moves = any(key in ("changedir", "change_dir") for _, key, _, _ in values)
    folder = ANYWHERE if moves else _own_folder(sheet)
    for section, key, value, line in values:
        sheet.task = section
        if key == "addopts" and section in ("pytest", "tool:pytest"):
            _read_addopts(sheet, split(value, line), line)
        elif section.startswith("testenv") and key == "commands":
            read_script(sheet, _without_tox(value), line, folder, (line,))
        elif section.startswith("testenv") and key in ("setenv", "set_env"):
            for number, text in enumerate(_without_tox(value).split("\n"), line):
                name, _, given = text.partition("=")
                if EXCLUDES.search(given):
                    read_arguments(sheet, name.strip(), given, number, folder, ())


def _ini_values(sheet: Sheet) -> Iterator[tuple[str, str, str, int]]:
    """Yield each section, key, value and line. Comment lines stay in a value as blank ones."""
    section = ""
    for line, text in enumerate(sheet.lines, 1):
        if text.startswith("["):
            section = text[1:].partition("]")[0].strip()
        elif found := _INI_KEY.match(text):
            parts = [found[2]]
            for number in range(line + 1, len(sheet.lines) + 1):
                more = "" if sheet.is_comment(number) else sheet.lines[number - 1]
                if more[:1].strip():
                    break
                # A comment between two continued lines must not end the command.
                parts.append(more or "\\" * parts[-1].endswith("\\"))
            # tox takes a key in any letter case, and pytest does not.
            key = found[1].lower() if section.startswith("testenv") else found[1]
            yield section, key, "\n".join(parts), line


def _without_tox(value: str) -> str:
    value = _TOX_ARGUMENTS.sub(r"\1", _TOX_FACTORS.sub(" ", value))
    return _TOX_VALUE.sub("$TOX", re.sub(r"\{(?:toxinidir|tox_root)\}", ".", value).replace("{/}", "/"))


def read_toml(sheet: Sheet) -> None:
    for keys, value in _toml_values(parse_toml(sheet.text), ()):
        text = value if isinstance(value, str) else " ".join(value)
        is_addopts = keys[-1] == "addopts" and "pytest" in keys
        may_matter = EXCLUDES.search(text) or (sheet.is_thorough and _TASK_KEY.search(".".join(keys)))
        if not (is_addopts or (may_matter and keys[-1] not in ("description", "help"))):
            continue
        line, sheet.task = _line_of_key(sheet, keys), ".".join(keys)
        if is_addopts:
            # pytest splits a string as the shell would, and takes the items of a list as they are.
            _read_addopts(
                sheet, split(value, line) if isinstance(value, str) else _as_words(value, line), line
            )
        elif text.lstrip().startswith("-"):
            read_arguments(sheet, keys[-1], text, line, ANYWHERE, (line,))
        elif isinstance(value, list) and " " not in value[0]:
            read_command(sheet, ShellCommand(_as_words(value, line), ANYWHERE), (line,))
        else:
            script = value if isinstance(value, str) else "\n".join(value)
            read_script(sheet, _without_tox(script), line, ANYWHERE, (line,))


def _as_words(items: list[str], line: int) -> tuple[Word, ...]:
    return tuple(Word(item, line, is_quoted=True) for item in items)


def _toml_values(value: object, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str | list[str]]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _toml_values(inner, (*keys, key))
    elif isinstance(value, str):
        yield keys, value
    elif isinstance(value, list):
        if texts := [item for item in value if isinstance(item, str)]:
            yield keys, texts
        for item in (item for item in value if not isinstance(item, str)):
            yield from _toml_values(item, keys)


def _line_of_key(sheet: Sheet, keys: tuple[str, ...]) -> int:
    """tomllib keeps no positions, so look for each part of the key below the one before."""
    offset = 0
    for key in keys:
        pattern = re.compile(
            rf"""(?:^[ \t]*|[\[.{{,] *)["']?{re.escape(key)}(?=["']? *[\].=])""", re.MULTILINE
        )
        found = pattern.search(sheet.text, offset)
        offset = found.end() if found else offset
    return sheet.text.count("\n", 0, offset) + 1


def read_makefile(sheet: Sheet) -> None:
    line, target = 1, 1
    for text in re.split(r"(?<!\\)\n", sheet.text):
        plain = re.sub(r"\$\(([\w.-]+)\)", r"${\1}", text).replace("$$", "$")
        if not text[:1].isspace() and not text.startswith("#"):
            target, sheet.task = line, text.partition(":")[0] if text else sheet.task
        if (sheet.is_thorough or EXCLUDES.search(text) or "pytest" in text.lower()) and not sheet.is_comment(
            line
        ):
            if not text.startswith("\t") and (variable := _MAKE_VARIABLE.match(plain.lstrip())):
                read_arguments(sheet, variable[1], variable[2], line, _own_folder(sheet), ())
            elif text[:1].isspace():
                # Each line of a recipe has a shell of its own.
                read_script(sheet, plain.lstrip(" \t@+-"), line, _own_folder(sheet), (target,))
        line += text.count("\n") + 1
