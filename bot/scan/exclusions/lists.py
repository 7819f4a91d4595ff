"""Text files that list tests to skip, tests that are expected to fail, or Bazel targets to leave out."""

import re
from collections.abc import Sequence
from posixpath import basename

from bot.scan.exclusions import bazel
from bot.scan.exclusions.places import ANYWHERE, NAMES_TESTS, selector_of
from bot.scan.exclusions.sheet import Sheet, prose

NAMES_A_LIST = re.compile(
    r"skip|xfail|exclu[ds]|ignore|disable|deselect|flak[ey](?!8)|quarantine|(?:block|black|deny)[_-]?list"
    r"|(?:known|expected)[_-]?fail|failing",
    re.IGNORECASE,
)
_OF_ANOTHER_TOOL = re.compile(
    r"lint|mypy|pyright|typ(?:e|ing)|format|spell|cover|licen[cs]e|ruff|style", re.I
)
_NODE_ID = re.compile(r"([\w./-]+\.py)(?:::(\w[\w:]*(?:\[.*)?))?")
_REMARK = re.compile(r"\s+#+(?![^\[]*\](?:@\w+)?$)")


def read_list(sheet: Sheet) -> None:
    entries = []
    heading: list[str] = []
    for line, text in enumerate(sheet.lines, 1):
        if not text.strip():
            heading = []
        elif not sheet.is_comment(line):
            # A comment stands for the entries below it, down to a blank line or the next comment.
            heading = sheet.above(line) or heading
            entry, *remark = _REMARK.split(text.strip(), maxsplit=1)
            entries.append((entry, line, prose(remark) or heading))
    ids = [found for entry, _, _ in entries if (found := _NODE_ID.fullmatch(entry))]
    # A list of plain files may be any tool's, unless they are all tests.
    is_of_tests = any(found[2] for found in ids) or (
        all(NAMES_TESTS.search(found[1]) for found in ids) and not _OF_ANOTHER_TOOL.search(sheet.path)
    )
    is_skip_list = is_of_tests and NAMES_A_LIST.search(sheet.path)
    for entry, line, comments in entries:
        if bazel.NEGATIVE_TARGET.fullmatch(entry):
            sheet.add(bazel.TARGET, entry, line, bazel.selectors_of(entry, sheet.places), comments=comments)
        elif is_skip_list:
            add_listed(sheet, basename(sheet.path), entry, line, comments)


def add_listed(sheet: Sheet, list_name: str, entry: str, line: int, comments: Sequence[str]) -> None:
    if found := _NODE_ID.fullmatch(entry):
        place = sheet.places.find(found[1], ANYWHERE)
        selectors = [selector_of(place, found[2] or "")] if place else []
        if re.search("xfail|expected", list_name, re.IGNORECASE):
            sheet.add("xfail-list", entry, line, selectors, comments=comments, effect="xfail")
        else:
            sheet.add("skip-list", entry, line, selectors, comments=comments)
