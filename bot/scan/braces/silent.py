"""Tests that are switched off without a skip."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from bot.model import Selector, Site, Test, TestId
from bot.scan.braces.branches import FUNCTIONS, IFS, is_loop
from bot.scan.braces.sites import Page, Span
from bot.scan.silent_forms import COMMENTED_OUT
from bot.syntax.braces import BraceSource, around, parts
from bot.table import Scan

_FAILS = re.compile(rb"(?:\w+\.)*(?:(?i:fail)\w*|Fatalf?|Errorf?|ADD_FAILURE|panic!|unreachable!)\(|throw\b")


class TestTalk(NamedTuple):
    """How the tests of a language sound."""

    check: re.Pattern[bytes]
    talk: re.Pattern[bytes]
    """The start of a statement that only logs."""
    bare_return: re.Pattern[bytes] = re.compile(rb"\breturn[ \t]*(?:[;}\n]|//)")

    def early_returns(self, body: Node, source: BraceSource) -> Iterator[Node]:
        """Find the returns that come before the test has checked anything, with checks still to come."""
        returns = list(source.find(self.bare_return, body))
        first_check = next(source.find(self.check, body), None) if returns else None
        for match in returns:
            statement = source.node_at(match.start()).parent
            if not first_check or match.start() > first_check.start():
                return
            if statement and statement.type.startswith("return_") and _leaves(statement, body):
                # In Rust it is an expression.
                if statement.parent and statement.parent.type == "expression_statement":
                    statement = statement.parent
                if self.follows_only_talk(statement, source) and not _is_the_check(statement, body, source):
                    yield statement

    def follows_only_talk(self, statement: Node, source: BraceSource) -> bool:
        """A branch that does some work and then returns is another way to test, or has its own skip."""
        block = statement.parent
        if block is None or block.type in (*IFS, "match_arm"):
            return True
        condition = block.child_by_field_name("condition") or block.child_by_field_name("name")
        before = (child for child in parts(block) if child.end_byte <= statement.start_byte)
        return all(child == condition or self.talk.match(source.data, child.start_byte) for child in before)


def _is_the_check(statement: Node, body: Node, source: BraceSource) -> bool:
    """To return is to pass where the test would fail next, or has waited for one of several events."""
    for node in takewhile(lambda each: each != body, around(statement)):
        following = node.next_named_sibling
        while following and following.is_extra:
            following = following.next_named_sibling
        if node.type == "select_statement" or (following and _FAILS.match(source.data, following.start_byte)):
            return True
    return False


def _leaves(statement: Node, body: Node) -> bool:
    """A return from a loop ends the work, and one from an inner function does not end the test."""
    stops = (node for node in around(statement) if node == body or node.type in FUNCTIONS or is_loop(node))
    return next(stops, None) == body


def commented_out(page: Page, span: Span, test: TestId) -> Site:
    site = page.site("commented-out", span, (), [Selector(test)], test.short_name)
    return replace(site, effect="silent", form=COMMENTED_OUT)


def commented_test(page: Page, span: Span, test: TestId) -> Scan:
    """Report the site together with the test, which no other line declares."""
    return Scan((commented_out(page, span, test),), tests=(Test(test, is_collected=False),))
