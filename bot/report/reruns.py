"""The reply to a rerun: what was started, which tests had failed, and why the rest was left."""

from collections.abc import Sequence

from bot.report.markdown import link
from bot.reruns import FailedTests, OutsideFailure, RunState, WorkflowRun
from bot.text import plural, quote, some

_LISTED = 15
_TESTS_LISTED = 10
_URL_CHARACTERS = 400
_WHY_NOT = {
    RunState.RUNNING: "is still running",
    RunState.AWAITS_APPROVAL: "awaits a maintainer's approval, which a rerun must not bypass",
    RunState.TOO_OLD: "is too old: GitHub reruns only for 30 days. Push a commit to start it afresh",
    RunState.NO_RERUNS_LEFT: "has used all of GitHub's 50 reruns. Push a commit to start it afresh",
    RunState.FOR_WRITERS: "was not started by this pull request, so rerunning it takes write access",
    RunState.SUPERSEDED: "was overtaken by a newer commit or run",
    RunState.REFUSED: "was refused by GitHub",
}


def starting_reply(runs: Sequence[WorkflowRun]) -> str:
    return f"Asking GitHub to rerun {some([_name(run) for run in runs], _LISTED)}."


def rerun_reply(runs: Sequence[WorkflowRun], outside: Sequence[OutsideFailure]) -> str:
    started = [f"{_name(run)}{_failed(run.failed)}" for run in runs if run.state is RunState.STARTED]
    left = [
        f"{_name(run)} {_WHY_NOT[run.state]}{f': {quote(run.refusal)}' if run.refusal else ''}."
        for run in runs
        if run.state in _WHY_NOT
    ]
    elsewhere = [
        f"{link(quote(name, 80), _web_address(url))} failed outside Actions, where no App can rerun it."
        for name, url in outside
    ]
    if started:
        parts = [f"Rerunning {plural(len(started), 'workflow')}:", _bullets(started)]
        parts += ["Not rerun:"] if left or elsewhere else []
    elif left or elsewhere:
        parts = ["Nothing was rerun:"]
    else:
        return (
            f"Nothing was rerun: {'nothing failed' if runs else 'no Actions run exists'} at the head commit."
        )
    return "\n\n".join([*parts, *map(_bullets, filter(None, (left, elsewhere)))])


def _name(run: WorkflowRun) -> str:
    return link(quote(run.name, 80), run.url)


def _failed(failed: FailedTests) -> str:
    sentences = []
    if failed.jobs:
        sentences.append(f"{some([quote(job, 60) for job in failed.jobs], 5)} did not pass.")
    if failed.names:
        tests = some([quote(name, 150) for name in failed.names], _TESTS_LISTED)
        sentences.append(f"Tests that had failed: {tests}.")
    if failed.unread_logs:
        sentences.append(f"{plural(failed.unread_logs, 'log')} not read.")
    return f": {' '.join(sentences)}" if sentences else ""


def _web_address(url: str | None) -> str | None:
    return url if url and url.startswith(("https://", "http://")) and len(url) <= _URL_CHARACTERS else None


def _bullets(items: Sequence[str]) -> str:
    rest = [f"and {len(items) - _LISTED:,} more"] if len(items) > _LISTED else []
    return "\n".join(f"- {item}" for item in (*items[:_LISTED], *rest))
