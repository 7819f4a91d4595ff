"""The summary comment, which is edited in place."""

from collections.abc import Callable, Collection

from bot.engine.compare import Comparison
from bot.engine.effects import EffectKind
from bot.engine.review import Review
from bot.reasons.debt import classify
from bot.report.review.checklist import checklist
from bot.report.review.headline import headline
from bot.report.review.inline import count_levels
from bot.report.review.sections import SummaryParts, layout
from bot.report.review.state import NO_STATE, SummaryState
from templates.environment import render

COMMENT_CHARACTERS = 65_536
# How many rows each section shows: in view, and in the fold.
_LIMITS = (
    *((200, rows) for rows in (200, 50, 12)),
    *((rows, min(rows, 3)) for rows in (200, 50, 12, 3, 1, 0)),
)


def needs_summary(review: Review) -> bool:
    """Waivers count, since the summary is where they are kept. The check run tells the rest."""
    comparison, edited = review.comparison, review.comparison.config.edited
    has_news = _changes_tests(comparison) or comparison.not_understood or review.findings or review.held
    return bool(has_news or review.waivers or (edited and edited.problems))


def _changes_tests(comparison: Comparison) -> bool:
    new, effects = set(comparison.new_tests), comparison.coverage.effects
    sites = [change.site for change in comparison.telling_changes if not change.tests_deleted]
    if not sites:
        return bool(effects)
    is_routine = all(s.form.is_routine and new.issuperset(s.tests) and not classify(s).is_debt for s in sites)
    return not is_routine or any(effect.kind is not EffectKind.NEW_SKIPPED for effect in effects)


def summary_comment(
    review: Review,
    state: SummaryState = NO_STATE,
    posted: Collection[str] = (),
    source_url: str | None = None,
) -> str:
    """`posted` holds the fingerprints that have an inline comment; `source_url` is the head's web address.

    It stores the ticks of `state` that still apply, and `review.waivers`: give `state.waivers` to `judge`.
    """
    items = checklist(review, state.ticks)
    ticks = {item.id: state.ticks[item.id] for item in items if item.id and item.is_ticked}
    if review.comparison.not_analysed:
        # Skips that are out of sight, as behind a passing syntax error, may be just as they were.
        ticks = dict(state.ticks)
    posted = {finding.fingerprint for finding in review.findings if finding.is_inline}.intersection(posted)
    return render_to_fit(
        lambda text: len(text) <= COMMENT_CHARACTERS,
        layout(review, posted, source_url),
        marker=SummaryState(ticks, review.waivers).marker,
        headline=headline(review),
        inline=count_levels(finding for finding in review.findings if finding.fingerprint in posted),
        checklist=items,
        can_waive=any(finding.level != "note" or review.fails for finding in review.findings),
    )


def render_to_fit(fits: Callable[[str], bool], parts: SummaryParts, **context: object) -> str:
    """Show fewer rows of each section until the whole fits, the fold's first. Nothing else is ever cut."""
    for limit, folded_limit in _LIMITS:
        text = render(
            "comments/summary.md.j2", layout=parts, limit=limit, folded_limit=folded_limit, **context
        )
        if fits(text := text.strip()):
            break
    return text
