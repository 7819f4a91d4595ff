"""Which CI jobs and pasted runs ran on a platform other than those on which a test was enabled."""

import re
from collections import defaultdict
from collections.abc import Iterable

from bot.model import TestId
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import axis_of, platforms_named, usual_platforms

_WORD = re.compile(r"[a-z\d]+")
_VERSION = re.compile(r"(?<=[a-z]{4})\d+$")  # "rocm7", and not "amd64"


def jobs_elsewhere(
    gains: Iterable[tuple[TestId, str]], jobs: Iterable[str], vocabulary: Vocabulary
) -> dict[TestId, frozenset[str]]:
    """A pass in "tests (cpu)" says nothing of a test that always ran there and is now enabled on ROCm.

    `gains` pairs tests with platforms. `jobs` are jobs' names and runs' places; one that gives no platform
    may have run anywhere.
    """
    placed = {job: platforms_in(job, vocabulary) for job in jobs}
    enabled_on = defaultdict(set)
    for test, platform in gains:
        enabled_on[test].add(platform)
    others = {
        wanted: frozenset(job for job, named in placed.items() if _rules_out(named, wanted, vocabulary))
        for wanted in set(map(frozenset, enabled_on.values()))
    }
    return {test: others[frozenset(wanted)] for test, wanted in enabled_on.items()}


def platforms_in(job: str, vocabulary: Vocabulary) -> set[str]:
    words = (_VERSION.sub("", word) for word in _WORD.findall(job.lower()))
    return {platform for word in words for platform in platforms_named(word, vocabulary)}


def _rules_out(named: set[str], wanted: frozenset[str], vocabulary: Vocabulary) -> bool:
    axes = {axis_of(platform, vocabulary) for platform in named}
    if any(wanted.issuperset(usual_platforms(axis, vocabulary)) for axis in axes):
        return False  # enabled everywhere, on rare platforms too
    return all(platform not in named and axis_of(platform, vocabulary) in axes for platform in wanted)
