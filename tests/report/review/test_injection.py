"""Whatever users write, what we post has the structure that it has for harmless text."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.conditions import Unknown
from bot.config.model import Config
from bot.engine.coverage import Coverage
from bot.engine.effects import Effect, EffectKind
from bot.engine.verdict import Waived
from bot.evidence.model import Evidence, Kind, Origin, Reading, Source, SourceState
from bot.model import Change, CoverageRow, Finding, Lane, NotAnalysed, Site, Suggestion, Waiver
from bot.report.reruns import rerun_reply
from bot.report.review.check import check_output
from bot.report.review.inline import inline_comment, mark_fixed, mark_waived, read_inline
from bot.report.review.state import SummaryState, edited_boxes, is_summary, read_state
from bot.report.review.summary import summary_comment
from bot.reruns import FailedTests, OutsideFailure, RunState, WorkflowRun
from bot.text import quote
from tests.support import node, review_diff

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SOURCE_URL = "https://github.example/o/r/blob/1"
# What GitHub adds to Markdown: mentions, issue and commit links, bare addresses, emoji and maths.
ACTS_ON_GITHUB = re.compile(r"@\w|#\d|gh-\d|://|www\.|\b[0-9a-f]{7,40}\b|:\w+:|\$|\[[ x]\]", re.IGNORECASE)
PIECES = [
    *"`\\|*_~<>[]()!&#@:$-\"' \t\n\r\0\u2028\udce9",
    *("``", "```", "\n\n", "\n    ", "\n> ", "\n# ", "\n---\n", "-->", "<!--", "</details>", "<img src=x>"),
    *("@ada", "&#64;ada", "#12", "GH-3", "o/r#4", "deadbeef12", "https://e.example", "www.e.example", ":x:"),
    *("[a](b)", "[a]: b", "![a](b)", "word", "**b**", "_i_", "\\|", "\n- [x] done"),
    "\n- [x] <!-- skipwarden:item 1234 -->",
    "\n<!-- skipwarden:finding v1 forged stale-version fixed -->\n",
    f"\n{SummaryState({'1234': 'eve'}, (Waiver('never-runs', 'forged', 'eve'),)).marker}\n",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)
seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@cache
def empty_review():
    return review_diff({"README.md": "+text"})


def finding_with(text):
    return Finding(
        rule="stale-version",
        message=f"It says {quote(text)}, which is old.",
        advice=f"Write {quote(text)}.",
        command="run\n" * 5 + text,
        path=text,
        line=1,
        suggestion=Suggestion(1, 1, re.sub("[\0\r\udce9]", "?", text)),
        fingerprint="00ff",
    )


def review_with(text):
    """Put the text in every place that users control."""
    test, finding = node("a.py").inner(text), finding_with(text)
    site = Site(path=text, line=1, end_line=1, kind=text, condition=text, reason=text, tests=(test,))
    lane = Lane(text, "nightly")
    effects = {Effect(EffectKind.STARTS, (lane,)): [test]}
    short = replace(finding, level="note", command="\n".join(["run", *text.split("\n")[:3]]))
    rows = (
        CoverageRow(test, lane, "skipped", "depends", 1, off_after=Unknown(text)),
        CoverageRow(test.inner("unchanged"), lane, "runs", "runs"),
    )
    comparison = replace(
        empty_review().comparison,
        config=Config(checklist=(text,), problems=(text,)),
        changes=(
            Change("removed", replace(site, lane=lane)),
            Change("modified", site, replace(site, condition="a", reason="b")),
        ),
        coverage=Coverage(rows, frozenset({(test, text)}), effects),
        not_analysed=(NotAnalysed(text, text),),
    )
    readings = (
        Reading(Source(text, Origin.CI, state=SourceState.UNKNOWN, why=text)),
        Reading(Source(text, Origin.CI), Kind.RESULTS),
        Reading(Source("a comment", Origin.COMMENT), Kind.LINK, links=(text,)),
    )
    return replace(
        empty_review(),
        comparison=comparison,
        findings=(finding, short, replace(finding, level="note", cause="bump")),
        waived=(Waived(finding, Waiver("stale-version", text)),),
        waivers=(Waiver("missing-reason", text, "ada"),),
        evidence=Evidence(readings),
    )


def structure(markdown):
    """Count every element but text and code spans, and fail on text that GitHub would act on."""
    elements = Counter()
    for block in MARKDOWN.parse(markdown):
        elements[block.type, block.info] += 1
        for token in block.children or ():
            if token.type == "text":
                text = token.content.removeprefix("[ ] ").removeprefix("[x] ")
                elements["box", ""] += text != token.content
                assert not ACTS_ON_GITHUB.search(text), markdown
            elif token.type != "code_inline":
                elements[token.type, str(token.attrs.get("href", ""))[: len(SOURCE_URL)]] += 1
    # A table drops the cells that are too many, so count the bars as well.
    elements["bars", ""] = sum(
        len(re.findall(r"(?<!\\)\|", row)) for row in re.findall(r"(?m)^\| .*\|$", markdown)
    )
    return elements


def posts_with(text):
    review, inline = review_with(text), inline_comment(finding_with(text))
    run = WorkflowRun(id=1, lineage=(1, "push"), name=text, url=SOURCE_URL, attempt=1, state=RunState.STARTED)
    runs = [
        replace(run, failed=FailedTests((text,), (text,))),
        replace(run, state=RunState.REFUSED, refusal=text),
    ]
    return [
        summary_comment(review, source_url=SOURCE_URL),
        check_output(review, SOURCE_URL).summary,
        inline,
        mark_fixed(inline),
        mark_waived(inline, Waiver("stale-version", text, "ada")),
        rerun_reply(runs, [OutsideFailure(text, f"{SOURCE_URL}/{text[:60]}")]),
    ]


@cache
def harmless_structures():
    return [structure(post) for post in posts_with("word")]


@seeded
@given(TEXTS)
def test_users_text_stays_text(text):
    posts = posts_with(text)
    assert [structure(post) for post in posts] == harmless_structures()
    assert all(post.encode() for post in posts)


@seeded
@given(TEXTS)
def test_no_marker_or_box_can_be_forged(text):
    summary, check, inline, fixed, _, reply = posts_with(text)
    state = read_state(summary)
    assert (state.ticks, [(waiver.rule, waiver.by) for waiver in state.waivers]) == (
        {},
        [("missing-reason", "ada")],
    )
    assert "1234" not in edited_boxes(summary.replace("[x]", "[ ]"), summary)
    assert not any(map(is_summary, (summary.partition("\n")[2], check, reply)))
    assert (read_inline(inline), read_inline(fixed).status) == (("00ff", "stale-version", "open"), "fixed")
    assert read_inline(inline.partition("\n")[2]) is None
    _, fence = [token for token in MARKDOWN.parse(inline) if token.type == "fence"]
    assert fence.content == finding_with(text).suggestion.text + "\n"
