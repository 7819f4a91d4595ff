"""Tells what a person wrote down from the output of a runner that no reader knows.

Such output must give no counts: "2 passed" may be followed by "1 failure", or count suites and not tests.
So a line that reports outcomes has to have a shape that we know, and one that has none spoils its block.
"""

import re
from collections.abc import Sequence

from bot.evidence.descriptions import prose, tables
from bot.evidence.descriptions.markdown import MarkdownLine

_OUTCOME = (
    r"(?:pass(?:ed|es|ing)?|fail(?:ed|s|ing|ures?)?|skip(?:ped|s)?|pending|ignored|succeeded|assertions?)"
)
_REPORTS = re.compile(
    rf"(?i:(?<![\w.#])\d++ (?:[a-z]++ ){{0,2}}{_OUTCOME}\b|\b{_OUTCOME}\W{{1,3}}\d++(?![\w.])|\"{_OUTCOME}\")"
    r"|^\W{0,6}(?:PASS|FAIL|SKIP|OK|ok)\b:?(?:$|\s)|^[✓✔✗✖√×] |\.\.\. (?:ok|PASSED|FAILED)$"
)
_WORD = r"(?:passed|failed|skipped|xfailed|xpassed|deselected|errors?|warnings?)"
_COUNT = rf"(?:(?:all )?\d[\d,]*+(?: ?/ ?\d++)? (?:\w++ ){{0,2}}?{_WORD}|{_WORD} ?[:=] ?\d++)"
# Counts as pytest words them, which people also copy and type, after a label or a command.
_PLAIN_COUNTS = re.compile(
    rf"(?:.*(?:[:#→]|[-=]>) ++)?\W*+{_COUNT}(?:[,;]? ++{_COUNT})*+(?: (?:in|on|with|for|after) .*|\W*+)",
    re.IGNORECASE,
)
_IN_A_SENTENCE = prose.any_of(
    r"\b(?:the|an?|all|and|but|are|is|was|were|we|I|it|they|now|on|with|for|after|when|locally)\b",
    r"^[-*+•|] |^\d+\. |`|\*\*|[\u4e00-\u9fff]",
)
# A tree whose summary is missing. It differs from a list written by hand only in its duration.
_TIMED_MARK = re.compile(r"[✓✔✖] .* \([\d.]++ ?ms\)")
_TALLY = re.compile(r"\d++ (?!pass)[a-z]++(?:, \d++ (?!pass)[a-z]++)++")


def unknown_output(passages: Sequence[Sequence[MarkdownLine]], *, is_file: bool) -> list[set[MarkdownLine]]:
    """Of each passage's lines that no reader took, those that belong to another runner's output."""
    code = [[line for line in lines if line.is_code] for lines in passages]
    bare = [
        [line for line in lines if not line.is_code and not _IN_A_SENTENCE.search(line.text)]
        for lines in passages
    ]
    odd = list(map(_unexplained, bare))
    # Outside a fence, a single line that counts passes is a person's quotation of the total.
    signs = [text for texts in odd for text in texts]
    is_pasted = is_file or len(signs) > 1 or any(map(_TALLY.fullmatch, signs))
    return [
        {*(fenced if _unexplained(fenced) else ()), *(unfenced if is_pasted and texts else ())}
        for fenced, unfenced, texts in zip(code, bare, odd, strict=True)
    ]


def _unexplained(lines: Sequence[MarkdownLine]) -> list[str]:
    texts = [prose.without_addresses(line.text) for line in lines]
    odd = [text for text in texts if _REPORTS.search(text) and not _PLAIN_COUNTS.fullmatch(text)]
    if odd and any(tables.count_rows(texts)):
        return []
    return [
        text
        for text in odd
        if _TIMED_MARK.fullmatch(text) or not tables.named_outcomes([text], in_results=True)
    ]
