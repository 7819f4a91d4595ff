"""What one release stores, the next must read. Never edit `format-1.json`: add a file for a new format."""

import json
from pathlib import Path

from dbos import DBOS

from handlers.jobs import JOBS
from tests.app.forked import refused_start
from tests.app.samples import ENABLED, FAULTY, PATH, RESULTS, assert_reviewed_once, statuses
from tests.operations.database import sql

STORED = json.loads(Path(__file__).with_name("format-1.json").read_text())

STATUS = """
INSERT INTO workflow_status (workflow_uuid, status, name, queue_name, queue_partition_key, application_name,
    application_version, executor_id, serialization, output, priority, recovery_attempts,
    delay_until_epoch_ms)
VALUES (:id, :status, 'job', 'jobs', :partition, 'skipwarden', '1', 'only', 'portable_json', :output, 0, 1, 1)
"""
INPUT = "INSERT INTO workflow_input (workflow_uuid, inputs) VALUES (:id, :inputs)"


def restore(url, installation, rows):
    DBOS.migrate(url)
    for statement in STORED["sql"]:
        sql(url, statement)
    for row in rows:
        partition, *_, serial = row["id"].split(":")
        job = json.dumps(row["job"] | {"installation": installation.id})
        inputs = json.dumps({"positionalArgs": [job, int(serial)], "namedArgs": {}})
        sql(url, STATUS, id=row["id"], status=row["status"], partition=partition, output=row.get("output"))
        sql(url, INPUT, id=row["id"], inputs=inputs)


def open_pulls(github, count):
    repo = github.create_repo("acme/widgets", {PATH: ENABLED})
    return repo, [repo.open_pull({PATH: FAULTY}, body=RESULTS) for _ in range(count)]


def test_the_jobs_and_counters_of_format_1_carry_on(github, start_app, database_url):
    repo, (interrupted, waived, given_up, finished) = open_pulls(github, 4)
    restore(database_url, repo.installation, STORED["jobs"])
    app = start_app(DATABASE_URL=database_url)
    old = github.webhooks.sent("pull_request")[-1]
    old.guid = STORED["jobs"][-1]["job"]["delivery"]
    github.webhooks.redeliver(old)
    app.settle()

    assert_reviewed_once(interrupted)
    assert (statuses(waived), "measured next week" in waived.bot_comments[0].body) == ([], True)
    assert "GitHub was down" in given_up.check.output["summary"]
    assert finished.check is None
    assert app.metric("findings_total") == {("fixed", "stale-version"): 12}
    assert set(STORED["kinds"]) <= JOBS.keys()


def test_what_a_later_release_stored_is_kept_for_it(github, start_app, database_url):
    repo, (pull,) = open_pulls(github, 1)
    first = STORED["jobs"][0]
    restore(database_url, repo.installation, [first | {"job": first["job"] | {"version": 2}}])
    app = start_app(DATABASE_URL=database_url)
    github.wait_for(lambda: "waits for a later release" in app.log)
    github.wait_for(lambda: app.metric("queue_jobs") == {("delayed",): 1})
    assert pull.check is None

    app.kill()
    sql(database_url, "UPDATE skipwarden_state SET value = '2' WHERE name = 'format'")
    assert "a later release gave the database format 2" in refused_start(app.environment, app.folder)


def test_a_job_that_keeps_stopping_the_server_is_given_up(github, start_app, database_url):
    repo, (pull,) = open_pulls(github, 1)
    restore(database_url, repo.installation, STORED["jobs"][:1])
    sql(database_url, "UPDATE workflow_status SET recovery_attempts = 10")
    start_app(DATABASE_URL=database_url).settle()

    assert "the server stopped 10 times" in pull.check.output["summary"]
    assert github.log.matching("GET", "/git/") == []
