"""What a disabled registration costs, and whether it only waits for an estimate that it has."""

import re
from collections.abc import Iterable

from bot.model import Flaw, FlawKind, Lane, Site
from bot.text import join_words, quote
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import title_of

# No reason that says only this is longer.
_LONGEST_REASON = 200


def cost_of(
    site: Site, suite: str | None, seconds: float, running: Iterable[Lane], words: Vocabulary
) -> Flaw:
    """`running` holds the lanes of the file's enabled calls."""
    assert site.lane
    reason = site.reason or ""
    key = f"{site.kind} {reason}"
    if _only_wants_an_estimate(reason, words):
        message = (
            f"This registration is disabled until it has a time estimate ({quote(reason)}), "
            f"but it has one: `est_time={seconds}`."
        )
        advice = "Remove the `disabled` argument, so that the test runs."
        return Flaw(FlawKind.COSTS_TEST_TIME, key, message, advice, site.removal)
    backend = title_of(site.lane.platform, words)
    titles = dict.fromkeys(title_of(lane.platform, words) for lane in running)
    elsewhere = [f"{title} in another suite" if title == backend else title for title in titles]
    rest = f"still runs on {join_words(elsewhere)}" if elsewhere else "runs nowhere else"
    loser = f"The suite {quote(suite)}" if suite else "Its suite"
    message = f"Off on {backend}, {rest}. {loser} loses about {seconds:,} s of tests."
    return Flaw(FlawKind.COSTS_TEST_TIME, key, message, is_mild=True)


def _only_wants_an_estimate(reason: str, vocabulary: Vocabulary) -> bool:
    if len(reason) > _LONGEST_REASON:
        return False
    text = " ".join(reason.lower().replace("n't", " not").split())
    subject, missing, filler = (re.compile(rf"\b(?:{words})\b") for words in vocabulary.estimate_words)
    rest = filler.sub("", missing.sub("", subject.sub("", text)))
    return bool(subject.search(text) and missing.search(text)) and not re.search(r"\w", rest)
