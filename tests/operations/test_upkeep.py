"""What the server does by the clock: missed deliveries, the weekly sweep, and pruning."""

from tests.app.samples import ENABLED, PATH, assert_reviewed_once, faulty_pull, start_faulty_pull
from tests.operations.database import sql

DAY = 24 * 3600


def let_upkeep_run(github, rounds=3):
    before = len(github.log.matching("GET", "/hook/deliveries$"))
    github.wait_for(lambda: len(github.log.matching("GET", "/hook/deliveries$")) >= before + rounds)


def test_what_was_missed_is_requested_again_until_it_arrives(github, start_app, database_url):
    app = start_app(DATABASE_URL=database_url, SKIPWARDEN_UPKEEP_INTERVAL="0.2")
    faulty_pull(app)
    app.kill()
    missed, mended = start_faulty_pull(app), start_faulty_pull(app)
    missed.label("an event that we have no use for")
    github.webhooks.flush()
    # An hour of later traffic must not hide them, and someone has already redelivered one by hand.
    github.advance(3600)
    github.settings.max_page_size = 2
    github.webhooks.down = True
    github.webhooks.redeliver(github.webhooks.sent("pull_request", "opened")[-1]).status = 202
    github.faults.fail("POST", "/attempts$")
    app.start()
    github.wait_for(lambda: len(github.log.matching("POST", "/attempts$")) >= 2)
    github.webhooks.down = False
    github.wait_for(lambda: missed.check)
    app.settle()
    assert_reviewed_once(missed)
    assert mended.check is None
    assert {d.action for d in github.webhooks.deliveries if d.redelivery} == {"opened"}

    github.wait_for(lambda: not sql(database_url, "SELECT * FROM skipwarden_missed_deliveries"))
    github.log.clear()
    let_upkeep_run(github)
    assert github.log.writes == []


def test_a_redelivery_that_is_refused_holds_up_no_other(github, start_app):
    app = start_app(SKIPWARDEN_UPKEEP_INTERVAL="3600")
    app.kill()
    for _ in range(2):
        start_faulty_pull(app)
    github.webhooks.flush()
    github.faults.fail("POST", "/attempts$", status=400)
    app.start()
    github.wait_for(lambda: len(github.log.matching("POST", "/attempts$")) >= 2, timeout=10)
    assert [each.status for each in github.log.matching("POST", "/attempts$")][:2] == [400, 202]


def test_each_installation_is_swept_once_a_week_even_if_we_were_down(github, start_app, database_url):
    opted_in = {".github/skipwarden.yml": "ledger:\n  issue: true\n", PATH: ENABLED}
    repos = [github.create_repo(f"{owner}/widgets", opted_in) for owner in ("acme", "bolt", "idle")]
    repos[-1].installation.suspend()
    github.faults.fail("GET", "^/app/installations$", status=403)
    app = start_app(DATABASE_URL=database_url, SKIPWARDEN_UPKEEP_INTERVAL="0.2")

    def sweeps():
        let_upkeep_run(github, 5)
        app.settle()
        return len(github.log.matching("GET", "/installation/repositories"))

    github.wait_for(lambda: repos[0].issues and repos[1].issues)
    assert (sweeps(), [len(repo.issues) for repo in repos]) == (2, [1, 1, 0])

    # As after a crash before the week was noted: the jobs are there already.
    sql(database_url, "DELETE FROM skipwarden_state WHERE name = 'week-swept'")
    assert sweeps() == 2

    app.kill()
    for table in ("operation_outputs", "workflow_input", "workflow_status"):
        sql(database_url, f"DELETE FROM {table}")
    sql(database_url, "UPDATE skipwarden_state SET value = '2020-W53' WHERE name = 'week-swept'")
    app.start()
    github.wait_for(lambda: len(github.log.matching("GET", "/installation/repositories")) > 2)
    assert sweeps() == 4


def test_old_rows_are_pruned_but_not_within_the_time_for_a_redelivery(github, start_app, database_url):
    app = start_app(DATABASE_URL=database_url)
    old, recent = faulty_pull(app), faulty_pull(app)
    app.kill()
    for pull, job_days, finding_days in ((old, 9, 800), (recent, 7, 300)):
        name = f"{pull.repo.id}#1"
        age_job = (
            "UPDATE workflow_status SET completed_at = completed_at - :by WHERE queue_partition_key = :name"
        )
        age_findings = (
            "UPDATE skipwarden_reported_findings SET stored_at = stored_at - :by WHERE pull = :name"
        )
        sql(database_url, age_job, by=job_days * DAY * 1000, name=name)
        sql(database_url, age_findings, by=finding_days * DAY, name=name)
    app.start()

    github.wait_for(lambda: sql(database_url, "SELECT queue_partition_key FROM workflow_status") == [(name,)])
    assert sql(database_url, "SELECT DISTINCT pull FROM skipwarden_reported_findings") == [(name,)]
    for table in ("workflow_input", "operation_outputs"):
        github.wait_for(lambda table=table: sql(database_url, f"SELECT count(*) FROM {table}") == [(1,)])
