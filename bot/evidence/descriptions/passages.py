"""Splits a description by what its output shows: this change, the code before it, or an example."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from bot.evidence.descriptions import claims, prose
from bot.evidence.descriptions.markdown import MarkdownLine
from bot.evidence.logs.reader import LogReader
from bot.evidence.tally import Tally

# Under "background", bad news is the reason for the change, or beside the point; a pass still counts.
# Under "mended" only a failure is: "they pass now" is just what people say under a run of skips.
# A comment more likely reports news, so there only the plain "before" and "history" set bad news aside.
# "earlier" merely begins like "before", as "Main problem:" does; "history" is a plain "background".
Role = Literal["unlabelled", "current", "before", "earlier", "history", "background", "mended", "example"]

_CHANGE = r"(?:(?:this|the|my|these) )?(?:pr|changes?|fix|patch|commit|diff)\b"
_TRUNK = r"(?:upstream[ /]|origin/)?(?:main|master|trunk)\b"
_BEFORE = rf"(?:(?:before|previously|earlier|baseline|unpatched|pre-?fix|(?:on )?{_TRUNK})|(?:修改|修复)前)"
# The first that matches decides.
_LABELS: tuple[tuple[Role, str], ...] = (
    ("example", r"(?:expected|example|sample)(?: (?:output|results?|outcome|behaviou?r))?\W*$"),
    ("background", r".*\bfail.*\b(?:for example|e\.g\.)"),
    ("example", r".*\b(?:should (?:see|show|print|look)|for example|e\.g\.)"),
    ("history", r".*\bskipped\b.*\bas (?:intended|expected)\b"),
    ("background", r".*\b(?:unrelated|pre-?existing|right now)\b"),
    ("current", rf".*\b(?:now|(?:after|with|w/) {_CHANGE}|before (?:merg|push|submit)\w+)|(?:修改|修复)后"),
    ("current", r"(?:this (?:pr|branch|change|patch)|patched|post-?fix|new)\W*$"),
    ("current", rf"(?!before).*\b(?:rebas|merg|cherry|appl[iy]|based)[\w-]*(?: \w+){{0,3}} on {_TRUNK}"),
    ("before", rf"{_BEFORE}(?: branch)?(?: \(.*\))?\W*$"),
    ("before", rf".*(?:\((?:before|main|master|baseline)\)|\bon {_TRUNK}\W*$)"),
    ("before", rf".*\b(?:before|without|w/o|prior to) (?:{_CHANGE}|(?:it|this)\W*$)"),
    ("before", r"(?:old|original|previous)(?: (?:behaviou?r|code|output|results?|run))?\W*$"),
    ("earlier", _BEFORE),
    ("history", r".*\b(?:used to|previously|originally|revert(?:ing|ed))\b"),
    ("history", r"(?:the )?(?:original|old) (?:problem|issue|bug|error|failure)(?: log| message)?\W*$"),
    ("history", r"(?:this )?fixes(?: (?:this|the|following|failures?|errors?))*\W*$"),
    ("background", r".*\b(?:was|were) (?:failing|disabled|skipped)\b"),
    ("background", r".*\b(?:currently|today|(?:began|started) (?:to )?(?:fail|crash))"),
    ("background", r"(?:this )?fix(?:es)?\W*$|.*\bfix(?:es)?\b.*\b(?:following|failures?|errors?)\W*$"),
    ("background", r"(?:motivation|purpose|background|context|root cause|why|repro\w*|symptoms?)\W*$"),
    ("background", r"(?:the )?(?:problem|issue|bug|error|failure)(?: log| message)?\W*$"),
    ("current", r".*\b(?:after|still)\b|(?:tested|verified|validated|verification|validation)\b"),
)
_ROLES = tuple((role, re.compile(pattern, re.IGNORECASE)) for role, pattern in _LABELS)
_RESULTS_HEADING = re.compile(
    r"(?i)result|outcome|verif|valid|tested|^(?:\w+ )?testing\W*$|^(?:accuracy |unit )?tests?(?: plan)?\W*$"
    r"|测试|验证"
)
_INLINE_LABEL = re.compile(r"[-* ]*(before|after)\b[^:]{0,30}:[* ]*(\S.*)", re.IGNORECASE)
_LABEL_IN_CODE = re.compile(r"# (?:before|after)\b|(?:before|after)(?: [\w ]{1,30})?:$", re.IGNORECASE)
_CHECKOUT = re.compile(rf"\$ git (?:checkout|switch) ({_TRUNK}$)?")
_INTRODUCES = re.compile(r"(?i)\b(?:fail|error|crash|before|without|after|now)")
_LAST_SENTENCE = re.compile(r".*(?<!\be\.g)[.!?] +(?=\w)")
_FIXED = re.compile(r"(?i)\b(?:fixed|resolved|th(?:e|is) fix|fixes (?:it|this|that))\b|已修复")
_BY_NOW = re.compile(r"(?i)\b(?:now|no longer|any ?more|with th(?:is|e fix))\b")
_MAX_LABEL = 200
_BOLD_LEVEL = 7


@dataclass
class Passage:
    """Lines that all show the same state of the code."""

    role: Role
    lines: list[MarkdownLine] = field(default_factory=list)


def split(lines: Sequence[MarkdownLine]) -> list[Passage]:
    """Unlabelled output is mended where the author goes on to say so."""
    passages = list(_passages(lines))
    is_mended = False
    for passage in reversed(passages):
        if is_mended and passage.role == "unlabelled":
            passage.role = "mended"
        is_mended = is_mended or any(map(_says_mended, passage.lines))
    return passages


def _says_mended(line: MarkdownLine) -> bool:
    if line.is_code or line.is_quoted or prose.is_box(line.text):
        return False
    sentences = prose.asserted_sentences(line.text)
    is_fixed = any(_FIXED.search(sentence) and not claims.is_denied(sentence) for sentence in sentences)
    return is_fixed or bool(_BY_NOW.search(line.text) and claims.is_claim(line.text, in_results=False))


def _passages(lines: Sequence[MarkdownLine]) -> Iterator[Passage]:
    """A heading speaks for its section, and a label for the one block of output under it."""
    sections: list[tuple[int, Role]] = [(0, "unlabelled")]
    passage = Passage("unlabelled")
    block: list[MarkdownLine] = []
    lead_ins = _lead_ins(lines)
    for at, line in enumerate(lines):
        role: Role | None = None
        if line.is_code:
            block.append(line)
            role = _role_in_code(line.text)
        else:
            if block and not _is_only_a_command(block):
                yield passage
                passage = Passage(sections[-1][1])
            block = []
            inline = _INLINE_LABEL.match(line.text)
            if inline and not re.search(r"(?i)\bafter\b", inline[2]):
                is_before = inline[1].lower() == "before"
                role = (
                    (_role(line.text.partition(":")[0].strip("-* ")) or "earlier") if is_before else "current"
                )
                line = replace(line, text=inline[2])
            elif line.is_heading:
                role = _enter(sections, line.text)
            elif line.indent < 4 or not line.text[:1].islower():  # Unfenced output has its own "error:".
                role = _role_of_label(line.text, is_lead_in=at in lead_ins)
        if role:
            yield passage
            passage = Passage(role)
        passage.lines.append(line)
    yield passage


def _lead_ins(lines: Sequence[MarkdownLine]) -> set[int]:
    """The last line of prose before each block of code."""
    filled = [at for at, line in enumerate(lines) if line.text]
    return {at for at, following in pairwise(filled) if lines[following].is_code}


def _enter(sections: list[tuple[int, Role]], heading: str) -> Role:
    title = heading.strip("#*_ ")
    role = _role(title) or ("current" if _RESULTS_HEADING.search(title) else None)
    level = len(heading) - len(heading.lstrip("#")) or _BOLD_LEVEL
    while sections[-1][0] >= level:
        sections.pop()
    role = role or sections[-1][1]
    # People often write "Before" as a heading and then go on in prose, so it is only a label.
    sections.append((level, sections[-1][1] if role in ("before", "earlier", "example") else role))
    return role


def _role(label: str) -> Role | None:
    if len(label) > _MAX_LABEL:
        return None
    return next((role for role, pattern in _ROLES if pattern.match(label)), None)


def _role_of_label(text: str, *, is_lead_in: bool) -> Role | None:
    label = text.strip("#*_>- ")
    if earlier := _LAST_SENTENCE.match(label):
        label = label[earlier.end() :]
    is_short = len(label.split()) <= 3
    if label.endswith((":", "：")) or (is_lead_in and (is_short or _INTRODUCES.search(label))):
        return _role(label)
    is_frame = label.endswith("()")  # Go's stack traces end in `main.main()`.
    role = _role(label) if is_short and not (earlier or is_frame) else None
    return role if role in ("before", "earlier", "current") else None


def _role_in_code(text: str) -> Role | None:
    if checkout := _CHECKOUT.match(text):
        return "before" if checkout[1] else "current"
    return _role(text.strip("# ")) if _LABEL_IN_CODE.match(text) else None


def _is_only_a_command(block: Sequence[MarkdownLine]) -> bool:
    if not any(prose.is_command(line.text) for line in block[:3]):
        return False
    log = LogReader(Tally())
    return not any(log.read_line(line.text) or log.consoles.is_wanted for line in block if line.text)
