"""When an Actions run finishes, review again the pull requests that wait for its results."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from cachetools import TTLCache

from bot.github.pulls import Pull
from bot.jobs.kinds import REVIEW
from bot.queue.context import Context

RUN_FINISHED = "run-finished"
"""Its data holds the commit `head`, and `pulls` (each a `number` and a `base`) or a fork's `branch`."""

# Only a saving: a pull request that is not here, as after a restart, is reviewed once more.
_without_use_for_ci: TTLCache[tuple[int, str, int, str, str], bool] = TTLCache(20_000, 24 * 3600)


def remember_need(context: Context, pull: Pull, *, reads_ci: bool) -> None:
    key = _key(context, pull.number, pull.head, pull.target_branch)
    if reads_ci:
        _without_use_for_ci.pop(key, None)
    else:
        _without_use_for_ci[key] = True


async def review_after_run(context: Context) -> None:
    run = context.job.data
    for pull in run.get("pulls") or await _pulls_from_fork(context, run):
        if _key(context, pull["number"], run["head"], pull["base"]) not in _without_use_for_ci:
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
