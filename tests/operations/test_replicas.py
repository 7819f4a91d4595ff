"""Several servers on one PostgreSQL."""

import signal
from contextlib import ExitStack
from urllib.error import HTTPError

import pytest

from tests.app.samples import (
    ENABLED,
    FAULTY,
    PATH,
    RESULTS,
    assert_reviewed_once,
    faulty_pull,
    start_faulty_pull,
)
from tests.operations.database import sql
from tests.operations.postgres import two_replicas

pytestmark = pytest.mark.postgres

LONG = "600"


@pytest.fixture
def start_replicas(github, postgres, tmp_path):
    with ExitStack() as stack:

        def start(**environment):
            usual = {"DATABASE_URL": postgres.new_database(), "SKIPWARDEN_LEASE": "3"}
            replicas = stack.enter_context(two_replicas(github, tmp_path, **usual | environment))
            stack.callback(lambda: print(*(replica.log for replica in replicas), sep="\n"))
            return replicas

        yield start


def busy_and_idle(replicas):
    url = replicas[0].environment["DATABASE_URL"]
    ((executor,),) = sql(url, "SELECT executor_id FROM workflow_status WHERE status = 'PENDING'")
    return sorted(replicas, key=lambda replica: f"{replica.url.removeprefix('http://')}:" not in executor)


def test_a_delivery_that_reaches_both_replicas_is_worked_on_once(github, start_replicas):
    first, second = start_replicas()
    github.webhooks.duplicates = 1
    repo = first.create_repo({PATH: ENABLED})
    pulls = [repo.open_pull({PATH: FAULTY}, body=RESULTS) for _ in range(6)]
    first.settle()

    for pull in pulls:
        assert_reviewed_once(pull)
    assert sum(replica.metric("review_seconds_count").get((), 0) for replica in (first, second)) == len(pulls)


def test_the_jobs_of_a_killed_replica_are_taken_over(github, start_replicas):
    replicas = start_replicas()
    held = github.faults.hold("POST", "/reviews$", after=True)
    pull = start_faulty_pull(replicas[0])
    held.wait()
    busy, idle = busy_and_idle(replicas)
    busy.kill()
    held.release()
    idle.settle()

    assert_reviewed_once(pull)
    assert "Took over 1 running job" in idle.log


def test_a_slow_job_of_a_live_replica_is_left_to_it(github, start_replicas):
    replicas = start_replicas()
    github.faults.delay("GET", "/reviews$", seconds=5, times=1)

    assert_reviewed_once(faulty_pull(replicas[0]))
    assert len(github.log.matching("GET", "/compare/")) == 1


def test_a_frozen_replica_writes_nothing_once_its_job_is_taken_over(github, start_replicas):
    replicas = start_replicas()
    # It has seen that there is no review yet, so its next step is to post one.
    held = github.faults.hold("GET", "/reviews$", after=True)
    pull = start_faulty_pull(replicas[0])
    held.wait()
    frozen, other = busy_and_idle(replicas)
    frozen.process.send_signal(signal.SIGSTOP)
    github.webhooks.urls = [other.webhook_url]
    other.settle()
    assert_reviewed_once(pull)

    frozen.process.send_signal(signal.SIGCONT)
    github.wait_for(lambda: "lease had lapsed" in frozen.log)
    held.release()
    github.wait_for(lambda: ": retried" in frozen.log)
    other.settle()
    assert_reviewed_once(pull)

    other.kill()
    github.webhooks.urls = [frozen.webhook_url]
    assert_reviewed_once(faulty_pull(frozen))


def test_a_replica_that_stops_hands_over_what_it_cannot_finish(github, start_replicas):
    replicas = start_replicas(SKIPWARDEN_LEASE=LONG, SKIPWARDEN_DRAIN="1")
    held = github.faults.hold("POST", "/reviews$", after=True)
    pull = start_faulty_pull(replicas[0])
    held.wait()
    busy, idle = busy_and_idle(replicas)
    assert busy.stop() == 0
    idle.settle()

    assert_reviewed_once(pull)
    assert "Traceback" not in busy.log


def test_a_restart_on_the_same_port_does_not_wait_for_the_lease(github, postgres, start_app):
    app = start_app(DATABASE_URL=postgres.new_database(), SKIPWARDEN_LEASE=LONG)
    held = github.faults.hold("POST", "/reviews$", after=True)
    pull = start_faulty_pull(app)
    held.wait()
    app.kill()
    app.environment["PORT"] = app.url.rpartition(":")[2]
    app.start()
    app.settle()

    assert_reviewed_once(pull)


def test_a_week_is_swept_and_a_missed_delivery_is_requested_once_for_all_replicas(github, start_replicas):
    pull = github.create_repo("acme/widgets", {PATH: ENABLED}).open_pull({PATH: FAULTY}, body=RESULTS)
    held = github.faults.hold("GET", "^/app/(installations|hook/deliveries)$", times=None)
    first, _ = start_replicas(SKIPWARDEN_UPKEEP_INTERVAL=LONG)
    github.wait_for(lambda: held.hits == 4)
    held.release()
    github.wait_for(lambda: pull.check and github.log.matching("GET", "/installation/repositories"))
    first.settle()

    assert len(github.log.matching("POST", "/attempts$")) == 1
    assert len(github.log.matching("GET", "/installation/repositories")) == 1


def test_nothing_is_lost_while_the_database_is_down(github, postgres, start_replicas):
    first, second = start_replicas(SKIPWARDEN_UPKEEP_INTERVAL="1")
    held = github.faults.hold("POST", "/reviews$", after=True)
    running = start_faulty_pull(first)
    held.wait()
    postgres.stop()
    try:
        held.release()
        refused = start_faulty_pull(first)
        github.webhooks.flush()
        assert github.webhooks.sent("pull_request")[-1].status == 503
        assert first.metric("database_up") == {}
        with pytest.raises(HTTPError, match="503"):
            first.health()
    finally:
        postgres.start()
    github.wait_for(lambda: running.check and refused.check, 120)
    first.settle()

    assert_reviewed_once(running)
    assert_reviewed_once(refused)
    assert postgres.password not in first.log + second.log
