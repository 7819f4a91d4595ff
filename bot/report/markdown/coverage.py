"""The coverage table: one row for the tests that fare alike, one column a platform."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from bot.analysis.platforms import axis_of
from bot.engine.compare import Comparison
from bot.model import CoverageRow, Site, State
from bot.report.headline import platform_title, rows_by_test
from bot.report.markdown.section import Section, table
from bot.text import plural, quote
from bot.vocabulary import Vocabulary, load_vocabulary

_NAMES_IN_A_ROW = 6
_MAX_COLUMNS = 12


def coverage_section(comparison: Comparison) -> Section:
    vocabulary = load_vocabulary(comparison.config.vocabulary)
    by_test = rows_by_test(comparison)
    platforms = _telling_platforms(comparison.coverage.rows, vocabulary)
    shown = platforms[:_MAX_COLUMNS]
    were, are = _effects(comparison)
    groups = defaultdict(list)
    for test, rows in by_test.items():
        cells = {row.platform: _cell(row, were[test], are[test], comparison) for row in rows}
        groups[tuple(cells.get(platform, "") for platform in shown)].append(test)

    remarks = []
    if any("depends" in cell for cells in groups for cell in cells):
        remarks.append("*depends*: on more than the platform.")
    if len(platforms) > len(shown):
        remarks.append(f"Not shown: {plural(len(platforms) - len(shown), 'more platform')}.")
    return table(
        f"Where {plural(len(by_test), 'test')} {'runs' if len(by_test) == 1 else 'run'}",
        ["Tests", *(platform_title(platform, vocabulary) for platform in shown)],
        [[name_tests(tests), *cells] for cells, tests in groups.items()],
        remark=" ".join(remarks),
    )


def _telling_platforms(rows: Sequence[CoverageRow], vocabulary: Vocabulary) -> list[str]:
    """Leave out an axis, such as the systems, that says only "depends" of tests listed on another."""
    axes = {row.platform: axis_of(row.platform, vocabulary) for row in rows}
    telling = {axes[row.platform] for row in rows if {row.before, row.after} - {"depends", "absent"}}
    listed = {row.test for row in rows if axes[row.platform] in telling}
    telling |= {axes[row.platform] for row in rows if row.test not in listed}
    return [platform for platform, axis in axes.items() if axis in telling]


def name_tests(tests: Sequence[str]) -> str:
    """Name a few tests without their files, unless that makes two alike, and count the rest."""
    shown = tests[:_NAMES_IN_A_ROW]
    names = [test.partition("::")[2] or test for test in shown]
    listed = ", ".join(quote(name, 120) for name in (names if len(set(names)) == len(names) else shown))
    return f"{listed} and {len(tests) - len(shown):,} more" if len(tests) > len(shown) else listed


def _cell(row: CoverageRow, were: set[str], are: set[str], comparison: Comparison) -> str:
    before, after = _word(row.before, were), _word(row.after, are)
    if row.after == "absent":
        return "" if row.before == "absent" else "deleted"
    if row.before == "absent":
        return f"{after} (new)"
    if before != after:
        return f"{before} → **{after}**"
    if (row.test, row.platform) in comparison.coverage.gains:
        return f"{after}, **runs more**"
    return f"{after}, **runs less**" if (row.test, row.platform) in comparison.coverage.losses else after


def _word(state: State, effects: set[str]) -> str:
    """Coverage counts an expected failure as switched off, but such a test still runs."""
    if state != "skipped" or "xfail" not in effects:
        return state
    return "xfail" if effects == {"xfail"} else "skipped or xfail"


def _effects(comparison: Comparison) -> tuple[defaultdict[str, set[str]], defaultdict[str, set[str]]]:
    """Return the effects of each test's sites, before and after."""
    added = {id(change.site) for change in comparison.changes if change.change == "added"}
    kept = [site for site in comparison.neighbours if id(site) not in added]
    removed = [change.site for change in comparison.changes if change.change == "removed"]
    return _by_test([*kept, *removed]), _by_test(comparison.neighbours)


def _by_test(sites: Iterable[Site]) -> defaultdict[str, set[str]]:
    effects: defaultdict[str, set[str]] = defaultdict(set)
    for site in sites:
        for test in site.tests:
            effects[test].add(site.effect)
    return effects
