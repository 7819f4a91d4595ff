"""What sets a trial going: a writer's command, the week's turn, and the end of its CI."""

import logging

from bot.errors import InputError
from bot.github.repository import load_config
from bot.jobs.trial.conclude import conclude
from bot.jobs.trial.history import TrialPull, all_trials, trials_from
from bot.jobs.trial.start import branch_for, open_trial
from bot.queue.context import Context
from bot.report.trial.pull_request import REST_DAYS, WAIT_DAYS
from bot.text import plural

logger = logging.getLogger(__name__)

NOT_GRANTED = (
    "a trial needs the permission `contents: write`, which this installation has not granted. "
    "`skipwarden doctor` tells whoever runs the App who can grant it"
)
_OPENED = "Opened #{}, so that CI tries some skipped tests again."


async def start_trial(context: Context, request: str) -> tuple[bool, str]:
    """Return whether this request has a pull request, and a reply. `request` is the same for a repeat."""
    branch = branch_for(request)
    trials = await _concluded(context)
    for trial in trials:
        if trial.record and trial.record.branch == branch:
            return True, _OPENED.format(trial.number)
    for trial in trials:
        if trial.is_open:
            return False, f"Nothing was started: #{trial.number} is still open. {_way_on(trial)}"
    if not (pusher := await context.pusher()):
        raise InputError(NOT_GRANTED)
    if number := await open_trial(context, pusher, branch, trials):
        return True, _OPENED.format(number)
    return False, (
        "There is nothing to try. A trial takes the skips of broken tests that CI could prove needless, but "
        f"none that was judged in the last {REST_DAYS} days, or whose pull request a person closed."
    )


async def weekly_trial(context: Context) -> None:
    """Also where trials wait for a command, this ends one whose CI never did."""
    settings = (await load_config(context.github, context.repository)).trial
    if settings.enabled and settings.weekly:
        logger.info("%s", (await start_trial(context, context.job.delivery))[1])
    else:
        await _concluded(context)


async def conclude_after_run(context: Context) -> None:
    for trial in await trials_from(context, context.job.data["branch"]):
        await conclude(context, trial)


async def _concluded(context: Context) -> list[TrialPull]:
    return [await conclude(context, trial) for trial in await all_trials(context)]


def _way_on(trial: TrialPull) -> str:
    if trial.record and trial.record.stage == "trying":
        return f"It waits for the results of CI, for up to {plural(WAIT_DAYS, 'day')}."
    return "Merge or close it first."
