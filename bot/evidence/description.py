"""Reads a description or a comment: runners' output wherever it stands, then the words round it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from bot.evidence import prose, tables
from bot.evidence.log import LogReader
from bot.evidence.markdown import Line, written_lines
from bot.evidence.model import Kind, Reading, Result, Run, Source, Status
from bot.evidence.tally import FAILURES, Draft, Tally

MAX_LINKS = 20
Role = Literal["current", "before", "background", "example"]

# The first that matches decides.
_LABELS: tuple[tuple[Role, str], ...] = (
    ("example", r"(?:expected|example|sample)(?: (?:output|results?|outcome|behaviou?r))?\W*$"),
    ("example", r".*\b(?:should (?:see|show|print|look)|for example|e\.g\.)"),
    ("current", r".*\b(?:after|now|with (?:this|the|my)|before (?:merg|push|submit)\w+)\b|(?:修改|修复)后"),
    ("before", r"(?:before|previously|earlier|baseline|on (?:main|master))\b|(?:修改|修复)前"),
    ("before", r".*\((?:before|main|master|baseline)\)"),
    ("before", r".*\b(?:before|without) (?:this|the|my) (?:pr|change|fix|patch|commit)"),
    ("background", r".*\b(?:used to|previously|originally|(?:was|were) (?:failing|disabled|skipped))\b"),
    ("background", r"(?:motivation|problem|background|context|root cause|why|issue|bug|error)\W*$"),
)
_ROLES = tuple((role, re.compile(pattern, re.IGNORECASE)) for role, pattern in _LABELS)
_INLINE_LABEL = re.compile(r"[-* ]*(before|after)\b[^:]{0,30}:[* ]*(\S.*)", re.IGNORECASE)
_LABEL_IN_CODE = re.compile(r"# (?:before|after)\b|(?:before|after)(?: [\w ]{1,30})?:$", re.IGNORECASE)
_RESULTS_HEADING = re.compile(r"(?i)test|result|verif|valid|checked|\bci\b|测试|验证")
_BULLET = re.compile(r"[-*+•] +")


@dataclass
class _Passage:
    """Lines that all show the same state of the code."""

    role: Role = "current"
    lines: list[Line] = field(default_factory=list)
    is_one_block: bool = False


def read_description(text: str, source: Source, template: str = "") -> Reading:
    passages = list(_passages(written_lines(text, template)))
    runs: list[Run] = []
    loose: dict[str, Result] = {}
    found = cut = False
    for passage in passages:
        if passage.role == "example":
            continue
        tally = _results([line for line in passage.lines if not prose.is_unticked(line.text)])
        found, cut = found or tally.found, cut or tally.cut
        for run in tally.runs:
            runs.append(replace(run, before=_is_before(passage.role, bool(run.failed or run.errors))))
            for test in () if runs[-1].before else run.tests:
                loose.pop(test.name, None)
        loose |= {t.name: t for t in tally.loose if not _is_before(passage.role, t.status in FAILURES)}
    kind, links = _words(passages)
    return Reading(source, Kind.RESULTS if found else kind, tuple(runs), tuple(loose.values()), links, cut)


def _is_before(role: Role, failed: bool) -> bool:
    """A failure under "Motivation" is the reason for the change, not its result."""
    return role == "before" or (role == "background" and failed)


def _role(line: Line) -> Role | None:
    """What a heading or a label such as "Before:" says of the output under it."""
    label = line.text.strip("#*_>- ")
    if line.is_code:
        is_label = bool(_LABEL_IN_CODE.match(line.text))
    else:
        is_label = line.is_heading or label.endswith((":", "：")) or len(label.split()) <= 3
    if not is_label or len(label) > 200:
        return None
    role = next((role for role, pattern in _ROLES if pattern.match(label)), None)
    if role in ("background", "example") and not (line.is_heading or label.endswith(":")):
        return None
    return role or ("current" if line.is_heading else None)


def _passages(lines: Sequence[Line]) -> Iterator[_Passage]:
    passage = _Passage()
    for line in lines:
        inline = None if line.is_code else _INLINE_LABEL.match(line.text)
        if inline and not re.search(r"(?i)\bafter\b", inline[2]):
            yield passage
            role: Role = "before" if inline[1].lower() == "before" else "current"
            yield _Passage(role, [replace(line, text=inline[2])])
            passage = _Passage(role, is_one_block=True)
            continue
        # A label speaks of the one block under it.
        left_block = not line.is_code and passage.lines and passage.lines[-1].is_code
        if (new := _role(line)) or (left_block and passage.is_one_block and passage.role != "current"):
            yield passage
            passage = _Passage(new or "current", is_one_block=not (line.is_heading and new == "background"))
        passage.lines.append(line)
    yield passage


def _results(lines: Sequence[Line]) -> Tally:
    tally = Tally()
    log = LogReader(tally)
    written = []
    for line in lines:
        text = line.text
        if not line.is_code:
            bullet = _BULLET.match(text)
            text = (
                text[bullet.end() if bullet else 0 :].replace("`", "").removeprefix("**").removesuffix("**")
            )
        # In a quotation only a runner's own output counts: the words may be a reviewer's request.
        if not (text and log.read_line(text)) and not line.is_quoted:
            written.append(line)
    has_runs = bool(tally.runs)
    texts = [prose.without_addresses(line.text) for line in written]
    draft = Draft("table")
    for name, status in dict(tables.named_outcomes(texts)).items():
        tally.add(draft, name, status)
    rows = list(tables.count_rows(texts))
    for counts in rows:
        tally.summarise(Draft("table", counts))
    # Beside a runner's own summary, a sentence only repeats it.
    for counts in () if has_runs or rows else _stated_counts(texts):
        tally.summarise(Draft("text", counts))
    return tally


def _stated_counts(lines: Sequence[str]) -> Iterator[Counter[Status]]:
    """Counts in sentences and lists. "3 skipped tests" alone describes the change, not a run."""
    groups: list[Counter[Status]] = [Counter()]
    for line in lines:
        stated = list(tables.sentence_counts(line.replace("|", ":").replace(" : ", ": ")))
        for counts in stated or [Counter()]:
            if not counts or counts.keys() & groups[-1].keys():
                groups.append(Counter())
            groups[-1].update(counts)
        if stated and tables.has_duration(line):
            groups[-1].setdefault(Status.PASSED, 0)
    return (c for c in groups if Status.PASSED in c or {Status.FAILED, Status.SKIPPED} <= c.keys())


def _words(passages: Sequence[_Passage]) -> tuple[Kind, tuple[str, ...]]:
    links: dict[str, None] = {}
    claimed = named = in_results = False
    for role, line in ((passage.role, line) for passage in passages for line in passage.lines):
        if line.is_heading:
            in_results = bool(_RESULTS_HEADING.search(line.text))
        if line.is_quoted:
            continue
        text = prose.without_addresses(line.text)
        named = named or prose.names_tests(text)
        if role == "example" or prose.is_unticked(line.text):
            continue
        links |= dict.fromkeys(prose.links(line.text, in_results=in_results and not line.is_code))
        claimed = claimed or prose.is_claim(text, in_results=in_results and not line.is_code)
    kind = Kind.LINK if links else Kind.CLAIM if claimed else Kind.NAMES_ONLY if named else Kind.NONE
    return kind, tuple(links)[:MAX_LINKS]
