"""GoogleTests that are switched off without a skip."""

import re
from collections.abc import Callable, Iterator

from bot.scan.braces.silent import TestTalk
from bot.syntax.cpp import CppSource

_CHECK = re.compile(
    rb"EXPECT|ASSERT|FAIL|(?i:assert|expect|check(?!point)|verify|compare|(?<!g)test)\w{0,80}\s*[(<]"
)
_TALK = re.compile(
    rb"(?:std::|::)?(?:f?printf|f?puts|fflush|cout|cerr|clog|(?:\w+_)?V?LOG\w*|SUCCEED|GTEST_SUCCEED)\b"
)
TALK = TestTalk(_CHECK, _TALK, re.compile(rb"\breturn\s*;"))
# An example in a comment is indented, and a test that was commented out is not.
_COMMENTED = re.compile(
    rb"^(?:[ \t]*(?://|/\*) ?)?([A-Z][A-Z0-9_]*)\((\w+),[\s/]*(\w+)\)[\s/]*\{", re.MULTILINE
)


def tests_in_comments(
    source: CppSource, defines_a_test: Callable[[str], bool]
) -> Iterator[tuple[tuple[int, int], str, str]]:
    """Yield the place, suite and name of each test in a comment."""
    for match in _COMMENTED.finditer(source.data):
        if source.in_comment(match.start(1)) and defines_a_test(match[1].decode()):
            yield (match.start(1), match.end(3)), match[2].decode(), match[3].decode()
