"""What `/metrics` reports. The queue and the findings come from the database, which all replicas share."""

import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import Connection, func, select

from bot.github.auth import App
from bot.queue.slots import Slots
from bot.queue.tables import DELAYED, IN_FLIGHT, workflows

_STATES = {"ENQUEUED": "waiting", "PENDING": "running", "DELAYED": "delayed"}

_OF_THIS_PROCESS = CollectorRegistry()
ProcessCollector(registry=_OF_THIS_PROCESS)
DELIVERIES = Counter(
    "skipwarden_deliveries", "Webhooks, by the status of our answer.", ["status"], registry=_OF_THIS_PROCESS
)
ATTEMPTS = Counter(
    "skipwarden_job_attempts",
    "Attempts at jobs, by how they ended.",
    ["kind", "outcome"],
    registry=_OF_THIS_PROCESS,
)
REVIEW_SECONDS = Histogram(
    "skipwarden_review_seconds",
    "Time from a review's start to its last write.",
    buckets=(0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300, 600),
    registry=_OF_THIS_PROCESS,
)


class Backlog(NamedTuple):
    jobs: dict[str, int]
    """By state."""
    longest_wait: float


def read_backlog(database: Connection) -> Backlog:
    status = workflows.c.status
    ready_at = func.min(func.coalesce(workflows.c.delay_until_epoch_ms, workflows.c.created_at))
    in_flight, delayed = (
        select(status, func.count(), ready_at).where(condition).group_by(status)
        for condition in (IN_FLIGHT, DELAYED)
    )
    jobs, longest_wait = dict.fromkeys(_STATES.values(), 0), 0.0
    for name, count, milliseconds in database.execute(in_flight.union_all(delayed)):
        jobs[_STATES[name]] = count
        if name == "ENQUEUED":
            longest_wait = max(time.time() - milliseconds / 1000, 0)
    return Backlog(jobs, longest_wait)


def queue_metrics(backlog: Backlog, slots: Slots) -> list[Metric]:
    """The database has the jobs that wait here for a slot as running."""
    counts, unstarted = dict(backlog.jobs), min(slots.waiting, backlog.jobs["running"])
    counts["running"] -= unstarted
    counts["waiting"] += unstarted
    longest_wait = max(backlog.longest_wait, slots.longest_wait)
    jobs = GaugeMetricFamily("skipwarden_queue_jobs", "Unfinished jobs.", labels=["state"])
    for state, count in counts.items():
        jobs.add_metric([state], count)
    age = GaugeMetricFamily(
        "skipwarden_queue_age_seconds", "How long the oldest waiting job has waited.", longest_wait
    )
    return [jobs, age]


def exposition(app: App, stored: list[Metric] | None) -> bytes:
    """`stored` is None if the database did not answer. Its figures are then absent, not zero."""
    is_up = GaugeMetricFamily("skipwarden_database_up", "1 if the database answered.", stored is not None)
    return generate_latest(_Read([is_up, *(stored or ()), _budgets(app), *_OF_THIS_PROCESS.collect()]))


def _budgets(app: App) -> Metric:
    family = GaugeMetricFamily(
        "skipwarden_github_calls_remaining",
        "API calls left this hour, as of the last call.",
        labels=["installation", "resource"],
    )
    for installation, github in list(app.installations.items()):
        for resource, left in github.account.remaining.items():
            family.add_metric([str(installation), resource], left)
    return family


class _Read(Collector):
    def __init__(self, families: Iterable[Metric]) -> None:
        self._families = families

    def collect(self) -> Iterator[Metric]:
        return iter(self._families)
