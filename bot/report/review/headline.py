"""What a pull request does to where tests run, in a sentence. Plain text, with code spans."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from bot.engine.compare import Comparison
from bot.engine.review import Review
from bot.model import Change, CoverageRow
from bot.report.markdown import prose
from bot.text import join_words, plural
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import axis_of, title_of

# Past these, a list of platforms or of sentences says less than the coverage table does.
_MAX_PLATFORMS = 6
_MAX_PLACES = 2
_EVERYWHERE = "everywhere"
_SOMEWHERE = "on some platforms"
_RANK = {"absent": 0, "skipped": 0, "depends": 1, "runs": 2}


class _Effect(Enum):
    """How to say it of one test and of several, in the order in which a maintainer needs to hear it."""

    STOPS = "test no longer runs {}", "tests no longer run {}"
    STARTS = "test now runs {}", "tests now run {}"
    SKIPPED_MORE = "test is skipped in more cases {}", "tests are skipped in more cases {}"
    SKIPPED_LESS = "test is skipped in fewer cases {}", "tests are skipped in fewer cases {}"
    XFAILS = "test is now expected to fail {}", "tests are now expected to fail {}"
    XFAILS_LESS = "test is no longer expected to fail {}", "tests are no longer expected to fail {}"
    NEW_SKIPPED = "new test is skipped {}", "new tests are skipped {}"
    NEW_XFAILS = "new test is expected to fail {}", "new tests are expected to fail {}"
    SHIFTS = (
        "test is switched off under different conditions",
        "tests are switched off under different conditions",
    )
    DELETED = "test is deleted along with its skip", "tests are deleted along with their skips"


class _Fate(NamedTuple):
    effect: _Effect
    where: str = ""
    is_conditional: bool = False


def headline(review: Review) -> str:
    comparison = review.comparison
    sentences = list(_sentences(comparison))
    if unplaced := sum(not change.site.tests and _moves_tests(change) for change in comparison.changes):
        sentences.append(f"{plural(unplaced, 'skip')} changed whose tests could not be worked out.")
    if outdated := {(f.path, f.line) for f in review.findings if f.cause == "bump"}:
        sentences.append(f"The version bump outdates {plural(len(outdated), 'skip')}.")
    if sentences:
        return " ".join(sentences)
    nothing = "No test starts or stops running" if comparison.changes else "No skips changed"
    return f"{nothing} in the files that were analysed." if comparison.not_analysed else f"{nothing}."


def platform_title(platform: str, vocabulary: Vocabulary) -> str:
    return prose(title_of(platform, vocabulary), 30)


def rows_by_test(comparison: Comparison) -> dict[str, list[CoverageRow]]:
    rows = defaultdict(list)
    for row in comparison.coverage.rows:
        rows[row.test].append(row)
    return rows


def _sentences(comparison: Comparison) -> Iterator[str]:
    reader = _FateReader(comparison)
    groups: dict[_Effect, defaultdict[str, list[_Fate]]] = {effect: defaultdict(list) for effect in _Effect}
    for test, rows in rows_by_test(comparison).items():
        for fate in reader.fates(test, rows):
            groups[fate.effect][fate.where].append(fate)
    for effect, places in groups.items():
        if len(places) > _MAX_PLACES:
            yield _sentence(effect, _SOMEWHERE, [fate for fates in places.values() for fate in fates])
        else:
            yield from (_sentence(effect, where, fates) for where, fates in places.items())


def _sentence(effect: _Effect, where: str, fates: Sequence[_Fate]) -> str:
    if where == _EVERYWHERE and effect is _Effect.STOPS:
        where = "anywhere"
    elif where == _EVERYWHERE and effect in (_Effect.SKIPPED_MORE, _Effect.SKIPPED_LESS):
        where = ""
    text = f"{len(fates):,} {effect.value[len(fates) > 1].format(where)}".rstrip()
    conditional = sum(fate.is_conditional for fate in fates)
    if conditional == len(fates):
        return f"{text.removesuffix(f' {_EVERYWHERE}')}, under some conditions."
    return f"{text} ({conditional:,} of them under some conditions)." if conditional else f"{text}."


def _moves_tests(change: Change) -> bool:
    return change.before is None or change.alters_condition


class _FateReader:
    def __init__(self, comparison: Comparison) -> None:
        self._coverage = comparison.coverage
        self._vocabulary = comparison.config.full_vocabulary
        self._changes = defaultdict(list)
        for change in filter(_moves_tests, comparison.changes):
            for test in change.site.tests:
                self._changes[test].append(change)

    def fates(self, test: str, rows: Sequence[CoverageRow]) -> list[_Fate]:
        if all(row.after == "absent" for row in rows):
            return [_Fate(_Effect.DELETED)]
        if all(row.before == "absent" for row in rows):
            return self._of_new_test(test, rows)
        gained = [row for row in rows if self._direction(row) > 0]
        lost = [row for row in rows if self._direction(row) < 0]
        fates = [self._gain(test, gained, rows)] if gained else []
        fates += [self._loss(test, lost, rows)] if lost else []
        return fates or self._of_exchange(test, rows)

    def _direction(self, row: CoverageRow) -> int:
        key = row.test, row.platform
        proven = (key in self._coverage.gains) - (key in self._coverage.losses)
        return proven or _RANK[row.after] - _RANK[row.before]

    def _gain(self, test: str, gained: list[CoverageRow], rows: Sequence[CoverageRow]) -> _Fate:
        started = self._on_same_axes([row for row in gained if not _RANK[row.before]], gained)
        is_conditional = any(row.after == "depends" for row in started or gained)
        where = self._where(started or gained, rows)
        if self._only_xfails(test, "added"):
            return _Fate(_Effect.XFAILS_LESS, where, is_conditional)
        if started or not is_conditional:
            return _Fate(_Effect.STARTS, where, is_conditional)
        return _Fate(_Effect.SKIPPED_LESS, where)

    def _loss(self, test: str, lost: list[CoverageRow], rows: Sequence[CoverageRow]) -> _Fate:
        stopped = [row for row in lost if not _RANK[row.after]]
        if self._only_xfails(test, "removed"):
            return _Fate(_Effect.XFAILS, self._where(stopped or lost, rows), not stopped)
        return _Fate(_Effect.STOPS if stopped else _Effect.SKIPPED_MORE, self._where(stopped or lost, rows))

    def _of_new_test(self, test: str, rows: Sequence[CoverageRow]) -> list[_Fate]:
        always = [row for row in rows if row.after == "skipped"]
        ever = always or [row for row in rows if row.after == "depends"]
        effect = _Effect.NEW_XFAILS if self._only_xfails(test, "removed") else _Effect.NEW_SKIPPED
        return [_Fate(effect, self._where(ever, rows), not always)] if ever else []

    def _of_exchange(self, test: str, rows: Sequence[CoverageRow]) -> list[_Fate]:
        """The table is as it was, yet one site may have taken the place of another."""
        changes = self._changes[test]
        kinds = {change.change for change in changes}
        if {"added", "removed"} <= kinds and (off := [row for row in rows if row.after == "skipped"]):
            was, now = self._only_xfails(test, "added"), self._only_xfails(test, "removed")
            if was != now:
                return [_Fate(_Effect.XFAILS if now else _Effect.STOPS, self._where(off, rows))]
        is_exchange = "modified" in kinds or {"added", "removed"} <= kinds
        return [_Fate(_Effect.SHIFTS)] if is_exchange and any(r.after == "depends" for r in rows) else []

    def _only_xfails(self, test: str, other_than: str) -> bool:
        return {c.site.effect for c in self._changes[test] if c.change != other_than} == {"xfail"}

    def _on_same_axes(self, decided: list[CoverageRow], rows: list[CoverageRow]) -> list[CoverageRow]:
        """Enabling a test on a device also shifts its row for each system, which is no news."""
        axes = {axis_of(row.platform, self._vocabulary) for row in decided}
        return [
            row
            for row in rows
            if row in decided or (row.after == "runs" and axis_of(row.platform, self._vocabulary) in axes)
        ]

    def _where(self, some: Sequence[CoverageRow], rows: Sequence[CoverageRow]) -> str:
        # A test with fewer rows exists only on those platforms, as a registered file does.
        if len(some) == len(rows) > 2:
            return _EVERYWHERE
        if len(some) > _MAX_PLATFORMS:
            return _SOMEWHERE
        return f"on {join_words([platform_title(row.platform, self._vocabulary) for row in some])}"
