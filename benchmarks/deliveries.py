"""How fast the server, on SQLite, acknowledges webhooks while it reviews: `python -m benchmarks.deliveries`.

Each delivery is new, and stores a job for a pull request with a finding. The clients have a process
of their own, so that the fake GitHub's work does not count as the server's delay.
"""

import asyncio
import multiprocessing
import statistics
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import cycle, islice
from tempfile import TemporaryDirectory

import aiohttp

from tests.app.harness import RunningApp
from tests.app.samples import ENABLED, FAULTY, PATH, RESULTS, faulty_pull
from tests.fake_github import FakeGitHub

Request = tuple[dict[str, str], bytes]


@dataclass(frozen=True)
class Load:
    """Times are in seconds."""

    deliveries: int
    clients: int
    acknowledged: int
    p50: float
    p99: float
    slowest: float
    per_second: float
    reviews_meanwhile: int


def measure(deliveries: int = 1000, clients: int = 16, pulls: int = 100) -> Load:
    with (
        TemporaryDirectory() as folder,
        FakeGitHub() as github,
        RunningApp(github, folder) as app,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as sender,
    ):
        faulty_pull(app)  # Starts a worker, as any server that has been up for a while has.
        github.webhooks.down = True
        repo = app.create_repo({PATH: ENABLED})
        opened = [repo.open_pull({PATH: f"{FAULTY}# {n}\n"}, body=RESULTS) for n in range(pulls)]
        requests = [github.webhooks.request(each) for each in github.webhooks.sent("pull_request")[-pulls:]]
        answers, seconds = sender.submit(_send, app.webhook_url, requests, deliveries, clients).result()
        meanwhile = sum(pull.check is not None for pull in opened)
        app.settle(600)
        if any(len(pull.reviews) != 1 for pull in opened):
            raise RuntimeError(f"Not every pull request got one review:\n{app.log[-6000:]}")
    times = [taken for _, taken in answers]
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    acknowledged = sum(status == 202 for status, _ in answers)
    return Load(
        deliveries, clients, acknowledged, cuts[49], cuts[98], max(times), deliveries / seconds, meanwhile
    )


def _send(
    url: str, requests: list[Request], total: int, clients: int
) -> tuple[list[tuple[int, float]], float]:
    waiting = islice(cycle(requests), total)
    answers: list[tuple[int, float]] = []

    async def client() -> None:
        # GitHub opens a connection for each delivery.
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(force_close=True)) as session:
            for headers, body in waiting:
                fresh = headers | {"X-GitHub-Delivery": str(uuid.uuid4())}
                sent = time.perf_counter()
                async with session.post(url, data=body, headers=fresh) as reply:
                    answers.append((reply.status, time.perf_counter() - sent))

    async def all_clients() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    started = time.perf_counter()
    asyncio.run(all_clients())
    return answers, time.perf_counter() - started


if __name__ == "__main__":
    load = measure()
    print(
        f"{load.acknowledged:,} of {load.deliveries:,} acknowledged to {load.clients} clients, "
        f"{load.per_second:.0f} a second; p50 {load.p50:.3f} s, p99 {load.p99:.3f} s, "
        f"slowest {load.slowest:.3f} s; {load.reviews_meanwhile} reviews finished meanwhile"
    )
