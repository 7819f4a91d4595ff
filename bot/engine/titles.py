"""Find the tests of Go, JavaScript, Java and Rust by the words of a name, however a runner joins them."""

import re
from collections.abc import Sequence

from bot.evidence.languages.naming import fills
from bot.evidence.runners import RUNNERS
from bot.model import TestId

# What consoles put around a name: `--- SKIP: A (0.00s)`, `○ skipped a`, `ok 3 - a # SKIP`, `test a ... ok`.
_LEAD = re.compile(
    r"\W*(?:\[?[A-Z]{2,}[\]:]? +|(?:not )?ok \d+ - |\d+\) |\d+ (?=\[)|\[\w+\] |(?<=\W )(?:skipped|todo) )*"
    r"(?:test (?=\S+ \.\.\. ))?"
)
_TAIL = re.compile(
    r" \.\.\. .*| # (?:SKIP|TODO).*| --? Time elapsed.*"
    r"| \([\d.]+ ?m?s\)$| \d+ms$|\([\w, \[\]]*\)(?:\[\d+\])?$"
)
_PLACE = re.compile(r"(?<=\w):\d+:\d+\b")
_WORD = re.compile(r"\w+")


def by_words(typed: str, tests: Sequence[TestId]) -> list[TestId]:
    """A suite or a class stands for its tests. A name that is written out wins over one with blanks."""
    titled = [test for test in tests if RUNNERS[test.runner].naming]
    exact = [test for test in titled if f"{test}::".startswith(f"{typed}::") or typed in test.names]
    if exact or not titled:
        return exact
    lead = _LEAD.match(typed)
    words = _WORD.findall(_PLACE.sub("", _TAIL.sub("", typed[lead.end() if lead else 0 :])))
    fits = {
        test: max((_fit(words, test, depth) for depth in range(len(test.names))), default=0)
        for test in titled
    }
    best = max(fits.values())
    return [test for test, fit in fits.items() if fit == best] if best else []


def _fit(words: Sequence[str], test: TestId, depth: int) -> int:
    """Count the fixed characters of the name at this depth, if the words lead to it and end in it."""
    naming = RUNNERS[test.runner].naming
    first, *others = (
        " ".join(_WORD.findall(each)) for each in (naming.pieces(test.names[depth]) if naming else ())
    )
    text = " ".join(words)
    if not text.endswith((others or [first])[-1]) or not (first or any(others)):
        return 0
    outer = _WORD.findall(" ".join((test.path, *test.names[:depth])))
    for start in range(len(words)):
        known = iter(outer)
        if fills(" ".join(words[start:]), (first, *others)) and all(word in known for word in words[:start]):
            return len(first) + sum(map(len, others))
    return 0
