"""Runs other suites with the checker on, so that what is validated is what is really sent."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.contract import schemas
from tests.fake_github.accounts import manifest
from tests.fake_github.routing import ROUTES

pytestmark = [pytest.mark.contract, pytest.mark.timeout(1500)]
ROOT = Path(__file__).parents[2]


def run_checked(folder: str, mode: str, log: Path) -> set[str]:
    """The endpoints that succeeded and the webhooks that were sent, all without a mismatch."""
    schemas.rest(), schemas.webhooks(), schemas.graphql()  # a failed download is reported once, here
    log.touch()
    env = os.environ | {"FAKE_GITHUB_CONTRACT": mode, "FAKE_GITHUB_CONTRACT_LOG": str(log)}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "-m",
        "not (faults or postgres)",
        folder,
    ]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    checked = [json.loads(line) for line in log.read_text().splitlines()]
    problems = sorted({problem for each in checked for problem in each["problems"]})
    assert not problems, "\n".join(problems)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-2000:]
    return {each["subject"] for each in checked if each["status"] < 400}


def test_every_endpoint_and_webhook_of_the_fake_fits_the_schemas(tmp_path: Path) -> None:
    seen = run_checked("tests/fake_github", "replies", tmp_path / "log")

    assert {f"{route.method} {route.template}" for route in ROUTES if route.site == "api"} - seen == set()
    events = {subject.split()[1].partition(".")[0] for subject in seen if subject.startswith("webhook")}
    assert events >= {*manifest()["default_events"], "installation"}


def test_every_request_of_the_app_fits_the_schemas(tmp_path: Path) -> None:
    seen = run_checked("tests/app", "1", tmp_path / "log")

    # Proof that the App's main path went past the checker.
    assert seen >= {
        "POST /app/installations/{installation_id}/access_tokens",
        "POST /graphql",
        "POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews",
        "POST /repos/{owner}/{repo}/issues/{issue_number}/comments",
        "POST /repos/{owner}/{repo}/check-runs",
        *(f"POST /repos/{{owner}}/{{repo}}/git/{kind}" for kind in ("blobs", "trees", "commits", "refs")),
        "PATCH /repos/{owner}/{repo}/git/refs/{ref}",
        "DELETE /repos/{owner}/{repo}/git/refs/{ref}",
        "POST /repos/{owner}/{repo}/pulls",
        "PATCH /repos/{owner}/{repo}/pulls/{pull_number}",
    }
