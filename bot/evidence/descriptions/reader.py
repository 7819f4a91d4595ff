"""Reads a description or a comment: runners' output wherever it stands, then the words round it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.evidence.descriptions import claims, prose, tables
from bot.evidence.descriptions.markdown import MarkdownLine, written_lines
from bot.evidence.descriptions.passages import Passage, Role, split
from bot.evidence.logs.reader import LogReader
from bot.evidence.model import Kind, Reading, Result, Run, Source, Status
from bot.evidence.tally import FAILURES, OpenRun, Tally
from bot.reasons.trackers import trackers_in

MAX_LINKS = 20
_RESULTS_HEADING = re.compile(r"(?i)test|result|verif|valid|checked|\bci\b|测试|验证")
_SAYS_RESULTS = re.compile(r"(?i)result|outcome|结果")
_ERROR = re.compile(
    r"(?:Error|Exception|\berror|ERROR|FATAL): \S|^Traceback \(|^E  +\S"
    r"|Segmentation fault|: Failure$|Check failed: "
)
_BULLET = re.compile(r"[-*+•] +")


def read_description(text: str, source: Source, template: str = "") -> Reading:
    passages = split(written_lines(text, template))
    runs: list[Run] = []
    loose: dict[str, Result] = {}
    found = cut = False
    for passage in passages:
        if passage.role == "example":
            continue
        lines = [line for line in passage.lines if not prose.is_unticked(line.text)]
        tally = _results(lines, in_results=bool(lines and _SAYS_RESULTS.search(lines[0].text)))
        found, cut = found or tally.found, cut or tally.cut
        for run in tally.runs:
            runs.append(replace(run, before=_is_before(passage.role, _gist(run))))
            for test in () if runs[-1].before else run.tests:
                loose.pop(test.name, None)
        loose |= {t.name: t for t in tally.loose if not _is_before(passage.role, t.status)}
    kind, links = _words(passages)
    written = (line.text for passage in passages if passage.role != "example" for line in passage.lines)
    return Reading(
        source,
        Kind.RESULTS if found else kind,
        tuple(runs),
        tuple(loose.values()),
        links,
        cut,
        cites_a_failure=any(_ERROR.search(text) or trackers_in(text) for text in written),
    )


def _gist(run: Run) -> Status:
    return Status.FAILED if run.failed or run.errors else Status.PASSED if run.passed else Status.SKIPPED


def _is_before(role: Role, status: Status) -> bool:
    """A failure or a skip under "Motivation" is the reason for the change, not its result."""
    if status in FAILURES:
        return role in ("before", "background", "mended")
    return role == "before" or (role == "background" and status is Status.SKIPPED)


def _results(lines: Sequence[MarkdownLine], *, in_results: bool) -> Tally:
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
    draft = OpenRun("table")
    for name, status in dict(tables.named_outcomes(texts, in_results=in_results)).items():
        tally.add(draft, name, status)
    rows = list(tables.count_rows(texts))
    for counts in rows:
        tally.summarise(OpenRun("table", counts))
    # Beside a runner's own summary, a sentence only repeats it.
    for counts in () if has_runs or rows else _stated_counts(texts):
        tally.summarise(OpenRun("text", counts))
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
        if stated and tables.is_summary(line):
            groups[-1].setdefault(Status.PASSED, 0)
    return (c for c in groups if Status.PASSED in c or {Status.FAILED, Status.SKIPPED} <= c.keys())


def _words(passages: Sequence[Passage]) -> tuple[Kind, tuple[str, ...]]:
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
        claimed = claimed or claims.is_claim(
            text, in_results=in_results and not line.is_code, is_code=line.is_code
        )
    kind = Kind.LINK if links else Kind.CLAIM if claimed else Kind.NAMES_ONLY if named else Kind.NONE
    return kind, tuple(links)[:MAX_LINKS]
