"""What a pull request does to where tests run, in a sentence. Plain text, with code spans."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from bot.engine.compare import Comparison
from bot.engine.coverage import Coverage
from bot.engine.effects import Effect, EffectKind
from bot.engine.review import Review
from bot.model import Change, Lane, TestId
from bot.report.markdown import prose
from bot.report.not_understood import other_languages
from bot.text import join_words, plural, quote
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import lane_title

# Past these, a list of lanes or of sentences says less than the coverage table does.
_MAX_LANES = 6
_MAX_PLACES = 2
_EVERYWHERE = "everywhere"
_SOMEWHERE = "on some platforms"
# How to say it of one and of several.
_WORDING = {
    EffectKind.LEAVES_CI: ("leaves CI", "leave CI"),
    EffectKind.UNREGISTERED: ("leaves the registered suites", "leave the registered suites"),
    EffectKind.UNCOLLECTED: ("is no longer collected", "are no longer collected"),
    EffectKind.STOPS: ("no longer runs {}", "no longer run {}"),
    EffectKind.LEAVES_SKIPPED: (
        "was already skipped {}, and is no longer registered there",
        "were already skipped {}, and are no longer registered there",
    ),
    EffectKind.LEFT_OUT: ("is left out of {}", "are left out of {}"),
    EffectKind.LET_IN: ("is no longer left out of {}", "are no longer left out of {}"),
    EffectKind.MOVES: ("moves {}", "move {}"),
    EffectKind.STARTS: ("now runs {}", "now run {}"),
    EffectKind.REGISTERED: ("joins the registered suites {}", "join the registered suites {}"),
    EffectKind.SKIPPED_MORE: ("is skipped in more cases {}", "are skipped in more cases {}"),
    EffectKind.SKIPPED_LESS: ("is skipped in fewer cases {}", "are skipped in fewer cases {}"),
    EffectKind.XFAILS: ("is now expected to fail {}", "are now expected to fail {}"),
    EffectKind.XFAILS_LESS: ("is no longer expected to fail {}", "are no longer expected to fail {}"),
    EffectKind.NEW_SKIPPED: ("is skipped {}", "are skipped {}"),
    EffectKind.NEW_XFAILS: ("is expected to fail {}", "are expected to fail {}"),
    EffectKind.SHIFTS: (
        "is switched off under different conditions",
        "are switched off under different conditions",
    ),
}
_BY_COMMAND = (EffectKind.LEFT_OUT, EffectKind.LET_IN)

Told = list[tuple[Effect, TestId]]


def headline(review: Review) -> str:
    comparison = review.comparison
    sentences = list(_sentences(comparison))
    unplaced = [c.site for c in comparison.changes if not c.site.listed_as and _moves_tests(c)]
    for noun, count in Counter("exclusion" if site.left_out_of else "skip" for site in unplaced).items():
        sentences.append(f"{plural(count, noun)} changed whose tests could not be worked out.")
    if not sentences and (shared := sum(map(_is_a_live_entry, comparison.changes))):
        sentences.append(f"{plural(shared, 'exclusion')} changed for tests that are also left out elsewhere.")
    if unknown := len(comparison.not_understood):
        lines = f"{plural(unknown, 'changed line')} may switch tests off or on"
        sentences.append(f"{lines}, and could not be followed.")
    if outdated := {(f.path, f.line) for f in review.findings if f.cause == "bump"}:
        sentences.append(f"The version bump outdates {plural(len(outdated), 'skip')}.")
    if not sentences and not (comparison.changes and comparison.coverage.deleted):
        nothing = "No test starts or stops running" if comparison.changes else "No skips changed"
        if comparison.changes and not comparison.telling_changes:
            # A command that goes with its entries takes its other tests along, which we do not follow.
            nothing = "No test is newly left out or let in"
        is_partial = comparison.not_analysed or comparison.other_languages
        sentences = [f"{nothing} in the files that were analysed." if is_partial else f"{nothing}."]
    if comparison.other_languages:
        sentences.append(prose(other_languages(comparison.other_languages, "changed ")))
    return " ".join([*sentences, *_deletions(comparison.coverage)])


def _sentences(comparison: Comparison) -> Iterator[str]:
    coverage, vocabulary = comparison.coverage, comparison.config.full_vocabulary
    groups: dict[EffectKind, defaultdict[str, Told]] = {kind: defaultdict(list) for kind in EffectKind}
    shown = coverage.lanes
    for effect, tests in coverage.effects.items():
        groups[effect.kind][_where(effect, shown, vocabulary)] += [(effect, test) for test in tests]
    for kind, places in groups.items():
        ranked = sorted(places.items(), key=lambda place: -len(place[1]))
        if len(ranked) > _MAX_PLACES:
            lanes = dict.fromkeys(
                lane for told in places.values() for effect, _ in told for lane in effect.lanes
            )
            rest = _where(Effect(kind, tuple(lanes)), shown, vocabulary, "or")
            rest = f"the commands of {len(places):,} files" if kind in _BY_COMMAND else rest
            once_each = {test: (effect, test) for told in places.values() for effect, test in told}
            ranked = [(rest, list(once_each.values()))]
        yield from (_sentence(kind, where, told, coverage) for where, told in ranked)


def _where(effect: Effect, shown: Sequence[Lane], vocabulary: Vocabulary, conjunction: str = "and") -> str:
    if effect.kind in _BY_COMMAND:
        return quote(effect.lanes[0].platform)
    if effect.is_everywhere and effect.only:
        return effect.only
    # A test with fewer lanes exists only on those, as a registered file does.
    if effect.is_everywhere and len(effect.lanes) > 2:
        return _EVERYWHERE
    if len(effect.lanes) > _MAX_LANES and effect.kind is not EffectKind.MOVES:
        return f"{_SOMEWHERE} {effect.only}".rstrip()
    titles = join_words(
        [prose(lane_title(lane, vocabulary, shown), 50) for lane in effect.lanes], conjunction
    )
    preposition = "to" if effect.kind is EffectKind.MOVES else "on"
    return f"{preposition} {titles} {effect.only}".rstrip() if titles else ""


def _sentence(kind: EffectKind, where: str, told: Told, coverage: Coverage) -> str:
    if where == _EVERYWHERE and kind is EffectKind.STOPS:
        where = "anywhere"
    elif where == _EVERYWHERE and kind in (
        EffectKind.SKIPPED_MORE,
        EffectKind.SKIPPED_LESS,
        EffectKind.REGISTERED,
    ):
        where = ""
    new = "new " if kind in (EffectKind.NEW_SKIPPED, EffectKind.NEW_XFAILS) else ""
    subject = coverage.count([test for _, test in told], new)
    text = f"{subject} {_WORDING[kind][len(told) > 1].format(where)}".rstrip()
    conditional = sum(effect.is_conditional for effect, _ in told)
    if conditional == len(told):
        return f"{text.removesuffix(f' {_EVERYWHERE}')}, under some conditions."
    return f"{text} ({conditional:,} of them under some conditions)." if conditional else f"{text}."


def _deletions(coverage: Coverage) -> Iterator[str]:
    count, with_skips = len(coverage.deleted), coverage.deleted_with_skips
    text = f"{plural(count, 'test')} {'is' if count == 1 else 'are'} deleted"
    skips = "along with its skip" if with_skips == 1 else "along with their skips"
    if with_skips:
        yield f"{text} {skips}." if with_skips == count else f"{text}, {with_skips:,} of them {skips}."
    elif count:
        yield f"{text}."


def _moves_tests(change: Change) -> bool:
    return not change.is_moot and (change.before is None or change.alters_condition)


def _is_a_live_entry(change: Change) -> bool:
    return bool(change.site.left_out_of) and not (change.before or change.is_moot or change.tests_deleted)
