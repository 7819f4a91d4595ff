"""The two commands that add the CI label."""

import pytest

from tests.app.commanding import AUTHOR, BOTH, CONFIG, RERUN, TAG, failed_pull, open_pull, replies, say


def test_the_label_is_added_and_nothing_is_rerun(app):
    pull, run = failed_pull(app)
    assert say(app, pull, TAG) == (["+1"], "Added the label `run-ci`.")
    assert say(app, pull, TAG) == (["eyes"], "The label `run-ci` is on this pull request.")
    assert (pull.labels, run.reruns) == (["run-ci"], [])


def test_the_label_can_have_another_name(app):
    pull = open_pull(app, {CONFIG: "commands:\n  label: gpu tests\n"})
    say(app, pull, TAG)
    assert pull.labels == ["gpu tests"]


def test_a_broken_configuration_is_named_in_the_reply(app):
    pull = open_pull(app, {CONFIG: "commands:\n  lable: gpu\n"})
    reply = say(app, pull, TAG).reply
    assert "is broken, so the defaults apply" in reply
    assert "lable" in reply


def test_the_rerun_waits_until_the_label_can_be_read_back(app):
    app.github.settings.label_lag = 2
    pull = open_pull(app)
    run = pull.run_ci("skipped")

    said = say(app, pull, BOTH)

    assert (said.reactions, run.reruns) == (["+1"], ["all"])
    assert said.reply.startswith("Added the label `run-ci`.\n\nRerunning 1 workflow")
    log = app.github.log
    reads = log.matching("GET", "/labels")
    assert len(reads) == 4
    assert log.all.index(reads[-1]) < log.all.index(log.matching("POST", "/rerun")[0])


def test_a_label_that_never_shows_stops_the_rerun(app):
    app.github.settings.label_lag = 100
    pull, run = failed_pull(app)
    said = say(app, pull, BOTH)
    assert (said.reactions, run.reruns) == (["confused"], [])
    assert "GitHub does not show it" in said.reply


@pytest.mark.parametrize("text", [BOTH, f"{RERUN}\n{TAG}", f"{TAG} {RERUN}", "/tag_and_rerun_ci"])
def test_a_workflow_that_the_label_starts_is_not_started_twice(app, text):
    pull = open_pull(app)
    pull.repo.run_on_label("run-ci")
    skipped = pull.run_ci("skipped")

    said = say(app, pull, text)

    assert (said.reactions, skipped.reruns, len(pull.repo.runs), len(replies(pull))) == (["+1"], [], 2, 1)
    assert "is still running" in said.reply


def test_the_author_gets_the_rerun_and_never_the_label(app):
    pull, run = failed_pull(app)
    assert say(app, pull, TAG, by=AUTHOR).reactions == ["confused"]
    said = say(app, pull, BOTH, by=AUTHOR)
    assert (pull.labels, run.reruns) == ([], ["failed"])
    assert "may not add the CI label" in said.reply
