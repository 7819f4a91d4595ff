"""`.only`, which switches off the tests that do not have it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from bot.evidence.runners import JEST, MOCHA, NODE_TEST, PLAYWRIGHT, VITEST
from bot.model import Flaw, FlawKind, Form, Site
from bot.scan.braces.edits import with_text
from bot.scan.javascript.outline import Block, JsOutline
from bot.scan.javascript.sites import FOCUSES, SiteMaker
from bot.syntax.braces import around
from bot.text import join_words, plural, quote
from bot.vocabulary import Vocabulary

_FORM = Form(noun="`.only`")
_CHOICES = ("if_statement", "switch_case", "ternary_expression", "binary_expression")
# All of a file's focuses switch off the same tests, which are listed under the first few.
_COVERING = 20
_WHOLE_RUN = {MOCHA.name: "Mocha", PLAYWRIGHT.name: "Playwright"}


def focus_sites(outline: JsOutline, vocabulary: Vocabulary) -> Iterator[Site]:
    """One that is under a condition is a tool that somebody has kept on purpose."""
    focuses = {
        block: switch
        for block in outline.blocks
        for switch in block.switches
        if switch.word in FOCUSES
        and block.role != "hook"
        and all(test.type == "true" for test, _ in switch.guards)
        if not any(node.type in _CHOICES for node in around(block.call))
    }
    narrowed: set[Block | None] = {outer for block in focuses for outer in list(block.outward())[1:]}
    if outline.runner == JEST.name:  # It looks only at the tests of the same suite.
        narrowed = {block.parent for block in focuses if block.role == "test"}
    others = [test for test in outline.root.tests() if not _runs(test, focuses, narrowed, outline.runner)]
    dark = outline.tests.selectors(others if outline.runner != NODE_TEST.name else ())
    written = {block.call: (block, switch) for block, switch in focuses.items()}
    for count, (block, switch) in enumerate(written.values()):
        span = (block.call.start_byte, switch.span[1]) if not switch.is_shared else switch.span
        kind = "describe.only" if block.role == "suite" else "test.only"
        site = SiteMaker(outline, vocabulary).site(kind, span, (), [block], dark if count < _COVERING else ())
        removal = with_text(*switch.lifted, outline.source) if switch.lifted else None
        message, is_mild = _harm(
            "".join(outline.source.data[slice(*span)].decode().split())[-40:]
            if switch.word == "only"
            else "only",
            others,
            outline.runner,
        )
        flaw = Flaw(FlawKind.FOCUSED, "only", message, "Take it out before merging.", removal, is_mild)
        yield replace(site, effect="silent", form=_FORM, covers=(site.path,), removal=removal, flaws=(flaw,))


def _runs(test: Block, focuses: Collection[Block], narrowed: Collection[Block | None], runner: str) -> bool:
    """A focused suite runs whole, unless it is narrowed by another focus."""
    focused = next((block for block in test.outward() if block in focuses), None)
    if focused is None or focused.role == "test":
        return focused is not None
    return (test.parent if runner == JEST.name else focused) not in narrowed


def _harm(kind: str, others: Sequence[Block], runner: str) -> tuple[str, bool]:
    """Return what it does, and whether that is little."""
    here = [f"{plural(len(others), 'other test')} of this file"] if others else []
    if runner == NODE_TEST.name:
        dark = join_words([*here, "every other file"])
        return f"Under `--test-only`, this {quote(kind)} switches off {dark}.", True
    if title := _WHOLE_RUN.get(runner):
        dark = join_words([*here, "every other test file of the run"])
        return f"This {quote(kind)} switches off {dark}. {title} does not list them as skipped.", False
    told = f"This {quote(kind)} switches off {here[0] if here else 'any test that is added beside it'}"
    if runner == VITEST.name:
        return f"{told}, and Vitest refuses it in CI.", False
    return f"{told}, and the run stays green.", not here
