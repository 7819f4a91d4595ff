"""Results that a person wrote down: tables, lists of tests with marks, and counts in a sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from bot.evidence.descriptions.prose import asserted_sentences, is_about_other_checks
from bot.evidence.model import Status

_WORDS = {
    Status.XFAILED: r"xfail(?:ed|s)?|expected(?:ly)? fail(?:ed|ures?)",
    Status.XPASSED: r"xpass(?:ed|es)?",
    Status.PASSED: r"pass(?:ed|es|ing)?|ok|succe(?:ss|eded|ssful)|通过|成功",
    Status.FAILED: r"fail(?:ed|s|ing|ures?)?|失败",
    Status.SKIPPED: r"skip(?:ped|s)?|unsupported|ignored|跳过",
    Status.ERROR: r"errors?|错误",
}
_MARKS = {
    Status.PASSED: r"[✅✔✓☑🟢]|:(?:white_check_mark|heavy_check_mark|green_circle):",
    Status.FAILED: r"[❌✖✗✘🔴]|:(?:x|red_circle):",
    Status.SKIPPED: r"[⏭⏩]|:(?:fast_forward|next_track_button):",
}
_ANY_WORD, _ANY_MARK = "|".join(_WORDS.values()), "|".join(_MARKS.values())
_WORD = re.compile("|".join(f"(?P<{s}>{words})" for s, words in _WORDS.items()), re.IGNORECASE)
_MARK = re.compile("|".join(f"(?P<{s}>{marks})" for s, marks in _MARKS.items()))
_VERDICT = re.compile(rf"(?:(?:now|all) )?({_ANY_WORD})(?: ?\(.*| (?:on|in) .*| [\d.]+ ?m?s|[.!]?)", re.I)
_NAME = re.compile(
    r"(?:[\w./-]+(?:::|\.)\w+(?:::|\.)|[\w./-]+::|\w+\.)?test(?!(?:s|ed|ing)$)\w+(?:\[[^\]]*\])?"
    r"|[\w./-]+\.(?:py|mlir|ll|c|cc|cpp|test)(?:::\w+){0,2}|[A-Z][\w/]+\.[A-Z][\w/]+|//[\w/.:-]+|\w+Tests?"
)
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +(?:\[[xX]\] +)?")
_GAP = re.compile(r"\s{2,}|\t")
_DECORATION = str.maketrans("", "", "`*\ufe0f")
_NUMBER = r"\d{1,3}(?:,\d{3}){1,2}|\d{1,9}"
_NOUNS = r"(?:[a-z-]{2,20} ){0,2}?(?:tests?|cases?|testcases?|variants?|specs?|targets?)"
_COUNT_FIRST = re.compile(
    rf"(?<![\w#.,/:=-])({_NUMBER})(?: ?(?:/|of|out of) ?(?:{_NUMBER}))? (?:{_NOUNS} )?"
    rf"(?:(?:are|were|have|now|all|still) ){{0,2}}({_ANY_WORD})\b"
    r"(?!(?<=passes) (?:to|for|of|that|from|in the)\b|(?<=failing) tests?\b)"
    r"(?! (?:attempts?|tries|times|runs?|builds?|jobs?|over|through|messages?|decorators?)\b)",
    re.IGNORECASE,
)
_WORD_FIRST = re.compile(
    rf"(?<![a-z_-])({_ANY_WORD})(?: ?[:=：] ?| ?\(?(?=\d+ ?/ ?\d)|(?<![a-z]) ?| (?=\d+(?:[.,;]|$)))"
    rf"({_NUMBER})(?![\w%]|\.\d)",
    re.IGNORECASE | re.ASCII,
)
_CHINESE_COUNT = re.compile(r"(?<!\d)(\d{1,9}) ?[个条项](?:测试)?(?:用例|单测)?(?:全部|均)?(通过|失败|跳过)")
_DURATION = re.compile(r"(?:failed|skipped|errors?|warnings?|deselected) in \d+\.\d+s")
_ONLY_COUNTS = re.compile(r"\W*(?:\d{1,9} (?:failed|skipped|xfailed|deselected|warnings?|errors?)\W*)+")
# Alone, these count a compiler's passes or name an HTTP status.
_AMBIGUOUS = re.compile(r"(?i)\d (?:passes|ok|success|passing tests)\b")
_ALL_PASSED = re.compile(
    r"(?i)\b(?:ran(?= [^.]{0,50}\ball (?:of them )?pass)|passed) "
    r"(?:all )?(\d{1,9})(?: of \1)? (?:\w+ )?tests\b"
)
_BUCK = re.compile(r"[✓✗] (Pass|Fail): \S+ - (test\w+) \(([\w.]+)\)")
_ARROW = re.compile(r"→|➡|[-=]>")
_SHOUTED = re.compile(rf"\b(?:FAIL(?:ED)?|SKIPPED|ERROR)\b|{_MARKS[Status.FAILED]}")
_VERSION = re.compile(r"\d+(?:\.\d+)+")
_OTHER_SUMMARY = re.compile(r"All tests passed \(\d+ assertions? in (\d{1,9}) test cases?\)")
# Columns that tell of the old code, or of something other than a run.
_OTHER_COLUMN = re.compile(
    r"\b(?:before|main|master|trunk|base(?:line)?|old|without|w/o|previous(?:ly)?|prior|was|pre|unpatched"
    r"|original(?:ly)?|expected|reason|why|notes?|action|issue|problem|flaky|skip(?:ped)?|disabled)\b",
    re.IGNORECASE,
)

Counts = Counter[Status]


def _status(pattern: re.Pattern[str], text: str) -> Status | None:
    match = pattern.fullmatch(text)
    return Status(match.lastgroup) if match and match.lastgroup else None


def _verdict(cell: str) -> Status | None:
    """A cell that is an outcome and no more: "✅ Enabled" tells of a change, not of a run."""
    cell = _ARROW.split(cell)[-1]
    mark = _MARK.search(cell)
    words = _MARK.sub("", cell).strip(" :-–—→>.()")
    if match := _VERDICT.fullmatch(words):
        return _status(_WORD, match[1])
    return _status(_MARK, mark[0]) if mark and re.fullmatch(r"(?:[\d.]+ ?(?:m?s|min))?", words) else None


def _cells(line: str) -> list[str]:
    line = line.translate(_DECORATION)
    cells = line.strip("|").split("|") if "|" in line else _GAP.split(line)
    return [cell.strip(" :") for cell in cells]


def named_outcomes(lines: Sequence[str], *, in_results: bool) -> list[tuple[str, Status]]:
    """Tests with an outcome beside them.

    A list with no pass, such as "test_a: fails on ROCm", gives the reasons for the change, unless it
    stands under a heading for results or has a runner's capitals.
    """
    found: list[tuple[str, Status]] = []
    header: list[str] = []
    is_shouted = False
    for line in lines:
        cells = _cells(line)
        outcomes = _row_outcomes(cells, header) if len(cells) > 1 else []
        if not outcomes and len(cells) > 1 and not header:
            header = cells
        elif not outcomes and "|" not in line:
            header = header if line.strip("-= ") == "" and line else []
            outcomes = _item_outcome(line)
        found += outcomes
        is_shouted = is_shouted or bool(outcomes and _SHOUTED.search(line))
    return found if in_results or is_shouted or any(s is Status.PASSED for _, s in found) else []


def _current_cells(cells: list[str], header: list[str]) -> list[str]:
    """Of columns that differ only in a version, the last is the one that the change is for."""
    titles = (header + [""] * len(cells))[: len(cells)]
    columns = {
        _VERSION.sub("", title) if _VERSION.search(title) else at: cell
        for at, (title, cell) in enumerate(zip(titles, cells, strict=True))
        if not _OTHER_COLUMN.search(title)
    }
    return list(columns.values())


def _row_outcomes(cells: list[str], header: list[str]) -> list[tuple[str, Status]]:
    name = next((cell for cell in cells if _NAME.fullmatch(cell)), None)
    if not name and "result" in "".join(header[1:]).casefold() and not is_about_other_checks(cells[0]):
        name = cells[0]
    statuses = {_verdict(cell) for cell in _current_cells(cells, header)} if name else set()
    # Columns are often platforms, and a pass on one beats a skip on another.
    order = (Status.FAILED, Status.ERROR, Status.PASSED, Status.XPASSED, Status.XFAILED, Status.SKIPPED)
    return [(name or "", status) for status in order if status in statuses][:1]


def _item_outcome(line: str) -> list[tuple[str, Status]]:
    line = line.translate(_DECORATION)
    if buck := _BUCK.match(line):
        return [(f"{buck[3]}.{buck[2]}", Status.PASSED if buck[1] == "Pass" else Status.FAILED)]
    bullet = _BULLET.match(line)
    words = line[bullet.end() if bullet else 0 :].split()
    for at, word in enumerate(words[:2]):
        if _NAME.fullmatch(name := word.rstrip(":")):
            rest = " ".join(words[:at] + words[at + 1 :])
            # "test_sum passes" and "Skip test_sum" are sentences.
            is_sentence = name == word and rest[:1].isalpha() and rest[1:2].islower() and rest != "ok"
            is_sentence &= words[0].isalpha() if at else rest[:1].islower()
            status = None if is_sentence else _verdict(rest)
            return [(name, status)] if status else []
    return []


def count_rows(lines: Iterable[str]) -> Iterator[Counts]:
    """Each row of each table that has a column of passes."""
    columns: dict[int, Status] = {}
    header = ""
    for line in lines:
        cells = _cells(line)
        labels = {at: status for at, cell in enumerate(cells) if (status := _column(cell))}
        if Status.PASSED in labels.values() and len(cells) > 1 and not any(c.isdigit() for c in cells):
            columns, header = labels, line
        elif not line:
            columns = {}
        elif columns:
            cells = cells if "|" in header else _aligned(header, line, cells)
            numbers = {s: re.match(_NUMBER, cells[at]) for at, s in columns.items() if at < len(cells)}
            if counts := Counter({s: _number(match[0]) for s, match in numbers.items() if match}):
                yield counts


def _column(cell: str) -> Status | None:
    words = _MARK.sub("", cell).casefold().replace("tests", "").removesuffix("total").strip(" #/")
    return _status(_WORD, words) or (None if words else _status(_MARK, cell))


def _aligned(header: str, line: str, cells: list[str]) -> list[str]:
    """In a table laid out with spaces, an empty cell shows only in where the others stand."""
    titles = list(re.finditer(r"\S+(?: \S+)*", header))
    if len(titles) == len(cells):
        return cells
    return [line[max(0, title.start() - 1) : title.end() + 1].strip() for title in titles]


def sentence_counts(line: str) -> Iterator[Counts]:
    """Counts that a line states as fact. A status counted again begins another run."""
    counts: Counts = Counter()
    line = _MARK.sub("", line.translate(_DECORATION))
    for sentence in asserted_sentences(line):
        if is_about_other_checks(sentence):
            continue
        for status, number in _counts_in(sentence):
            if status in counts:
                yield counts
                counts = Counter()
            counts[status] = number
    if counts:
        yield counts


def is_summary(line: str) -> bool:
    """Whether counts with no pass are a runner's summary: they have its duration, or stand alone."""
    return bool(_DURATION.search(line) or _ONLY_COUNTS.fullmatch(line))


def _counts_in(sentence: str) -> list[tuple[Status, int]]:
    if match := _OTHER_SUMMARY.search(sentence) or _ALL_PASSED.search(sentence):
        return [(Status.PASSED, int(match[1]))]
    pairs = max(
        [(word, number) for number, word in _COUNT_FIRST.findall(sentence)],
        [(word, number) for number, word in _CHINESE_COUNT.findall(sentence)],
        _WORD_FIRST.findall(sentence),
        key=len,
    )
    if len(pairs) == 1 and _AMBIGUOUS.search(sentence) and not re.search(r"\d ?/ ?\d", sentence):
        return []
    counts = [(status, _number(number)) for word, number in pairs if (status := _status(_WORD, word))]
    total = re.search(r"Tests run: (\d{1,9})", sentence)
    if total and counts:
        counts.append((Status.PASSED, max(0, int(total[1]) - sum(number for _, number in counts))))
    return counts


def _number(text: str) -> int:
    return int(text.replace(",", ""))
