"""`/metrics`."""

from tests.app.samples import (
    ENABLED,
    FAULTY,
    PATH,
    REASON,
    RESULTS,
    call,
    registered,
    start_faulty_pull,
    summary,
)
from tests.operations.stories import FILES, PACK, PASSED, RUNS

RULE = "disabled-but-timed"


def fates(app, rule):
    return {fate: total for (fate, name), total in app.metric("findings_total").items() if name == rule}


def test_each_finding_gets_one_fate_when_its_pull_request_first_closes(github, start_app, database_url):
    app = start_app(DATABASE_URL=database_url)
    repo = app.create_repo(FILES)
    fixed, merged_at_once, waived, voted_down, unreadable, still_open = (
        repo.open_pull({PATH: FAULTY}, body=RESULTS) for _ in range(6)
    )
    ignored = repo.open_pull({PATH: registered(call(REASON), call(REASON, "amd"))}, body=RESULTS)
    proved, mocked = repo.open_pull({PACK: RUNS}), repo.open_pull({PACK: RUNS})
    app.settle()
    fixed.push({PATH: ENABLED + "# Fixed.\n"})
    waived.comment(f"/skipwarden waive {RULE} measured next week", by="maintainer")
    voted_down.review_comments[0].react("-1")
    ignored.review_comments[0].react("+1")
    unreadable.push({PATH: FAULTY + "#" * 5_000_000})
    proved.comment(f"```\n{PASSED}\n```")
    summary(mocked).react("-1")
    app.settle()
    assert app.metric("findings_total") == {}

    github.webhooks.duplicates = 1
    for pull in (fixed, waived, voted_down, unreadable, ignored, proved, mocked):
        pull.close()
    with github.lock:
        still_open.close()
        still_open.reopen()
        merged_at_once.push({PATH: ENABLED + "# Fixed.\n"})
        merged_at_once.merge()
    app.settle()
    expected = {"fixed": 2, "waived": 1, "voted_down": 1, "ignored": 2}
    assert fates(app, RULE) == expected
    assert fates(app, "missing-test-results") == {"fixed": 1, "voted_down": 1}

    app.kill()
    app.start()
    for act in (ignored.reopen, ignored.close):
        act()
        app.settle()
    assert fates(app, RULE) == expected


def test_the_queue_the_reviews_and_the_budget_are_reported(app):
    github = app.github
    reviews = app.metric("review_seconds_count").get((), 0)
    held = github.faults.hold("POST", "/reviews$")
    pull = start_faulty_pull(app)
    held.wait()
    pull.push({"README.md": "Words\n"})
    github.webhooks.flush()
    assert app.metric("queue_jobs") == {("running",): 1, ("waiting",): 1}
    assert app.metric("queue_age_seconds")[()] > 0

    held.release()
    app.settle()
    assert app.metric("queue_jobs") == app.metric("queue_age_seconds") == {}
    assert app.metric("review_seconds_count") == {(): reviews + 2}
    installation = pull.repo.installation.id
    left = github.limits.figures(f"installation {installation}", "core")["remaining"]
    assert app.metric("github_calls_remaining")[str(installation), "core"] == left
    assert pull.repo.name not in app.get("/metrics")
