"""What one installation's load costs another, and the server's memory over many reviews.

Each measure starts the real server, on SQLite, beside the fake GitHub. Times are by the wall clock.
"""

import json
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.timing import BenchmarkError
from bot.queue.context import JobSettings
from tests.app.harness import RunningApp, post
from tests.app.samples import ENABLED, FAULTY, PATH, RESULTS, faulty_pull
from tests.fake_github import FakeGitHub, PullRequest
from tests.operations import heavy

DEADLINE = JobSettings.parse_deadline
_PATIENCE = 900
_OWNERS, _BATCH = 10, 50


class Beside(NamedTuple):
    """Seconds from a small pull request's opening to its check."""

    alone: float
    loaded: float


class Answers(NamedTuple):
    """The slowest answers while a review ran, and that review's own seconds."""

    health: float
    webhook: float
    review: float
    outcome: str


class Memory(NamedTuple):
    """Resident MiB of the server and its workers together."""

    halfway: float
    at_the_end: float


def beside_a_burst(pulls: int) -> Beside:
    """The slowest of three small reviews, one after another, while the burst is worked off."""
    with _server(SKIPWARDEN_WRITE_INTERVAL=str(JobSettings.write_interval)) as app:
        alone = median(_small_review(app) for _ in range(3))
        repo = app.create_repo({PATH: ENABLED})
        app.github.webhooks.hold()
        burst = [repo.open_pull({PATH: f"{FAULTY}# {n}\n"}, body=RESULTS) for n in range(pulls)]
        app.github.webhooks.release()
        app.github.webhooks.flush()
        loaded = _small_review(app)
        if all(pull.check for pull in burst):
            raise BenchmarkError("the burst was over before the small review")
        return Beside(alone, max(loaded, _small_review(app), _small_review(app)))


def beside_slow_files(owners: int) -> Beside:
    """The slowest small review, from when both workers are stalled until four files have hit the deadline."""
    with _server() as app:
        alone = median(_small_review(app) for _ in range(3))
        repos = [app.create_repo() for _ in range(owners)]
        for pull in range(2):
            files = {f"tests/test_{n}.py": heavy.deep(f"lacks_{pull}_{n}") for n in range(9)}
            repos[pull % owners].open_pull(files)
        time.sleep(2)
        times, end = [], time.monotonic() + 8 * DEADLINE
        while app.log.count("took longer than the limit") < 4:
            if time.monotonic() > end:
                raise BenchmarkError("the slow files no longer hit the deadline")
            times.append(_small_review(app))
            time.sleep(1)
        return Beside(alone, max(times))


def during_a_large_review(tests: int) -> Answers:
    with _server() as app:
        _, body = app.github.webhooks.request(app.github.webhooks.sent("pull_request")[-1])
        pull = app.create_repo().open_pull({"tests/test_heirs.py": heavy.inherited(50, tests // 50)})
        started, health, webhook = time.monotonic(), 0.0, 0.0
        while not _is_reviewed(pull):
            before = time.monotonic()
            app.health()
            between = time.monotonic()
            if post(app, body, x_github_delivery=str(uuid.uuid4())) != 202 or between - started > _PATIENCE:
                raise BenchmarkError(f"a delivery was refused, or the review never ended:\n{app.log[-2000:]}")
            health, webhook = max(health, between - before), max(webhook, time.monotonic() - between)
            time.sleep(0.2)
        told = json.dumps(pull.check.output)
        if "Not reviewed" in told:
            print(pull.check.output["summary"], file=sys.stderr)
        outcome = "refused" if "tests in one review" in told else f'"{pull.check.output["title"]}"'
        return Answers(health, webhook, time.monotonic() - started, outcome)


def over_many_reviews(reviews: int) -> Memory:
    """Every pull request is new, and so is its file."""
    sizes = []
    with _server() as app:
        repos = [app.create_repo({PATH: ENABLED}) for _ in range(_OWNERS)]
        for start in range(0, reviews, _BATCH):
            pulls = [
                repos[n % _OWNERS].open_pull({PATH: f"{FAULTY}# {n}\n"}, body=RESULTS)
                for n in range(start, start + _BATCH)
            ]
            app.settle(_PATIENCE)
            if any(len(pull.reviews) != 1 for pull in pulls):
                raise BenchmarkError(f"not every pull request got one review:\n{app.log[-2000:]}")
            app.github.log.clear()
            parts = _resident_mib(app.process.pid)
            print(f"{start + _BATCH} reviews:", " + ".join(f"{n:.1f}" for n in parts), "MiB", file=sys.stderr)
            sizes.append(sum(parts))
    return Memory(sizes[len(sizes) // 2 - 1], sizes[-1])


@contextmanager
def _server(**environment: str) -> Iterator[RunningApp]:
    with (
        TemporaryDirectory() as folder,
        FakeGitHub() as github,
        RunningApp(github, folder, SKIPWARDEN_DRAIN="0", **environment) as app,
    ):
        faulty_pull(app)  # Starts a worker, as any server that has been up for a while has.
        try:
            yield app
        finally:
            # A killed server would leave a stalled worker to run on.
            app.stop()


def _small_review(app: RunningApp) -> float:
    repo = app.create_repo({PATH: ENABLED})
    started = time.monotonic()
    pull = repo.open_pull({PATH: FAULTY}, body=RESULTS)
    app.github.wait_for(lambda: _is_reviewed(pull), _PATIENCE)
    if not pull.reviews:
        raise BenchmarkError(f"the small pull request got no review:\n{app.log[-2000:]}")
    return time.monotonic() - started


def _is_reviewed(pull: PullRequest) -> bool:
    return bool(pull.check and pull.check.conclusion)


def _resident_mib(server: int) -> list[float]:
    """The server's, and then each worker's."""
    lists = list(Path(f"/proc/{server}/task").glob("*/children"))
    if not lists:
        raise BenchmarkError("memory is read from Linux's /proc, which must list a process's children")
    workers = sorted(int(pid) for each in lists for pid in each.read_text().split())
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in (server, *workers))
    return [int(status.partition("VmRSS:")[2].split()[0]) / 1024 for status in statuses]
