"""The two commands that add the CI label."""

import re

import pytest

from tests.app.commanding import (
    AUTHOR,
    BOTH,
    CONFIG,
    RERUN,
    TAG,
    WRITER,
    failed_pull,
    open_pull,
    quietly,
    replies,
    say,
)
from tests.app.faulting import FAULTS, with_each_call_failing

FURTHER = {CONFIG: "commands:\n  further_labels:\n    extra: run-ci-extra\n    AMD_all: [mi300, mi355]\n"}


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
    # A review after the run would read the pull request, and so use up the lag.
    run = quietly(app, lambda: pull.run_ci("skipped"))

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
    assert "does not show the label `run-ci`" in said.reply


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


@pytest.mark.parametrize(
    ("text", "labels", "reruns"),
    [
        (f"{TAG} extra", ["run-ci", "run-ci-extra"], []),
        (f"{BOTH} `Extra`, amd-all!", ["run-ci", "run-ci-extra", "mi300", "mi355"], ["failed"]),
        (f"{TAG} extra {RERUN}\n{TAG} extra", ["run-ci", "run-ci-extra"], ["failed"]),
    ],
)
def test_a_word_adds_the_labels_that_the_config_names(app, text, labels, reruns):
    pull, run = failed_pull(app, FURTHER)
    said = say(app, pull, text)
    assert (said.reactions, pull.labels, run.reruns, len(replies(pull))) == (["+1"], labels, reruns, 1)
    assert said.reply.startswith("Added the labels `run-ci`")
    assert len(app.github.log.matching("POST", "/labels")) == 1


def test_a_further_label_joins_one_that_is_there_and_takes_the_same_right(app):
    pull = open_pull(app, FURTHER)
    say(app, pull, TAG)
    say(app, pull, f"{BOTH} extra", by=AUTHOR)
    assert pull.labels == ["run-ci"]
    assert say(app, pull, f"{TAG} extra") == (["+1"], "Added the label `run-ci-extra`.")


@pytest.mark.parametrize(
    ("files", "text", "answer"),
    [
        (FURTHER, f"{TAG} extar", "No label is known for `extar`; did you mean `extra`?"),
        (FURTHER, f"{BOTH} @all", "for `@all`; this repository has labels for `extra` and `amd-all`."),
        ({}, f"{TAG} extra", "for `extra`; `commands.further_labels` in"),
    ],
)
def test_a_word_that_names_no_label_is_answered(app, files, text, answer):
    pull = open_pull(app, files)
    said = say(app, pull, text)
    assert (said.reactions, pull.labels) == (["confused"], ["run-ci"])
    assert answer in said.reply


@pytest.mark.parametrize(
    "fault",
    [*FAULTS, pytest.param({"status": 403, "after": True}, id="refused-late", marks=pytest.mark.faults)],
)
@pytest.mark.parametrize("command", [TAG, pytest.param(BOTH, marks=pytest.mark.faults)])
def test_a_label_is_confirmed_only_once_it_is_stored(app, command, fault):
    pull = open_pull(app, FURTHER)

    def clear():
        for label in list(pull.labels):
            pull.unlabel(label)
        return len(pull.comments)

    for start, call in with_each_call_failing(
        app, fault, clear, lambda _: pull.comment(f"{command} extra", by=WRITER)
    ):
        given, *answers = pull.comments[start:]
        text = "".join(answer.body for answer in answers)
        if "+1" in given.reactions:
            assert pull.labels == ["run-ci", "run-ci-extra"], call
        for confirmed in re.findall("^(?:Added the|The) labels? (.*)", text, re.MULTILINE):
            assert set(re.findall("`(.*?)`", confirmed)) <= set(pull.labels), call
        assert not (pull.labels and "refused to add" in text), call
        assert len(answers) <= 1, call
