"""What a log shows against a pass, apart from the tried tests' own results."""

from collections.abc import Collection, Iterable

from bot.engine.trial.showings import Showing
from bot.evidence.logs.pytest_failures import AT_EXIT
from bot.evidence.model import Reading, Result
from bot.evidence.names import Index, Siblings
from bot.evidence.tally import FAILURES
from bot.model import TestId
from bot.table import Table

DESELECTED = "it passed, but the command deselects tests, and one of its cases may be among them"


class Failures:
    """Those of one log. A stray is one that is no tried test's."""

    def __init__(self, reading: Reading, tried: Collection[TestId], table: Table) -> None:
        runs = [run for run in reading.runs if not run.before]
        results = [*reading.tests, *(result for run in runs for result in run.tests)]
        failed = [result for result in results if result.status in FAILURES]
        files = {test.file for test in tried} if failed else ()
        self._table = table
        self._siblings = Siblings(tried, [test for file in files for test in table.by_file.get(file, ())])
        everything = Index(results if failed else ())
        claimed = {id(case) for test in tried for case in everything.find(test, self._siblings)}
        self.all = failed
        self.strays = [result for result in failed if id(result) not in claimed]
        self._by_class = {id(result) for run in runs if run.runner == "unittest" for result in run.tests}
        self._all, self._strays = Index(failed), Index(self.strays)

    def of(self, place: TestId) -> list[Result]:
        return self._all.find(place, self._siblings)

    def strays_near(self, tests: Iterable[TestId], wholes: Iterable[TestId]) -> list[Result]:
        """Those of the same files. A runner may name a test or a class, and not its file."""
        files = dict.fromkeys(test.file for test in tests) if self.strays else {}
        places = [place for file in files for place in (file, *self._table.by_file.get(file, ()))]
        near = [result for place in places for result in self._strays.find(place, self._siblings)]
        # unittest names an imported test by the module that it is written in, and `__main__` not at all.
        may_import = any(not whole.names for whole in wholes)
        return near + [
            result
            for result in self.strays
            if result.name in (AT_EXIT, "*") or (may_import and id(result) in self._by_class)
        ]


def told(failure: Result) -> str:
    name = failure.name.removesuffix("*").removesuffix(".") or "the module"
    return f"{name} failed: {failure.reason}" if failure.reason else f"{name} failed"


def beside(failure: Result) -> Showing:
    return Showing("not-run", f"it passed, but in the same run {told(failure)}")


def by_an_asker(detail: str) -> Showing:
    return Showing("not-run", f"it passed, but a test that may ask for the fixture did not: {detail}")


def may_lack_cases(showing: Showing, reading: Reading) -> bool:
    """pytest counts what it deselects, and names none of it."""
    has_cases = any("[" in case.name for case in showing.cases)
    return has_cases and any(run.not_run for run in reading.runs if run.runner == "pytest")
