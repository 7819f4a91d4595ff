"""Tests that a later definition of the same name replaces."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bot.model import Flaw
from bot.scan.python.bodies import is_empty
from bot.scan.python.collection import digest_of
from bot.scan.python.fixtures import as_fixture
from bot.scan.python.outline import Class, Definition, Function, Module, Span
from bot.scan.python.uncollected.lost import Suite
from bot.scan.python.uncollected.usage import uses_in
from bot.text import quote

_KEEPS_BOTH = re.compile(r"[\w.]*(?:overload|register|dispatch)")


def replaced_tests(suite: Suite) -> Iterator[Flaw]:
    owners: list[Module | Class] = [suite.module, *suite.module.classes]
    for owner in owners:
        for bindings in owner.bindings.values():
            if len(bindings) < 2:
                continue
            definitions = [binding for binding in bindings if isinstance(binding, Definition)]
            for earlier, later in pairwise(definitions):
                if _holds_a_test(earlier, suite) and _is_lost(earlier, definitions, later, owner.statements):
                    yield _flaw(earlier, later, suite)


def _holds_a_test(definition: Definition, suite: Suite) -> bool:
    collector = suite.collector
    if isinstance(definition, Class):
        return not collector.obstacle(definition) and bool(collector.group(definition).tests)
    assert isinstance(definition, Function)
    takes = collector.namings.of(suite.module.path).takes_function
    is_named = takes(definition.name) or (definition.owner and definition.name.startswith("test"))
    return bool(is_named) and not as_fixture(definition) and not is_empty(definition)


def _is_lost(earlier: Definition, named: Sequence[Definition], later: Definition, spans: list[Span]) -> bool:
    data = earlier.module.data
    if any(_KEEPS_BOTH.match(mark.text) for each in (earlier, later) for mark in each.decorators):
        return False
    # Code between the two may keep the first under another name, or derive from it.
    if uses_in(data, earlier.name, earlier.end, later.body_start, bare=True):
        return False
    is_conditional = any(start <= later.start < end for start, end in spans)
    if is_conditional and not _share_a_block(earlier, later):
        return False
    return not _contents(earlier) <= _contents(named[-1])


def _share_a_block(earlier: Definition, later: Definition) -> bool:
    data = earlier.module.data
    width, other = (each.start - data.rfind(b"\n", 0, each.start) - 1 for each in (earlier, later))
    dedent = re.compile(rb"\n[ \t]{0,%d}[^\s#]" % max(width - 1, 0))
    return width == other and not dedent.search(data, earlier.end, later.start)


def _contents(definition: Definition) -> set[str]:
    """Digest each part, so that a copy which loses nothing is told from one that does."""
    marks = " ".join(decorator.text for decorator in definition.decorators).encode()
    if not isinstance(definition, Class):
        return {digest_of(marks + definition.body)}
    data = definition.module.data
    members = (each for bindings in definition.bindings.values() for each in bindings)
    return {
        digest_of(marks + " ".join(definition.bases).encode()),
        *(digest_of(data[start:end]) for start, end in definition.statements),
        *(part for each in members if isinstance(each, Definition) for part in _contents(each)),
    }


def _flaw(earlier: Definition, later: Definition, suite: Suite) -> Flaw:
    noun, result = (
        ("class", "whose tests never run") if isinstance(earlier, Class) else ("test", "which never runs")
    )
    return suite.flaw(
        later.line,
        later.scope,
        f"replaced {later.name}",
        f"This replaces the {noun} {quote(earlier.name)} on line {earlier.line}, {result}.",
        "Rename one of the two, or delete the first.",
    )
