"""Test commands in comments. Beside a live command for the same tests, one is merely an old version."""

import re
from collections.abc import Sequence
from posixpath import basename

from bot.model import Selector
from bot.scan.exclusions.commands import pytest_calls_in, tests_run_by
from bot.scan.exclusions.places import ANYWHERE
from bot.scan.exclusions.sheet import Sheet
from bot.syntax.shell import Word

MAY_BE_COMMENTED_OUT = re.compile(r"#[^#\n]{0,300}(?:pytest |run: )")

_STEP = re.compile(r"\s*#+\s*(?:- )?run: +([^|>\s].*)")
_COMMAND = re.compile(
    r"\s*#+\s*(?:- )?(?:run: )?((?:\w+=\S+ +)*(?:(?:uv|poetry) run |\S*python\S* -m )?pytest +[^`]*)"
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
        found = _lost_tests(f"# {code}", sheet) or _lost_step(f"# {code}", sheet)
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
    live = (text.partition("#")[0] for text in sheet.lines)
    is_replaced = any(program in text and not re.search(r"install|name:", text) for text in live)
    return None if is_replaced else (" ".join(found[1].split()), selectors)


def _is_sentence(words: Sequence[Word]) -> bool:
    texts = ["", *(word.text for word in words)]
    return sum(text.isalpha() and not texts[n].startswith("-") for n, text in enumerate(texts[1:])) > 1


def _is_live(selector: Selector, sheet: Sheet) -> bool:
    name = re.escape(selector.place.last_name or basename(selector.place.path.rstrip("/")))
    argument = rf"(?<!--ignore)\s[^\s=]*\b{name}/?(?![\w/])"
    return bool(re.search(rf"^[^#\n]*pytest(?:[^#\n]|\\\n)*{argument}", sheet.text, re.MULTILINE))
