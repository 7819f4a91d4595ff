"""Reads a description or a comment: runners' output wherever it stands, then the words round it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from bot.evidence.descriptions import claims, prose, tables
from bot.evidence.descriptions.markdown import MarkdownLine, written_lines
from bot.evidence.descriptions.passages import Passage, Role, split
from bot.evidence.descriptions.unknown_output import unknown_output
from bot.evidence.logs.crashes import CRASH
from bot.evidence.logs.reader import LogReader
from bot.evidence.model import Kind, Origin, Reading, Result, Run, Source, Status
from bot.evidence.tally import FAILURES, OpenRun, Tally
from bot.reasons.trackers import trackers_in

MAX_LINKS = 20
_RESULTS_HEADING = re.compile(r"(?i)test|result|verif|valid|checked|\bci\b|测试|验证")
_SAYS_RESULTS = re.compile(r"(?i)result|outcome|结果")
_ERROR = re.compile(
    r"(?:Error|Exception|\berror|ERROR|FATAL): \S|^Traceback \(|^E  +\S"
    r"|Segmentation fault|: Failure$|Check failed: "
)
_PLATFORM_LABEL = re.compile(
    r"[#*\- ]*+(?:(?:tested|verified|results?|output|run|ran|after) )?(?:on )?"
    r"([a-z]\w{1,15})(?: [\d.]++)?[:* ]*+",
    re.IGNORECASE,
)
_NOT_OF_THE_CHANGE = ("before", "earlier", "history", "background")
_BULLET = re.compile(r"[-*+•] +")


def read_description(text: str, source: Source, template: str = "", *, is_output: bool = False) -> Reading:
    """`is_output` is for a file with no sign of Markdown, which a program more likely wrote than a person."""
    # A maintainer who quotes a log in a reply does not vouch for it.
    visible = [
        line for line in written_lines(text, template) if not (source.is_maintainers and line.is_quoted)
    ]
    passages = split(visible)
    shown = [passage for passage in passages if passage.role != "example"]
    runs: list[Run] = []
    loose: dict[str, Result] = {}
    runners: dict[str, None] = {}
    found = cut = has_unread = has_failure_aside = False
    logs = [_read_logs(passage.lines) for passage in shown]
    unknown = unknown_output([written for _, written in logs], is_file=is_output)
    for passage, (tally, rest), unread in zip(shown, logs, unknown, strict=True):
        in_results = bool(passage.lines and _SAYS_RESULTS.search(passage.lines[0].text))
        _read_written([line for line in rest if line not in unread], tally, in_results=in_results)
        found, cut = found or tally.found, cut or tally.cut
        has_unread |= bool(unread) and not tally.found and passage.role not in _NOT_OF_THE_CHANGE
        runners |= dict.fromkeys(tally.runners)
        label = _platform_label(passage.lines)
        # Output in a quotation is the old news that a reply answers.
        is_news = source.origin is Origin.COMMENT and not any(
            q.is_quoted and q.is_code for q in passage.lines
        )
        aside = _set_aside(passage.role, is_news=is_news)
        statuses = {*map(_gist, tally.runs), *(test.status for test in tally.loose)}
        has_failure_aside |= bool(statuses.intersection(aside, FAILURES))
        for run in tally.runs:
            is_before = _gist(run) in aside
            runs.append(replace(run, before=is_before, place=f"{run.place} {label}".strip()))
            for test in () if is_before else run.tests:
                loose.pop(test.name, None)
        current = (test for test in tally.loose if test.status not in aside)
        loose |= {test.name: replace(test, place=f"{test.place} {label}".strip()) for test in current}
    kind, links = _words(passages)
    written = [line for passage in shown for line in passage.lines]
    errors = [
        line for line in written if _ERROR.search(line.text) or (line.is_code and CRASH.search(line.text))
    ]
    return Reading(
        source,
        Kind.RESULTS if found else Kind.UNKNOWN if has_unread and not links else kind,
        tuple(runs),
        tuple(loose.values()),
        links,
        cut,
        cites_a_failure=bool(errors) or any(trackers_in(line.text) for line in written),
        shows_an_error=any(line.is_code for line in errors),
        claims_a_pass=kind is Kind.CLAIM,
        has_failure_aside=has_failure_aside,
        runners=tuple(runners),
        has_unread_output=has_unread,
    )


def _platform_label(lines: Sequence[MarkdownLine]) -> str:
    """The word of a label such as "On ROCm 7:" just above the output. A longer text may name several."""
    start = next((at for at, line in enumerate(lines) if line.is_code), 0)
    above = next((line.text for line in reversed(lines[:start]) if line.text), "")
    return label[1] if (label := _PLATFORM_LABEL.fullmatch(above)) else ""


def _gist(run: Run) -> Status:
    return Status.FAILED if run.failed or run.errors else Status.PASSED if run.passed else Status.SKIPPED


def _set_aside(role: Role, *, is_news: bool) -> Collection[Status]:
    """A failure or a skip under "Motivation" is the reason for the change, not its result."""
    bad_news = {*FAILURES, Status.SKIPPED}
    if role in ("before", "earlier"):
        return set(Status) - bad_news if is_news and role == "earlier" else set(Status)
    if role == "history" or (role == "background" and not is_news):
        return bad_news
    return FAILURES if role == "mended" and not is_news else ()


def _read_logs(lines: Sequence[MarkdownLine]) -> tuple[Tally, list[MarkdownLine]]:
    """Also return the lines that no runner's reader took."""
    tally = Tally()
    log = LogReader(tally)
    written, was_code = [], False
    for line in (line for line in lines if not prose.is_unticked(line.text)):
        text = line.text
        if line.is_code != was_code:  # A test that the prose names did not begin the output under it.
            tally.break_off()
        was_code = line.is_code
        if text:
            log.consoles.read_line(line.indent, text)
        if not line.is_code:
            bullet = _BULLET.match(text)
            text = (
                text[bullet.end() if bullet else 0 :].replace("`", "").removeprefix("**").removesuffix("**")
            )
        # In a quotation only a runner's own output counts: the words may be a reviewer's request.
        if not (text and log.read_line(text)) and not line.is_quoted:
            written.append(line)
    log.end()
    return tally, [line for line in written if not log.consoles.has_read(line.text)]


def _read_written(lines: Sequence[MarkdownLine], tally: Tally, *, in_results: bool) -> None:
    has_runs = bool(tally.runs)
    texts = [prose.without_addresses(line.text) for line in lines]
    draft = OpenRun("table")
    for name, status in dict(tables.named_outcomes(texts, in_results=in_results)).items():
        tally.add(draft, name, status)
    rows = list(tables.count_rows(texts))
    for counts in rows:
        tally.summarise(OpenRun("table", counts))
    # Beside a runner's own summary, a sentence only repeats it.
    for counts in () if has_runs or rows else _stated_counts(texts):
        tally.summarise(OpenRun("text", counts))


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
