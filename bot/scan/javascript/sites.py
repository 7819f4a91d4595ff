"""Skips that are part of a declaration, as `describe.skip(…)` and `{ skip: true }` are."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tree_sitter import Node

from bot.conditions import ALWAYS
from bot.evidence.runners import MOCHA, NODE_TEST, VITEST
from bot.model import Flaw, FlawKind, Selector, Site
from bot.scan.braces.branches import FUNCTIONS, Branch, Branches
from bot.scan.braces.edits import with_text
from bot.scan.braces.sites import Span
from bot.scan.braces.systems import Systems
from bot.scan.javascript.callees import WORDS, JsSwitch
from bot.scan.javascript.guards import PLATFORM, JsMeaning
from bot.scan.javascript.outline import Block, JsOutline
from bot.syntax.braces import is_text, parts, written_text
from bot.vocabulary import Vocabulary

XFAILS = ("fail", "fails", "failing", "{fails}")
FOCUSES = ("only", "{only}")


class SiteMaker:
    """Makes one site, and remembers what was wrong in the guards that it read for it."""

    def __init__(self, outline: JsOutline, vocabulary: Vocabulary) -> None:
        self._outline, self._vocabulary = outline, vocabulary
        self._meaning = JsMeaning(outline.module, vocabulary)
        self.branches = Branches(outline.source, self._meaning)

    def site(
        self,
        kind: str,
        span: Span,
        guards: Sequence[Branch],
        owners: Sequence[Block],
        tests: Iterable[Selector],
    ) -> Site:
        outline = self._outline
        scope = outline.scope_of(owners[0]) if len({each.call for each in owners}) == 1 else ""
        site = outline.module.page.site(kind, span, guards, tests, scope)
        systems = Systems(PLATFORM, self._vocabulary.js_systems, self._vocabulary)
        return replace(
            site,
            covers=tuple(dict.fromkeys(str(outline.id_of(each)) for each in owners)) or site.covers,
            flaws=tuple(systems.flaw(each, site, outline.source) for each in self._meaning.mistaken),
        )


def declared_sites(outline: JsOutline, vocabulary: Vocabulary) -> Iterator[Site]:
    uses = defaultdict(list)
    for block in outline.blocks:
        switches = list(block.switches)
        # Jest refuses a test without a function, and node:test lets it pass.
        if (
            not (block.has_work or switches)
            and block.role == "test"
            and outline.runner in (MOCHA.name, VITEST.name)
        ):
            switches.append(JsSwitch("todo", block.call.byte_range, None))
        for switch in switches:
            if switch.word not in FOCUSES and block.role != "hook":
                uses[switch].append(block)
    for switch, blocks in uses.items():
        yield _site(switch, blocks, outline, vocabulary)


def _site(switch: JsSwitch, blocks: Sequence[Block], outline: JsOutline, vocabulary: Vocabulary) -> Site:
    source, maker, first = outline.source, SiteMaker(outline, vocabulary), blocks[0]
    span = switch.span
    if not switch.is_shared and first.title:
        span = (first.call.start_byte, max(span[1], first.title.start_byte + 1))
    guards, reason = [], None
    for written, value in switch.guards:
        test, reason = (
            _apart(_behind(written, outline), outline) if switch.word.startswith("{") else (written, None)
        )
        if test is not None:
            branch = maker.branches.of(test, span[0] if switch.word.startswith("{") else None)
            guards.append(branch if value else branch.negated())
    is_helper = not switch.guards and switch.word not in WORDS
    if is_helper:
        text = " ".join(source.data[slice(*switch.span)].decode().split()).lstrip(".")
        guards.append(Branch.unknown(text, span[0]))
    tests = [test for block in blocks for test in block.tests()]
    site = maker.site(_kind(switch, first), span, guards, blocks, outline.tests.selectors(tests))
    # Vitest takes no text there, and under a guard the guard is the reason.
    takes_reason = switch.word in ("{skip}", "{todo}") and outline.runner != VITEST.name
    return replace(
        site,
        effect="xfail" if switch.word in XFAILS or _runs_as_todo(switch, first, outline) else "skip",
        reason=reason,
        lacks_reason=takes_reason and reason is None and site.guard == ALWAYS and first.has_work,
        is_indirect=is_helper,
        is_placeholder=all(is_idle(block) for block in (tests or blocks)),
        removal=with_text(*switch.lifted, source) if switch.lifted and first.has_work else None,
        flaws=(*site.flaws, *_always_true(switch, outline)),
    )


def _kind(switch: JsSwitch, block: Block) -> str:
    owner = "describe" if block.role == "suite" else "test"
    if switch.word.startswith("{"):
        return f"{switch.word[1:-1]}-option"
    return f"{owner}.{switch.word}" if switch.lifted or switch.word in WORDS else switch.word


def _runs_as_todo(switch: JsSwitch, block: Block, outline: JsOutline) -> bool:
    """node:test runs what is marked as to do, and forgives its failure."""
    return "todo" in switch.word and block.has_work and outline.runner == NODE_TEST.name


def _behind(value: Node, outline: JsOutline) -> Node:
    """The name in `{ skip }` says nothing, so its definition is the guard. People flip a plain `true`."""
    binding = outline.module.binding(value) if outline.source.text(value) == "skip" else None
    defined = binding.value if binding and not binding.key else None
    return defined if defined and defined.type not in ("true", "false", *FUNCTIONS) else value


def _apart(value: Node, outline: JsOutline) -> tuple[Node | None, str | None]:
    """Split the value of an option into its condition and its reason."""
    source = outline.source
    if value.type == "true" or (is_text(value) and parts(value)):
        return None, written_text(value, source) if is_text(value) else None
    if (
        value.type == "binary_expression"
        and source.field(value, "operator") == "&&"
        and is_text(parts(value)[1])
    ):
        return parts(value)[0], written_text(parts(value)[1], source)
    texts = [each for each in parts(value)[1:] if is_text(each)] if value.type == "ternary_expression" else []
    return value, written_text(texts[0], source) if texts else None


def _always_true(switch: JsSwitch, outline: JsOutline) -> Iterator[Flaw]:
    for test, value in switch.guards:
        kind = FlawKind.SKIPS_TOO_MUCH if value else FlawKind.SKIPS_NOTHING
        harm = "so this skips everywhere" if value else "so this skips nothing"
        if test.type in FUNCTIONS:
            yield Flaw(
                kind, "function", f"The runner does not call this function, {harm}.", "Pass its result."
            )
        elif re.fullmatch(r"['\"](?:false|0)['\"]", outline.source.text(test)):
            yield Flaw(kind, "text", f"A string counts as true whatever it says, {harm}.", "Drop the quotes.")


def is_idle(block: Block) -> bool:
    body = block.body
    return not block.has_work or bool(body and body.type == "statement_block" and not parts(body))
