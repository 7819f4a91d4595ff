"""The one "Skip ledger" issue of a repository. Nothing is stored: it is found again on GitHub."""

from collections.abc import Mapping, Sequence
from typing import Any

from bot.github.client import GitHub
from bot.github.pulls import login_of
from bot.report.ledger.issue import ISSUE_TITLE
from bot.report.ledger.memory import is_ledger_issue
from bot.text import same_text

Issue = Mapping[str, Any]


async def find_ledger_issues(github: GitHub, repository: str, bot_login: str) -> list[Issue]:
    """Return ours, the one to keep first. There should be at most one."""
    issues = await github.get_all(f"/repos/{repository}/issues", creator=bot_login, state="all")
    ours = [
        issue
        for issue in issues
        if login_of(issue) == bot_login
        and not issue.get("pull_request")
        # A maintainer can edit away either.
        and (is_ledger_issue(issue.get("body")) or issue["title"] == ISSUE_TITLE)
    ]
    return sorted(ours, key=lambda issue: (issue["state"] != "open", issue["number"]))


async def write_ledger_issue(github: GitHub, repository: str, found: Sequence[Issue], body: str) -> Issue:
    """Leave one open issue with this body. After a failure, find the issues again before a second try."""
    path = f"/repos/{repository}/issues"
    if not found:
        created: Issue = await github.post(path, {"title": ISSUE_TITLE, "body": body})
        return created
    issue, *copies = found
    edit = {} if same_text(issue.get("body") or "", body) else {"body": body}
    if issue["state"] != "open":
        edit["state"] = "open"
    if edit:
        await github.patch(f"{path}/{issue['number']}", edit)
    # A write that timed out can land after the retry has looked for it.
    for copy in copies:
        if copy["state"] == "open":
            await github.patch(f"{path}/{copy['number']}", {"state": "closed", "state_reason": "not_planned"})
    return issue
