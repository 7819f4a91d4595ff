"""Test commands in comments. Beside a live command for the same tests, one is merely an old version."""

import re
from collections.abc import Sequence
from posixpath import basename

from bot.model import Selector
from bot.scan.exclusions.commands import pytest_calls_in, tests_run_by
from bot.scan.exclusions.places import ANYWHERE
from bot.scan.exclusions.sheet import Sheet
from bot.syntax.shell import Word

MAY_BE_COMMENTED_OUT = re.compile(
    r"#[^#\n]{0,300}(?:pytest\b|run: |[tn]ox\b|ctest\b|-m unittest|make (?:test|check))"
)

_STEP = re.compile(r"\s*#+\s*(?:- )?run: +([^|>\s].*)")
_COMMAND = re.compile(
    r"\s*#+\s*(?:- )?(?:run: )?((?:\w+=\S+ +)*(?:(?:uv|poetry) run |\S*python\S* -m )?pytest +[^`]*)"
)
# Without `run:` in front, only a runner that is followed by options or nothing is told from prose.
_PATHLESS = re.compile(
    r"# (?:- )?((?:\w+=\S+ +)*(?:(?:uv|poetry) run |\S*python\S* -m )?"
    r"(pytest|[tn]ox|ctest|(?<=-m )unittest|make (?:test|check))(?: +--?[a-zA-Z][^`]*)?)"
)
_INSTRUCTIONS = re.compile(
    r"usage|example|e\.g\.|locally|manually|to run|to debug|run with|like|equivalent", re.IGNORECASE
)


def read_commented_out(sheet: Sheet) -> None:
    has_code = False
    for line, text in enumerate(sheet.lines, 1):
        # The comment at the top of a file says how to use it.
        has_code = has_code or bool(text.strip() and not sheet.is_comment(line))
        if not has_code or not MAY_BE_COMMENTED_OUT.search(text):
            continue
        code, _, remark = text.strip().lstrip("# ").partition(" #")
        comment = f"# {code.rstrip()}"
        found = _lost_tests(comment, sheet) or _lost_step(comment, sheet) or _lost_run(comment, line, sheet)
        if found and sheet.is_comment(line) and not _INSTRUCTIONS.search(" ".join(sheet.above(line))):
            comments = [*sheet.above(line), *filter(None, [remark.strip()])]
            sheet.add("commented-out-command", found[0], line, found[1], comments=comments)


def _lost_tests(comment: str, sheet: Sheet) -> tuple[str, list[Selector]] | None:
    found = _COMMAND.fullmatch(comment)
    calls = pytest_calls_in(sheet, found[1].rstrip("\\ ")) if found else ()
    named = (each for call in calls if not _is_sentence(call.words) for each in call.named)
    lost = [each for each in named if not _is_live(each, sheet)]
    return (" ".join(str(each.place) for each in lost), lost) if lost else None


def _lost_step(comment: str, sheet: Sheet) -> tuple[str, list[Selector]] | None:
    """With `run:` in front it is no prose, so it need not name its tests."""
    found = _STEP.fullmatch(comment)
    selectors = tests_run_by(sheet, found[1], ANYWHERE) if found else None
    if not found or selectors is None:
        return None
    program = "pytest" if "pytest" in found[1] else found[1].partition(" -")[0].strip()
    return None if _is_used(re.escape(program), sheet) else (" ".join(found[1].split()), selectors)


def _lost_run(comment: str, line: int, sheet: Sheet) -> tuple[str, list[Selector]] | None:
    """A runner that names no path, where the file no longer calls that runner at all."""
    found = _PATHLESS.fullmatch(comment)
    if not found or _is_used(found[2], sheet):
        return None
    command = found[1].rstrip("\\ ")
    if _is_sentence([Word(text, line) for text in command.partition(found[2])[2].split()]):
        return None
    if " " not in command:
        # A lone name may be a dependency, or the heading of the lines below it.
        below = sheet.excerpt(line + 1, line + 1)
        is_heading = (
            command in below
            or tests_run_by(sheet, below.strip().removeprefix("- run:"), ANYWHERE) is not None
        )
        if is_heading or not _is_in_a_script(line, sheet):
            return None
    selectors = tests_run_by(sheet, command, ANYWHERE)
    return None if selectors is None else (" ".join(command.split()), selectors)


def _is_in_a_script(line: int, sheet: Sheet) -> bool:
    if not sheet.path.endswith((".yml", ".yaml", ".ini", ".cfg")):
        return True
    keys = (re.match(r"[\s-]*([\w-]+) *(?::(?!\S)|=(?!\S))", text) for text in reversed(sheet.lines[:line]))
    return bool(re.search("run$|script|command", next((key[1] for key in keys if key), "")))


def _is_used(program: str, sheet: Sheet) -> bool:
    """`.tox`, `pytest.ini` and `pytest-cov` are no calls."""
    call = re.compile(rf"(?<![.\[]){program}(?!\.(?:ini|xml|toml)|-[a-z]|[<>=]=)", re.IGNORECASE)
    live = (text.partition("#")[0] for text in sheet.lines)
    return any(call.search(text) and not re.search(r"install|name:", text) for text in live)


def _is_sentence(words: Sequence[Word]) -> bool:
    texts = ["", *(word.text for word in words)]
    return sum(text.isalpha() and not texts[n].startswith("-") for n, text in enumerate(texts[1:])) > 1


def _is_live(selector: Selector, sheet: Sheet) -> bool:
    name = re.escape(selector.place.last_name or basename(selector.place.path.rstrip("/")))
    argument = rf"(?<!--ignore)\s[^\s=]*\b{name}/?(?![\w/])"
    return bool(re.search(rf"^[^#\n]*pytest(?:[^#\n]|\\\n)*{argument}", sheet.text, re.MULTILINE))
