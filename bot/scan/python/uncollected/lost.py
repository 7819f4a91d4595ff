"""What the searches for tests that are written and never collected share."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bot.model import Flaw, FlawKind, Site, Test, TestId
from bot.scan.python.bodies import code_in
from bot.scan.python.collection import Collector, Group, digest
from bot.scan.python.outline import Function, Module
from bot.scan.python.uncollected.usage import Usage

Lost = Flaw | Site | Test
"""A mistake, a deliberate form, or a test that either keeps from being collected."""

ASSERTS = re.compile(rb"assert|\b(?:raises|warns|fail|eq_|ok_)\(")
# Any other decorator may call, register or convert the function.
PLAIN_DECORATOR = re.compile(
    r"(?:\w+\.)*(?:parametrize|(?:named_)?parameters|skip\w*|xfail|slow|expectedFailure|patch(?:\.\w+)?)\b"
)


class Suite(NamedTuple):
    """One test file, and what is collected from it."""

    module: Module
    groups: list[Group]
    collector: Collector
    usage: Usage

    def flaw(self, line: int, scope: str, key: str, message: str, advice: str, *, mild: bool = False) -> Flaw:
        flaw = Flaw(FlawKind.UNCOLLECTED, key, message, advice, is_mild=mild)
        return flaw.at(self.module.path, self.module.text(), line, line, scope)


def passed_over(tests: Iterable[tuple[TestId, Function]]) -> list[Test]:
    return [Test(name, digest(function), is_collected=False) for name, function in tests]


def asserts(function: Function) -> bool:
    return bool(ASSERTS.search(code_in(function.body)))


def has_plain_decorators(function: Function) -> bool:
    return all(PLAIN_DECORATOR.match(decorator.text) for decorator in function.decorators)
