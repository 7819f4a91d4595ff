"""When an Actions run starts or finishes, review again the pull requests that wait for its results."""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum, auto
from typing import Any

from cachetools import TTLCache

from bot.engine.review import Review
from bot.evidence.model import SourceState
from bot.github.pulls import Pull
from bot.jobs.kinds import REVIEW
from bot.queue.context import Context

RUN_CHANGED = "run-finished"
"""Its data holds the commit `head`, and `pulls` (each a `number` and a `base`) or a fork's `branch`.

With `is_new` the run has only been requested. It is often not yet listed when its pull request opens.
"""


class Interest(Enum):
    """Which runs could change a review."""

    NONE = auto()
    FINISHED = auto()  # It already says that CI is running.
    ALL = auto()


# Only a saving: a pull request that is not here, as after a restart, is reviewed once more.
_interests: TTLCache[tuple[int, str, int, str, str], Interest] = TTLCache(2_000, 24 * 3600)


def remember_interest(context: Context, pull: Pull, review: Review, *, reads_ci: bool) -> None:
    sources = (reading.source for reading in review.evidence.readings) if review.evidence else ()
    is_waiting = any(source.state is SourceState.PENDING for source in sources)
    interest = Interest.NONE if not reads_ci else Interest.FINISHED if is_waiting else Interest.ALL
    _interests[_key(context, pull.number, pull.head, pull.target_branch)] = interest


async def review_after_run(context: Context) -> None:
    run = context.job.data
    for pull in run.get("pulls") or await _pulls_from_fork(context, run):
        interest = _interests.get(_key(context, pull["number"], run["head"], pull["base"]), Interest.ALL)
        if interest is Interest.ALL or (interest is Interest.FINISHED and not run.get("is_new")):
            await context.enqueue(
                replace(context.job, kind=REVIEW, number=pull["number"], data={}, attempt=1)
            )


async def _pulls_from_fork(context: Context, run: Mapping[str, Any]) -> list[dict[str, Any]]:
    path = f"/repos/{context.repository}/pulls"
    if run.get("branch"):
        pulls = await context.github.get_all(path, state="open", head=run["branch"])
    else:
        # The fork is deleted. Its pull request was pushed to lately, so it is near the top.
        pulls = await context.github.get(path, state="open", sort="updated", direction="desc", per_page=100)
    return [
        {"number": pull["number"], "base": pull["base"]["ref"]}
        for pull in pulls
        if pull["head"]["sha"] == run["head"]
    ]


def _key(context: Context, number: int, head: str, base: str) -> tuple[int, str, int, str, str]:
    return context.job.installation, context.repository.lower(), number, head, base
