"""Classes that hold tests and that pytest passes over, and all that `__test__ = False` switches off."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from bot.model import Flaw, Selector, TestId
from bot.scan.python.collection import Obstacle, Switch, id_of
from bot.scan.python.outline import Class, Definition, Function
from bot.scan.python.silent import silent_site
from bot.scan.python.uncollected.lost import PLAIN_DECORATOR, Lost, Suite, asserts, passed_over
from bot.scan.python.uncollected.misnamed import PARKED
from bot.scan.python.uncollected.usage import uses_in
from bot.text import plural, quote

_SHARED = re.compile("base|mixin|common|abstract|shared|template|helper|mock|fake|dummy|stub", re.IGNORECASE)
_MAKES_CLASSES = re.compile(rb"metaclass\s*=|__init_subclass__")
# Under the right name, such a class would run no more than it does now.
_SKIPPED = re.compile(r"pytest\.mark\.skip\b")
_HARMLESS = re.compile(r"pytest\.mark\.|(?:dataclasses\.)?dataclass\b")


def passed_over_classes(suite: Suite) -> Iterator[Lost]:
    collector = suite.collector
    for cls in suite.module.classes:
        obstacle = collector.obstacle(cls)
        if obstacle in (None, Obstacle.OUTER_CLASS) or (cls.owner and collector.obstacle(cls.owner)):
            continue
        tests = collector.group(cls).tests
        if not tests or not _is_ordinary(cls, suite):
            continue
        if obstacle is Obstacle.SWITCH:
            flaw = _inherited_switch(cls, suite)
        elif collector.ancestry(cls) != "plain":
            continue
        elif obstacle is Obstacle.CONSTRUCTOR:
            flaw = _constructor(cls, len(tests), suite)
        elif not any(map(asserts, tests.values())):
            continue  # A stand-in for the product may have a `test_connection`.
        elif prefix := PARKED.match(cls.name):
            yield from _parked(cls, cls.name[prefix.end() :], tests, suite)
            continue
        elif _may_be_convention(cls, suite):
            continue
        else:
            flaw = _name(cls, len(tests), suite)
        if flaw and not _serves_others(cls, suite):
            yield flaw
            yield from passed_over(tests.items())


def _is_ordinary(cls: Class, suite: Suite) -> bool:
    """A decorator or a metaclass may make test classes of it."""
    marks = (decorator.text for decorator in cls.decorators)
    return all(_HARMLESS.match(mark) or PLAIN_DECORATOR.match(mark) for mark in marks) and not any(
        _MAKES_CLASSES.search(base.module.data, base.start, base.end)
        for base in suite.collector.project.lineage(cls)
    )


def _may_be_convention(cls: Class, suite: Suite) -> bool:
    """Whether something that we do not know may collect classes like this one."""
    collector = suite.collector
    collected = [group.cls for group in suite.groups if group.cls]
    if collector.has_test_base(cls):
        return True
    if collector.has_hook(suite.module):
        return not collected or not all(map(collector.has_test_base, collected))
    if "python_classes" in collector.namings.of(suite.module.path).settings.values:
        return False
    alike = sum(bool(collector.group(each).tests) for each in suite.module.classes)
    return alike > 1 and not any(group.tests for group in suite.groups)


def _serves_others(cls: Class, suite: Suite) -> bool:
    return bool(_SHARED.search(cls.name)) or suite.usage.is_used(cls)


def _constructor(cls: Class, count: int, suite: Suite) -> Flaw:
    found = suite.collector.constructor(cls)
    cause = f"it has {quote(found.name)}" if isinstance(found, Function) else "it is a dataclass"
    if isinstance(found, Function) and found.owner and found.owner is not cls:
        cause = f"it inherits {quote(found.name)} from {quote(found.owner.name)}"
    return suite.flaw(
        cls.line,
        cls.scope,
        f"constructor {cls.name}",
        f"pytest passes over {quote(cls.name)} and its {plural(count, 'test')}, because {cause}.",
        f"Do without a constructor: use {quote('setup_method')} or a fixture.",
    )


def _name(cls: Class, count: int, suite: Suite) -> Flaw:
    naming = suite.collector.namings.of(suite.module.path)
    is_set = "python_classes" in naming.settings.values
    rule = f"match {quote('python_classes')} in {quote(naming.settings.path)}"
    return suite.flaw(
        cls.line,
        cls.scope,
        f"misnamed {cls.name}",
        f"Nothing collects {quote(cls.name)} and its {plural(count, 'test')}: "
        f"it is no {quote('TestCase')}, its name does not {rule if is_set else 'start with `Test`'}, "
        "and nothing derives from it.",
        "Rename it, or give it the base class that the other tests have.",
        mild=(is_set and cls.name.startswith("Test"))
        or any(_SKIPPED.match(each.text) for each in cls.decorators),
    )


def _inherited_switch(cls: Class, suite: Suite) -> Flaw | None:
    """A base class that opts out takes along each subclass that does not opt in again."""
    switch = suite.collector.switch(cls)
    base = switch.holder if switch else None
    if not isinstance(base, Class) or base is cls or not _is_abstract(base, suite):
        return None
    return suite.flaw(
        cls.line,
        cls.scope,
        f"inherited switch {cls.name}",
        f"{quote(cls.name)} inherits {quote('__test__ = False')} from {quote(base.name)}, "
        "so pytest passes over its tests.",
        f"Set {quote('__test__ = True')} in it.",
    )


def _is_abstract(base: Class, suite: Suite) -> bool:
    """Whether the class opts out only so that its tests run in its subclasses alone."""
    lineage = suite.collector.project.lineage
    return (
        base.module is not suite.module
        or bool(_SHARED.search(base.name))
        or any(group.cls and base in lineage(group.cls) for group in suite.groups)
        or suite.usage.is_used_elsewhere(base)
    )


def _parked(cls: Class, name: str, tests: dict[TestId, Function], suite: Suite) -> Iterator[Lost]:
    if name in (cls.owner or suite.module).bindings or _serves_others(cls, suite):
        return
    scope = cls.scope.removesuffix(cls.name) + name
    place = id_of(cls).file.inner(*scope.split("::"))
    renamed = {place.inner(test.last_name): function for test, function in tests.items()}
    site = silent_site(suite.module, scope, cls.line, "renamed")
    yield replace(site, selectors=tuple(map(Selector, renamed)), covers=(str(place),))
    yield from passed_over(renamed.items())


def switched_off(suite: Suite) -> Iterator[Lost]:
    module, collector = suite.module, suite.collector
    dark: defaultdict[Switch, dict[TestId, Function]] = defaultdict(dict)
    whole = collector.switch(module)
    if whole and not whole.is_on:
        groups = [
            collector.group(module),
            *(collector.group(c) for c in module.classes if not collector.obstacle(c)),
        ]
        if not suite.usage.is_imported(module):
            dark[whole] = {name: function for group in groups for name, function in group.tests.items()}
    for each in (*module.classes, *module.functions) if b"__test__" in module.data else ():
        switch = collector.switch(each)
        if switch and not switch.is_on and not _is_no_test(switch, suite):
            if isinstance(each, Class):
                dark[switch] |= collector.group(each).tests
            elif isinstance(each, Function):
                dark[switch][id_of(each)] = each
    for switch, tests in dark.items():
        if tests:
            holder = switch.holder if isinstance(switch.holder, Definition) else None
            site = silent_site(module, holder.scope if holder else "", switch.line, "__test__")
            places = dict.fromkeys(
                str(test._replace(names=test.names[: 1 if holder else 0])) for test in tests
            )
            yield replace(site, selectors=tuple(map(Selector, tests)), covers=tuple(places))
            yield from passed_over(tests.items())


def _is_no_test(switch: Switch, suite: Suite) -> bool:
    """The usual reason for the switch is a base class or a helper that is named like a test."""
    holder = switch.holder
    if not isinstance(holder, Definition):
        return True
    data = suite.module.data
    own = data.count(f"\n{holder.name}.__test__".encode())
    subclasses = sum(holder.name in cls.bases for cls in suite.module.classes)
    if uses_in(data, holder.name, holder.end) > own + subclasses:
        return True
    return _is_abstract(holder, suite) if isinstance(holder, Class) else suite.usage.is_used_elsewhere(holder)
