"""Functions that are tests in all but name: by a slip, or parked on purpose as `_test_x`."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from bot.model import Selector
from bot.scan.python.bodies import is_empty
from bot.scan.python.collection import Group
from bot.scan.python.fixtures import as_fixture
from bot.scan.python.outline import Function
from bot.scan.python.silent import CHECK, silent_site
from bot.scan.python.uncollected.lost import Lost, Suite, asserts, has_plain_decorators, passed_over
from bot.scan.python.uncollected.shapes import holds, is_generator
from bot.text import plural, quote

PARKED = re.compile(
    r"(?:_+|_*(?:x+|not?|do_?no?t|dont|disabled?|skip(?:ped)?|todo|fixme|broken|failing|flaky|ignored?|off"
    r"|manual|old|known_?fail\w*?)_*)(?=test)",
    re.IGNORECASE,
)
_CROSSED_OUT = re.compile("(?:x+|t_est|te_st)_", re.IGNORECASE)
_FIRST_WORD = re.compile(r"[A-Za-z][a-z]*(?=[_A-Z0-9])|TEST")
# Near `test`, and yet a word or a name in its own right.
_IS_A_WORD = re.compile("[^t]|text|tent|teat|ttest|tet_")
_TEST_MARK = re.compile(r"(?:pytest\.)?mark\.(?:parametrize|skip|xfail)|parameterized\.(?!TestCase)")
# What a framework calls by name, and what says of itself that it serves tests or is run by hand.
_OTHER_PURPOSE = re.compile(
    r"_|(?:async_?)?(?:set_?up|tear_?down)|(?:pytest|describe|doctest|time|do|get|make|create|on|visit)_|main$|run"
    r"|.*(?:check|assert|verif|validate|compare|ensure|expect|helper|bench|profil|debug|demo|example|generate"
    r"|manual|interactive|plot|skip|disable)",
    re.IGNORECASE,
)
# A file with more functions that are no tests is generated, and the search for each one's uses would be slow.
_MAX_OTHERS = 1000
_NO_PARAMETERS = re.compile(r"\(\s*(?:self\s*,?\s*)?\)")


def misnamed_tests(suite: Suite) -> Iterator[Lost]:
    tests = {function for group in suite.groups for function in group.tests.values()}
    dropped: list[Function] = []
    others = _other_functions(suite, tests)
    for function, groups in others.items() if len(others) <= _MAX_OTHERS else ():
        name = function.name
        if name.startswith("test"):
            if not suite.collector.switch(function) and not suite.usage.is_used_here(function):
                dropped.append(function)
                yield from passed_over((group.id.inner(name), function) for group in groups)
        elif prefix := PARKED.match(name):
            yield from _parked(function, name[prefix.end() :], groups, suite)
        elif (prefix := _CROSSED_OUT.match(name)) and _is_a_test(function, suite):
            yield from _parked(function, f"test_{name[prefix.end() :]}", groups, suite)
        elif _is_a_test(function, suite) and not _may_be_adopted(groups[0], suite):
            yield suite.flaw(
                function.line,
                function.scope,
                f"misnamed {name}",
                f"{quote(name)} is written like a test, but its name keeps it from being collected, "
                "and nothing calls it.",
                f"Start its name with {quote(_prefix(suite, groups[0]))}, or delete it.",
            )
            yield from passed_over((group.id.inner(name), function) for group in groups)
    if dropped:
        settings = suite.collector.namings.of(suite.module.path).settings
        yield suite.flaw(
            dropped[0].line,
            dropped[0].scope,
            f"python_functions {dropped[0].name}",
            f"{quote('python_functions')} in {quote(settings.path)} leaves out "
            f"{plural(len(dropped), 'test')} of this file, starting with {quote(dropped[0].name)}.",
            "Give each a name that matches, or widen the setting.",
            mild=True,
        )


def _other_functions(suite: Suite, tests: set[Function]) -> dict[Function, list[Group]]:
    """Return the functions that stand among tests and are none, with the groups that each would be in."""
    found = defaultdict(list)
    for group in suite.groups:
        bases = suite.collector.project.lineage(group.cls) if group.cls else []
        # A mixin of another file is judged by nobody: its other users are not known.
        levels = [base.bindings for base in bases if base.module is suite.module] or [suite.module.bindings]
        for bindings in (ChainMap(*levels) if levels[1:] else levels[0]).values():
            function = bindings[-1]
            if isinstance(function, Function) and function not in tests and not as_fixture(function):
                found[function].append(group)
    return found


def _parked(function: Function, name: str, groups: list[Group], suite: Suite) -> Iterator[Lost]:
    # Beside a live test of the same name, it is that test's helper or an old version.
    places = [place for group in groups if (place := group.id.inner(name)) not in group.tests]
    cls = groups[0].cls
    is_case = cls is not None and suite.collector.ancestry(cls) == "case"
    # Nothing would fill the parameters of a TestCase's method.
    is_callable = function.decorators or not is_case or _NO_PARAMETERS.fullmatch(function.parameters)
    if not places or not is_callable or is_empty(function) or suite.usage.is_used_here(function):
        return
    if holds(function, "return_statement") or suite.usage.is_used_elsewhere(function):
        return
    scope = function.scope.removesuffix(function.name) + name
    site = silent_site(suite.module, scope, function.line, "renamed")
    yield replace(site, selectors=tuple(map(Selector, places)))
    yield from passed_over((place, function) for place in places)


def _is_a_test(function: Function, suite: Suite) -> bool:
    name, data = function.name, function.module.data
    is_marked = any(_TEST_MARK.match(decorator.text) for decorator in function.decorators)
    if is_marked:
        has_checks = bool(CHECK.search(data, function.body_start, function.end))
    elif is_near_test(name):
        has_checks = asserts(function) or not (_IS_A_WORD.match(name) or is_empty(function))
    else:
        is_plain = _NO_PARAMETERS.fullmatch(function.parameters) and not _OTHER_PURPOSE.match(name)
        has_checks = bool(is_plain) and asserts(function)
    return (
        has_checks
        and (is_marked or has_plain_decorators(function))
        and not suite.usage.is_used_here(function)
        and not (holds(function, "return_statement") or is_generator(function))
        and not suite.usage.is_used_elsewhere(function)
    )


def _may_be_adopted(group: Group, suite: Suite) -> bool:
    """A project's own hook may collect by any name. That it collects by `test` shows in the neighbours."""
    return not group.tests and suite.collector.has_hook(suite.module)


def is_near_test(name: str) -> bool:
    """Whether the first word is `test` in another case, or is one slip of the keys away from it."""
    first = _FIRST_WORD.match(name)
    word = first[0].lower() if first else ""
    if abs(len(word) - len("test")) > 1:
        return False
    if sorted(word) == sorted("test"):
        return word[0] == "t" or word == "etst"
    shorter, longer = ({text[:at] + text[at + 1 :] for at in range(len(text))} for text in ("test", word))
    is_swap = len(word) == len("test") and sum(a != b for a, b in zip(word, "test", strict=True)) == 1
    return word in shorter or "test" in longer or is_swap


def _prefix(suite: Suite, group: Group) -> str:
    is_case = group.cls is not None and suite.collector.ancestry(group.cls) == "case"
    patterns = () if is_case else suite.collector.namings.of(suite.module.path).functions
    return next(filter(None, (pattern.partition("*")[0] for pattern in patterns)), "test")
