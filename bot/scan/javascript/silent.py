"""JavaScript tests that are switched off without a skip."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from bot.conditions import Unknown, atoms
from bot.model import Site
from bot.scan.braces.branches import FUNCTIONS, IFS, is_loop
from bot.scan.braces.edits import without_statement
from bot.scan.braces.silent import TestTalk, commented_test
from bot.scan.javascript.outline import Block, JsOutline
from bot.scan.javascript.sites import SiteMaker
from bot.scan.silent_forms import CONDITIONAL_DEFINITION, EARLY_RETURN
from bot.syntax.braces import around, parts
from bot.table import Scan
from bot.vocabulary import Vocabulary

_TALK = TestTalk(
    check=re.compile(rb"(?i:expect|assert)|\.should\b|\bt\.\w+\("), talk=re.compile(rb"console\.")
)
_NAME = re.compile(rb"(?<![\w$.])[A-Za-z_$]")
_COMMENTED = re.compile(
    rb"""^[ \t]*(?:// ?|/\* ?)?([ \t]*)(it|test|(?:test\.)?describe)(?:\.skip)?"""
    rb"""\((['"`])(.{1,300}?)\3,.*[{(]$""",
    re.MULTILINE,
)


def early_returns(outline: JsOutline, vocabulary: Vocabulary) -> Iterator[Site]:
    for twins in (each for each in outline.twins.values() if each[0].role == "test"):
        test, covered = twins[0], [inner for each in twins for inner in each.tests()]
        for end in _TALK.early_returns(test.body, outline.source) if test.body else ():
            maker = SiteMaker(outline, vocabulary)
            guards = maker.branches.reached(end, test.body or end)
            site = maker.site("early-return", end.byte_range, guards, twins, outline.tests.selectors(covered))
            removal = without_statement(end, outline.source)
            site = replace(site, effect="silent", form=EARLY_RETURN, removal=removal)
            yield replace(site, still_runs="other parameters") if _picks_cases(end, outline) else site


def _picks_cases(end: Node, outline: JsOutline) -> bool:
    """Tell whether the condition around a return reads a fixture or the variable of a loop."""
    choice = next((node for node in around(end) if node.type in IFS or node.type in FUNCTIONS), None)
    words = outline.source.find(_NAME, parts(choice)[0]) if choice and choice.type in IFS else ()
    bindings = (outline.module.binding(outline.source.node_at(word.start())) for word in words)
    return any(each and (each.position is not None or is_loop(each.node)) for each in bindings)


def conditional_definitions(outline: JsOutline, vocabulary: Vocabulary) -> Iterator[Site]:
    """Find each `if` that decides whether tests are declared. One with tests on both sides only chooses."""
    under: defaultdict[Node, list[Block]] = defaultdict(list)
    after: defaultdict[Node, list[Block]] = defaultdict(list)
    for suite in (outline.root, *(block for block in outline.blocks if block.role == "suite")):
        declared = [block for block in suite.children if block.role != "hook"]
        for block in declared:
            for choice in filter(None, map(_choice_around, (*block.via, block.call))):
                under[choice].append(block)
        if body := suite.body if suite.parent else suite.call:
            for statement in filter(_only_returns, parts(body)):
                starts = ((block, (*block.via, block.call)[0].start_byte) for block in declared)
                after[statement] += (block for block, at in starts if statement.end_byte < at < body.end_byte)
    for statement, blocks in after.items():
        yield from _definition(statement, blocks, outline, vocabulary, is_declared_when=False)
    for choice, blocks in under.items():
        if not choice.child_by_field_name("alternative"):
            yield from _definition(choice, blocks, outline, vocabulary, is_declared_when=True)


def _choice_around(call: Node) -> Node | None:
    for node in around(call):
        if node.type in FUNCTIONS or is_loop(node):
            return None
        if node.type == "binary_expression" and node.children[1].type == "&&" and parts(node)[-1] == call:
            return node
        if node.type in IFS:
            return node if not (node.parent and node.parent.type == "else_clause") else None
    return None


def _only_returns(statement: Node) -> bool:
    then = statement.child_by_field_name("consequence") if statement.type in IFS else None
    last = (parts(then) or [then])[-1] if then and then.type == "statement_block" else then
    return bool(last and last.type == "return_statement" and len(parts(statement)) == 2)


def _definition(
    choice: Node, blocks: list[Block], outline: JsOutline, vocabulary: Vocabulary, *, is_declared_when: bool
) -> Iterator[Site]:
    maker, test = SiteMaker(outline, vocabulary), parts(choice)[0]
    guard = maker.branches.of(test, choice.start_byte)
    # In a loop or a helper, a condition that we cannot read picks the cases of a parameter.
    is_repeated = any(
        is_loop(node) or (node.type in FUNCTIONS and not outline.block_of(node)) for node in around(choice)
    )
    tests = [each for block in blocks for each in block.tests()]
    if tests and not (is_repeated and any(isinstance(atom, Unknown) for atom in atoms(guard.when.meaning))):
        guards = [guard.negated() if is_declared_when else guard]
        span = (choice.start_byte, test.end_byte)
        site = maker.site("conditional-definition", span, guards, blocks, outline.tests.selectors(tests))
        scope = outline.scope_of(outline.block_at(choice))
        yield replace(site, effect="silent", form=CONDITIONAL_DEFINITION, scope=scope)


def commented_tests(outline: JsOutline) -> Iterator[Scan]:
    source = outline.source
    suites: list[tuple[int, str]] = []
    comment_end = 0
    for match in _COMMENTED.finditer(source.data):
        if not source.in_comment(match.start(2)):
            continue
        between = source.data[comment_end : match.start()].split(b"\n")[1:]
        is_same_run = source.node_at(comment_end) == source.node_at(match.start(2)) or all(
            line.lstrip()[:2] in (b"", b"//") for line in between
        )
        indent, title, comment_end = match.start(2) - match.start(), match[4].decode(), match.start(2)
        suites = [(level, name) for level, name in suites if level < indent and is_same_run]
        if match[2].endswith(b"describe"):
            suites.append((indent, title))
            continue
        place = outline.id_of(outline.block_at(source.node_at(match.start(2))))
        test = place.inner(*(name for _, name in suites), title)
        if test not in outline.tests.by_id:
            yield commented_test(outline.module.page, match.span(2), test)
