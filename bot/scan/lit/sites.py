"""The sites of lit tests and of the configuration files over them."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from bot.conditions import ALWAYS
from bot.errors import UnreadableError
from bot.evidence.runners import LIT
from bot.model import NotAnalysed, Selector, Site, Test, TestId
from bot.scan.base import ScanRequest
from bot.scan.lit.config import Gate, LitConfig
from bot.scan.lit.directives import LitTest
from bot.scan.lit.suites import Suites
from bot.snapshot import Snapshot
from bot.table import Scan
from bot.vocabulary import Vocabulary

# Most excluded names are helpers. This many of their files are read to tell those from tests.
_SAMPLE = 8


def scan_suites(request: ScanRequest) -> Scan:
    suites = Suites(request.tree, request.vocabulary)
    found = Scan.join(_scan_test(path, suites) for path in request.paths if suites.may_be_test(path))
    tests = [test.id.path for test in found.tests]
    configs = {path: _scan_config(path, suites, tests) for path in request.paths if suites.is_config(path)}
    above = {path for test in tests for path in suites.chain(test) or ()} - configs.keys()
    context = tuple(
        replace(gate.site, selectors=reached)
        for path in sorted(above)
        for gate in suites.gates(path)
        if (reached := _selectors(test for test in tests if suites.reaches(gate, test)))
    )
    return Scan.join([found, *configs.values(), Scan(context=context)])


def _scan_test(path: str, suites: Suites) -> Scan:
    try:
        script = suites.script(path)
        is_undefined = partial(suites.never_defines, path)
        found = (
            LitTest(path, script, suites.features(path).meaning, is_undefined).scan() if script else Scan()
        )
    except UnreadableError as error:
        return Scan(not_analysed=(NotAnalysed(path, str(error)),))
    # lit never opens an excluded file, so nothing in it can break.
    if found.flaws and any(gate.name and gate.site.guard == ALWAYS for gate in _gates_over(path, suites)):
        return replace(found, flaws=())
    return found


def _gates_over(path: str, suites: Suites) -> Iterator[Gate]:
    for config in suites.chain(path) or ():
        yield from (gate for gate in suites.gates(config) if suites.reaches(gate, path))


def _scan_config(path: str, suites: Suites, tests: Sequence[str]) -> Scan:
    config = suites.config(path)
    is_in_force = path in (suites.chain(path) or ())
    if not isinstance(config, LitConfig):
        return Scan(
            not_analysed=(NotAnalysed(path, str(config)),) if is_in_force or _stem_twin(path, suites) else ()
        )
    if is_in_force:
        sites = tuple(site for gate in config.gates if (site := _placed(gate, suites, tests)))
        return Scan(sites, tuple(config.flaws))
    # The build copies such a file in beside generated tests, for which their source has to stand.
    test = _stem_twin(path, suites) or path
    if test == path and not config.gates:
        return Scan(flaws=tuple(config.flaws))
    sites = tuple(replace(gate.site, selectors=_selectors([test])) for gate in config.gates if not gate.name)
    return Scan(sites, tuple(config.flaws), () if test in tests else (Test(TestId(LIT.name, test)),))


def _selectors(paths: Iterable[str]) -> tuple[Selector, ...]:
    """One for each file: a configuration further down can take a gate back."""
    return tuple(Selector(TestId(LIT.name, path)) for path in paths)


def _stem_twin(path: str, suites: Suites) -> str | None:
    stem = path.removesuffix(".py").removesuffix("cfg")
    return min(
        (other for other in suites.tree.entries if other.startswith(stem) and other != path), default=None
    )


def _placed(gate: Gate, suites: Suites, tests: Sequence[str]) -> Site | None:
    """`tests` are those of this scan. When a gate changes, `also_affected` brings in all that it reaches."""
    reached = _selectors(test for test in tests if suites.reaches(gate, test))
    if gate.name is None:
        return replace(gate.site, covers=(posixpath.dirname(gate.site.path) or ".",), selectors=reached)
    files = sorted(suites.reached_by(gate))
    if not reached and not _holds_a_test(files, suites):
        return None
    covers = ("/".join(parts[: parts.index(gate.name) + 1]) for parts in (file.split("/") for file in files))
    return replace(gate.site, covers=tuple(dict.fromkeys(covers)), selectors=reached)


def _holds_a_test(files: Sequence[str], suites: Suites) -> bool:
    texts = [suites.tree.text(file) or "" for file in files[:_SAMPLE]]
    return any("RUN:" in text for text in texts)


def under_changed_configs(snapshot: Snapshot, vocabulary: Vocabulary) -> Iterator[str]:
    """Yield the tests under a gate that changes, and those whose suffix is dropped."""
    sides = [Suites(tree, vocabulary) for tree in (snapshot.base, snapshot.head)]
    for path in snapshot.changed:
        before, after = ({_identity(gate): gate for gate in suites.gates(path)} for suites in sides)
        for suites, gates, others in ((sides[0], before, after), (sides[1], after, before)):
            for identity in gates.keys() - others.keys():
                yield from suites.reached_by(gates[identity])
        if sides[1].is_config(path):
            folder = posixpath.dirname(path)
            near = (other for other in snapshot.head.entries if other.startswith(folder))
            yield from (
                other for other in near if sides[0].may_be_test(other) and not sides[1].may_be_test(other)
            )


def _identity(gate: Gate) -> tuple[str | None, ...]:
    return gate.site.kind, gate.name, gate.site.condition, gate.site.reason
