"""What failed at a commit: the tests in Actions' logs, and the checks of other CI systems."""

import asyncio
from contextlib import suppress
from functools import partial
from tempfile import SpooledTemporaryFile

from bot import limits
from bot.evidence.model import Origin, Reading, Source, State, Status
from bot.evidence.read import read_stream
from bot.github.client import GitHub
from bot.github.errors import ForbiddenError, GitHubError, NotFoundError
from bot.github.workflow_runs import FAILED_CONCLUSIONS
from bot.reruns import FailedTests, OutsideFailure

_LOGS_OF_A_RUN = 4
_SECONDS_FOR_A_LOG = 20
_ACTIONS_APP = "github-actions"


async def failed_tests(github: GitHub, repository: str, run_id: int, attempt: int) -> FailedTests:
    """Read the failed jobs of one attempt. This is a courtesy, so what cannot be read is only counted."""
    try:
        path = f"/repos/{repository}/actions/runs/{run_id}/attempts/{attempt}/jobs"
        jobs = [
            job for job in await github.get_all(path, key="jobs") if job["conclusion"] in FAILED_CONCLUSIONS
        ]
    except GitHubError:
        return FailedTests()
    # One failure in a matrix often cancels the rest.
    jobs.sort(key=lambda job: job["conclusion"] == "cancelled")
    names: list[str] = []
    unread = len(jobs)
    for job in jobs[:_LOGS_OF_A_RUN]:
        with suppress(GitHubError, TimeoutError):
            reading = await _read_log(github, f"/repos/{repository}/actions/jobs/{job['id']}/logs")
            results = [*(test for run in reading.runs for test in run.tests), *reading.tests]
            names += [test.name for test in results if test.status in (Status.FAILED, Status.ERROR)]
            unread -= reading.source.state is State.READ
    return FailedTests(tuple(dict.fromkeys(names)), tuple(job["name"] for job in jobs), unread)


async def _read_log(github: GitHub, path: str) -> Reading:
    with SpooledTemporaryFile(limits.MIB) as log:
        async with asyncio.timeout(_SECONDS_FOR_A_LOG):
            async for chunk in github.download(path, limit=limits.LOG_BYTES):
                log.write(chunk)
        log.seek(0)
        chunks = iter(partial(log.read, limits.MIB), b"")
        return await asyncio.to_thread(read_stream, chunks, Source("the log", Origin.CI), keep=())


async def outside_failures(github: GitHub, repository: str, sha: str, own_app: int) -> list[OutsideFailure]:
    commit = f"/repos/{repository}/commits/{sha}"
    failures = []
    # An installation that has not granted `statuses` still gets its reruns.
    with suppress(ForbiddenError, NotFoundError):
        async for status in github.pages(f"{commit}/status", key="statuses"):
            if status["state"] in ("failure", "error"):
                failures.append(OutsideFailure(status["context"], status.get("target_url")))
    async for check in github.pages(f"{commit}/check-runs", key="check_runs"):
        app = check.get("app") or {}
        if (
            check["conclusion"] in FAILED_CONCLUSIONS
            and app.get("id") != own_app
            and app.get("slug") != _ACTIONS_APP
        ):
            failures.append(OutsideFailure(check["name"], check.get("details_url") or check.get("html_url")))
    return failures
