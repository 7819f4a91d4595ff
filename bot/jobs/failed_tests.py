"""The tests that failed in one attempt of an Actions run, for the reply to a rerun."""

from contextlib import suppress

from bot.errors import UnreadableError
from bot.github.errors import GitHubError
from bot.github.files import RemoteFiles
from bot.github.workflow_runs import FAILED_CONCLUSIONS
from bot.queue.context import Context
from bot.reruns import FailedTests
from bot.sandbox.downloads import read_download
from bot.sandbox.pool import WorkerError
from bot.sandbox.tasks import read_failures

_LOGS_OF_A_RUN = 4
_SECONDS_FOR_A_LOG = 20


async def failed_tests(context: Context, run_id: int, attempt: int) -> FailedTests:
    """This is a courtesy, so what cannot be read is only counted."""
    actions = f"/repos/{context.repository}/actions"
    try:
        jobs = await context.github.get_all(f"{actions}/runs/{run_id}/attempts/{attempt}/jobs", key="jobs")
    except GitHubError:
        return FailedTests()
    jobs = [job for job in jobs if job["conclusion"] in FAILED_CONCLUSIONS]
    # One failure in a matrix often cancels the rest.
    jobs.sort(key=lambda job: job["conclusion"] == "cancelled")
    files = RemoteFiles(context.github, context.repository)
    names: list[str] = []
    unread = len(jobs)
    for job in jobs[:_LOGS_OF_A_RUN]:
        with suppress(GitHubError, UnreadableError, WorkerError):
            path = f"{actions}/jobs/{job['id']}/logs"
            failed, is_whole = await read_download(
                read_failures, path, files, context.sandbox, seconds=_SECONDS_FOR_A_LOG
            )
            names += failed
            unread -= is_whole
    return FailedTests(tuple(dict.fromkeys(names)), tuple(job["name"] for job in jobs), unread)
