"""A database that cannot be written for a while, a rate limit that never ends, and a rename."""

import json
import resource
import sys
from contextlib import contextmanager

import pytest

from bot.github.auth import App
from bot.github.client import connect
from bot.github.errors import RateLimitError
from bot.queue.context import JobKind, JobSettings
from bot.queue.job import Job
from bot.queue.runner import FAILED, JobRunner, Retry
from bot.sandbox.pool import Sandbox
from tests.app.samples import (
    ENABLED,
    FAULTY,
    PATH,
    RESULTS,
    assert_reviewed_once,
    start_faulty_pull,
)
from tests.operations.database import sql

RULE = "disabled-but-timed"


@contextmanager
def refusing(url, event, condition="true"):
    """Fail these writes to the table of jobs, as a full disk would."""
    start = f"CREATE TRIGGER no_space BEFORE {event} ON workflow_status FOR EACH ROW WHEN ({condition})"
    if url.startswith("sqlite"):
        sql(url, f"{start} BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END")
    else:
        body = "BEGIN RAISE EXCEPTION 'No space left on device'; END"
        sql(url, f"CREATE FUNCTION no_space() RETURNS trigger AS $$ {body} $$ LANGUAGE plpgsql")
        sql(url, f"{start} EXECUTE FUNCTION no_space()")
    yield
    sql(url, "DROP TRIGGER no_space" if url.startswith("sqlite") else "DROP FUNCTION no_space CASCADE")


def recovered(app):
    app.github.wait_for(lambda: app.status() == "ok", 90)
    app.settle()


@pytest.mark.parametrize("moment", ["end", pytest.param("start", marks=pytest.mark.faults)])
def test_a_job_whose_progress_was_not_recorded_goes_on(github, start_app, database_url, moment):
    app = start_app(DATABASE_URL=database_url)
    with refusing(database_url, "UPDATE", "OLD.status = 'PENDING'" if moment == "end" else "true"):
        pull = start_faulty_pull(app)
        github.wait_for(lambda: app.status() == "jobs are stuck")
        pull.push({"README.md": "Words\n"})
    recovered(app)

    assert_reviewed_once(pull)


def test_the_server_is_unhealthy_while_it_refuses_webhooks(github, start_app, database_url):
    app = start_app(DATABASE_URL=database_url)
    with refusing(database_url, "INSERT"):
        pull = start_faulty_pull(app)
        github.webhooks.flush()
        refused = github.webhooks.sent("pull_request")[-1]
        assert (refused.status, app.status()) == (503, "the database does not store jobs")
    recovered(app)
    github.webhooks.redeliver(refused)
    app.settle()

    assert_reviewed_once(pull)
    assert len(github.log.matching("GET", "/compare/")) == 1


@pytest.mark.faults
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")
def test_a_server_that_could_write_no_file_as_a_review_ended_needs_no_restart(github, start_app):
    app = start_app()
    held = github.faults.hold("POST", "/check-runs$", after=True)
    pull = start_faulty_pull(app)
    held.wait()
    usual = resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    held.release()
    github.wait_for(lambda: app.status() != "ok")
    resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, usual)
    pull.push({"README.md": "Words\n"})
    recovered(app)

    assert_reviewed_once(pull)


async def test_a_job_waits_ever_longer_for_a_rate_limit_and_then_gives_up(github):
    told, delays = [], []

    async def limited(_):
        raise RateLimitError("slow down", wait=60)

    async def tell(context, cause):
        told.append(cause)
        await limited(context)

    job = Job(kind="limited", installation=1, repository="acme/widgets")
    async with connect(github.api_url) as connection:
        app = App(connection, str(github.app.id), github.app.private_key)
        runner = JobRunner(
            {"limited": JobKind(limited, tell)}, app, Sandbox(), JobSettings(rate_limit_wait=300)
        )
        while isinstance(outcome := await runner.run(job, None), Retry) and len(delays) < 20:
            job = Job.from_json(outcome.job.to_json())
            delays.append(outcome.delay)

    # The news of the failure waits as long again.
    assert (outcome, delays) == (FAILED, [60, 60, 60, 90, 30] * 2)
    assert set(told) == {"GitHub's rate limit outlasted the limit of 300 s"}


def test_a_rename_during_a_review_posts_nothing_twice(app):
    # It has seen that there is no review yet, so its next step is to post one.
    held = app.github.faults.hold("GET", "/reviews$", after=True)
    pull = start_faulty_pull(app)
    held.wait()
    pull.repo.rename("gadgets")
    pull.edit(body=f"{RESULTS}\nMore words.")
    later = pull.repo.open_pull({PATH: FAULTY}, body=RESULTS)
    app.github.wait_for(lambda: later.check)
    assert app.github.log.matching("*", "/gadgets/pulls/1") == []

    held.release()
    app.settle()
    assert_reviewed_once(pull)
    assert 307 in [each.status for each in app.github.log.all]


def as_the_first_release_stored_it(url, pull):
    address = f"{pull.repo.full_name}#{pull.number}"
    sql(url, "UPDATE workflow_status SET queue_partition_key = :address", address=address)
    sql(url, "UPDATE skipwarden_reported_findings SET pull = :address", address=address)
    for name, inputs in sql(url, "SELECT workflow_uuid, inputs FROM workflow_input"):
        stored = json.loads(inputs)
        job = json.loads(stored["positionalArgs"][0])
        del job["repository_id"], job["limited_for"]
        stored["positionalArgs"][0] = json.dumps(job)
        change = "UPDATE workflow_input SET inputs = :inputs WHERE workflow_uuid = :name"
        sql(url, change, inputs=json.dumps(stored), name=name)


def test_a_job_without_a_repository_id_runs_alone_and_its_findings_count(github, start_app, database_url):
    app = start_app(DATABASE_URL=database_url)
    held = github.faults.hold("GET", "/reviews$", after=True, times=2)
    pull = start_faulty_pull(app)
    held.wait()
    app.kill()
    as_the_first_release_stored_it(database_url, pull)
    app.environment["PORT"] = app.url.rpartition(":")[2]
    app.start()
    github.wait_for(lambda: held.hits == 2)
    github.log.clear()
    pull.push({PATH: ENABLED + "# Fixed.\n"})
    later = pull.repo.open_pull({"README.md": "Words\n"})
    github.wait_for(lambda: later.check)
    assert github.log.matching("*", "/pulls/1") == []

    held.release()
    app.settle()
    pull.close()
    app.settle()
    assert app.metric("findings_total")["fixed", RULE] == 1
