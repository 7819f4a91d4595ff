"""The last word on a site, wherever its tests ran."""

from collections.abc import Set
from posixpath import dirname

from bot.conditions import Unknown, atoms
from bot.engine.audit import Survey
from bot.engine.ledger import LedgerRow
from bot.engine.trial.choose import runs_needed
from bot.engine.trial.firing import Firing, is_conditional
from bot.engine.trial.model import Tried
from bot.engine.trial.python_source import guards_a_result
from bot.engine.trial.showings import Showing
from bot.model import Site
from bot.snapshot import Tree
from bot.text import plural


def concluded(
    row: LedgerRow,
    worst: Showing,
    runs: int,
    repeat: int,
    lifted: Set[Site],
    surveyed: Survey,
    tree: Tree,
    platforms: Set[str] = frozenset(),
) -> Tried:
    """`platforms` is what is known of where it passed."""
    site, needed = row.site, runs_needed(row, repeat)
    if worst.verdict in ("passes", "fails", "flaky") and _has_stand_in(site, lifted, surveyed, platforms):
        return Tried(site, "not-run", "a namesake in another file may have been built in its place")
    if worst.verdict != "passes":
        return Tried(site, worst.verdict, worst.detail, runs)
    if _is_the_check(site, tree):
        if site.effect == "xfail":
            return Tried(
                site, "fails", f"its guard on the test's own result still holds: {site.condition}", runs
            )
        return Tried(
            site, "not-run", "it passed, but its guard still holds, and may be the test's own check", runs
        )
    if runs < needed:
        return Tried(site, "not-run", f"it passed {plural(runs, 'run')}, and needs {needed}", runs)
    # A runner reports a test that returns early as passed.
    firing, doubts = Firing(surveyed), []
    for test in site.tests:
        for other in surveyed.found.skips.get(test, ()):
            if other.effect != "silent" or other in lifted or other.lane:
                continue
            fires = firing.fires(other, test, platforms) if is_conditional(other) else True
            place = f"line {other.line}" if other.path == site.path else f"{other.path}:{other.line}"
            if fires is not False and other.still_runs:
                doubts.append(f"{place} may end it early")
            elif fires:
                return Tried(site, "empty", f"{place} ends it before it checks anything", runs)
            elif fires is None:
                return Tried(site, "not-run", f"it passed, but {place} may end it before any check", runs)
    return Tried(
        site, "passes", "; ".join(filter(None, [*doubts[:1], firing.there_for(row, platforms)])), runs
    )


def _has_stand_in(site: Site, lifted: Set[Site], surveyed: Survey, platforms: Set[str]) -> bool:
    """Files for different systems may hold tests of one name, and a runner does not say which it built."""
    table, firing = surveyed.found, Firing(surveyed)
    for test in site.tests:
        gates = (each for each in table.skips.get(test, ()) if each.form.is_routine and each not in lifted)
        if any(firing.fires(gate, test, platforms) is not False for gate in gates):
            beside = (file.path for file in table.by_file if dirname(file.path) == dirname(test.path))
            if any(path != test.path and test._replace(path=path) in table.by_id for path in beside):
                return True
    return False


def _is_the_check(site: Site, tree: Tree) -> bool:
    """A site passes only where its guard fired. If that looks at the result, the result is still wrong."""
    is_open = site.path.endswith(".py") and any(isinstance(atom, Unknown) for atom in atoms(site.guard))
    return is_open and guards_a_result(site, tree.text(site.path) or "")
