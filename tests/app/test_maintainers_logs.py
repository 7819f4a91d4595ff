"""A log that somebody other than the author pastes counts only if they have write access."""

import pytest

from tests.app.commanding import CONFIG, STRANGER, WRITER
from tests.app.failing import (
    DISABLED,
    ENABLED,
    FAILED,
    PASSED,
    PATH,
    STRICT,
    enabling,
    enabling_on_rocm,
    failed_in_ci,
    verdict,
)
from tests.app.samples import review_again, summary
from tests.support import run_cli


def questions(app):
    return [call.path.split("/")[-2] for call in app.github.log.matching("GET", r"/permission$")]


def test_a_maintainers_log_counts_until_it_is_edited_away(app):
    pull = enabling(app)
    assert verdict(app, pull) == "failure"
    comment = pull.comment(f"On my machine:\n```\n{PASSED}\n```", by=WRITER)
    assert verdict(app, pull) == "success"
    assert f"#issuecomment-{comment.id}" in summary(pull).body
    assert questions(app) == [WRITER]
    comment.edit("That was the wrong branch.", WRITER)
    assert verdict(app, pull) == "failure"


@pytest.mark.parametrize(
    ("by", "text"),
    [
        (STRANGER, PASSED),
        (WRITER, "> " + PASSED.replace("\n", "\n> ") + "\n\nIs this real?"),
        (WRITER, PASSED.replace("round_trip", "other")),
    ],
)
def test_a_strangers_log_a_quotation_and_other_tests_prove_nothing(app, by, text):
    pull = enabling(app)
    pull.comment(text, by=by)
    assert verdict(app, pull) == "failure"


def test_talk_costs_no_call(app):
    pull = enabling(app)
    app.settle()
    reviews = len(app.github.log.matching("GET", r"/compare/"))
    pull.comment("Does it pass now?", by=WRITER)
    app.settle()
    assert (questions(app), len(app.github.log.matching("GET", r"/compare/"))) == ([], reviews)


def test_it_never_outranks_a_failure_in_ci(app):
    pull = failed_in_ci(app)
    pull.comment(PASSED, by=WRITER)
    assert verdict(app, pull) == "failure"


def test_a_maintainers_failure_stands_while_their_rights_cannot_be_read(app):
    pull = enabling(app, body=PASSED)
    pull.comment(FAILED, by=WRITER)
    assert verdict(app, pull) == "failure"
    assert "in a maintainer's comment" in summary(pull).body
    app.github.faults.fail("GET", "/permission$", status=403, times=None)
    review_again(app, pull)
    assert verdict(app, pull) == "failure"


@pytest.mark.parametrize(("by", "expected"), [(STRANGER, "failure"), (WRITER, "success")])
def test_it_lifts_a_skip_by_a_runner_without_the_device(app, by, expected):
    pull = enabling_on_rocm(app, body=PASSED)
    assert verdict(app, pull) == "failure"
    pull.comment(PASSED, by=by)
    assert verdict(app, pull) == expected


@pytest.mark.parametrize(("by", "status"), [(STRANGER, 1), (WRITER, 0)])
def test_the_command_line_reads_it_too(github, by, status):
    repo = github.create_repo("acme/widgets", {PATH: DISABLED, CONFIG: STRICT})
    repo.open_pull({PATH: ENABLED}).comment(PASSED, by=by)
    env = {"GITHUB_API_URL": github.api_url, "GITHUB_TOKEN": github.personal_token(WRITER)}
    assert run_cli("review", "acme/widgets#1", env=env, cwd=github.folder).returncode == status
