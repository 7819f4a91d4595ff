"""What failed at a commit in CI systems other than Actions."""

from contextlib import suppress

from bot.github.client import GitHub
from bot.github.errors import ForbiddenError, NotFoundError
from bot.github.workflow_runs import FAILED_CONCLUSIONS
from bot.reruns import OutsideFailure

_ACTIONS_APP = "github-actions"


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
