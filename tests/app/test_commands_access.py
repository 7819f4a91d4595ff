"""Who may give a command, and which comments are none."""

import json

import pytest

from tests.app.commanding import (
    AUTHOR,
    CONFIG,
    PERMISSIONS,
    RERUN,
    STRANGER,
    TAG,
    WRITER,
    failed_pull,
    permissions,
    replies,
    say,
)

HANDLER = f"on:\n  issue_comment:\njobs:\n  go:\n    if: contains(github.event.comment.body, '{RERUN}')\n"
WORKFLOW = ".github/workflows/commands.yml"


def test_a_stranger_is_told_why_not(app):
    pull, run = failed_pull(app)
    pull.repo.add_collaborator(STRANGER, "triage")
    said = say(app, pull, RERUN, by=STRANGER)
    assert (said.reactions, run.reruns) == (["confused"], [])
    assert said.reply == "`passer-by` may not rerun CI: that is for the author and people with write access."


def test_the_permissions_file_decides_where_it_exists(app):
    entries = {"Passer-By": {"can_tag_run_ci_label": True}, AUTHOR: {"can_rerun_failed_ci": False}}
    pull, run = failed_pull(app, {PERMISSIONS.lower(): json.dumps(entries).encode("utf-16")})
    assert "takes `can_tag_run_ci_label`" in say(app, pull, TAG, by=WRITER).reply
    assert "takes `can_rerun_failed_ci`" in say(app, pull, RERUN, by=STRANGER).reply
    assert (pull.labels, run.reruns) == ([], [])
    say(app, pull, TAG, by=STRANGER)
    say(app, pull, RERUN, by=AUTHOR)
    assert (pull.labels, run.reruns) == (["run-ci"], ["failed"])


def test_a_pull_request_cannot_grant_rights_to_itself(app):
    pull, _ = failed_pull(app)
    pull.push(permissions(contributor={"can_tag_run_ci_label": True}))
    assert say(app, pull, TAG, by=AUTHOR).reactions == ["confused"]
    assert pull.labels == []


def test_a_broken_permissions_file_grants_nothing_and_is_named(app):
    pull, run = failed_pull(app, {PERMISSIONS: '{\n  "maintainer": oops\n}'})
    assert "is mended: line 2 is not valid JSON" in say(app, pull, RERUN).reply
    assert run.reruns == []
    say(app, pull, RERUN, by=AUTHOR)
    assert run.reruns == ["failed"]


def test_the_cooldown_holds_across_pull_requests_and_not_for_writers(app):
    pull, run = failed_pull(app, {CONFIG: "commands:\n  cooldown_minutes: 30\n"})
    other = pull.repo.open_pull({"README.md": "three\n"})
    other_run = other.run_ci("failure")
    say(app, pull, RERUN, by=AUTHOR)

    said = say(app, other, RERUN, by=AUTHOR)
    assert (said.reactions, other_run.reruns) == (["confused"], [])
    assert "Try again in 30 minutes" in said.reply

    for _ in range(2):
        run.finish("failure")
        say(app, pull, RERUN, by=WRITER)
    assert len(run.reruns) == 3


def test_the_cooldown_ends_and_only_a_rerun_starts_it(start_app):
    app = start_app()
    pull, run = failed_pull(app, permissions(contributor={"cooldown_interval_minutes": 5}))
    say(app, pull, RERUN, by=AUTHOR)
    app.github.advance(200)
    run.finish("failure")
    assert "Try again in 2 minutes" in say(app, pull, RERUN, by=AUTHOR).reply
    app.github.advance(101)
    say(app, pull, RERUN, by=AUTHOR)
    assert len(run.reruns) == 2


def test_on_an_edit_the_editor_is_the_actor_and_only_a_changed_line_counts(app):
    pull, run = failed_pull(app)
    comment = pull.comment("Flaky?", by=STRANGER)
    comment.edit(f"Flaky?\n{RERUN}", by=WRITER)
    app.settle()
    assert run.reruns == ["failed"]

    run.finish("failure")
    comment.edit(f"Flaky again?\n{RERUN}", by=WRITER)
    app.settle()
    assert (len(run.reruns), len(replies(pull))) == (1, 1)

    comment.edit(f"Flaky again?\n{RERUN} now", by=STRANGER)
    app.settle()
    assert "`passer-by` may not" in replies(pull)[-1].body
    comment.edit(f"Flaky again?\n{RERUN} once more", by=WRITER)
    app.settle()
    assert len(run.reruns) == 2


def test_a_maintainer_who_tidies_a_comment_gives_no_command(app):
    pull, run = failed_pull(app)
    waiver = "/skipwarden waive silent-skip it is"
    comment = pull.comment(f"```\nlog\n{TAG}\n{RERUN}\n{waiver} ment", by=AUTHOR)
    comment.edit(comment.body.replace("log", "log\n```"), by=WRITER)
    app.settle()
    assert (comment.reactions, replies(pull)) == ([], [])

    comment.edit(comment.body.replace("ment", "meant").replace(RERUN, f"{RERUN}."), by=WRITER)
    app.settle()
    (reply,) = replies(pull)
    assert "post it in a new comment" in reply.body
    assert (comment.reactions, pull.labels, run.reruns) == (["confused"], [], [])
    assert not any("waived" in each.body for each in pull.bot_comments)


def test_a_line_that_was_put_in_ones_own_comment_starts_no_cooldown(app):
    pull, run = failed_pull(app)
    comment = pull.comment("Flaky?", by=AUTHOR)
    comment.edit(f"Flaky?\n{RERUN} soon", by=WRITER)
    app.settle()
    run.finish("failure")
    comment.edit(f"Flaky?\n{RERUN}", by=AUTHOR)
    app.settle()
    assert len(run.reruns) == 1
    assert say(app, pull, RERUN, by=AUTHOR).reactions == ["+1"]


@pytest.mark.parametrize(("is_erased", "reruns"), [(False, 2), (True, 1)])
def test_editing_ones_own_line_repeats_it_while_the_history_shows_whose_it_is(app, is_erased, reruns):
    pull, run = failed_pull(app)
    comment = pull.comment(RERUN, by=WRITER)
    app.settle()
    run.finish("failure")
    if is_erased:
        comment.first_body = None
    comment.edit(f"{RERUN} again")
    app.settle()
    assert len(run.reruns) == reruns


def test_these_comments_are_left_alone(app):
    pull, run = failed_pull(app)
    app.settle()
    app.github.log.clear()
    for text in (
        f"```\n{RERUN}\n```",
        f"> {RERUN}",
        f"Try {RERUN}",
        "/retest",
        "/rerun-test a.py",
        f"{RERUN}-x",
    ):
        pull.comment(text, by=WRITER)
    pull.comment(RERUN, by="helper[bot]")
    pull.repo.open_issue("Flaky").comment(RERUN, by=WRITER)
    pull.close()
    pull.comment(RERUN, by=WRITER)
    app.settle()
    assert (run.reruns, app.github.log.writes) == ([], [])


@pytest.mark.parametrize(
    ("files", "is_on"),
    [
        ({WORKFLOW: HANDLER}, False),
        ({".github/workflows/slash-command-handler.yaml": "on: [issue_comment]\r\njobs: {}\r\n"}, False),
        ({WORKFLOW: HANDLER, CONFIG: "commands:\n  ci: on\n"}, True),
        ({WORKFLOW: HANDLER.replace("  issue_comment:", "  workflow_dispatch: # was issue_comment")}, True),
        ({WORKFLOW: HANDLER.replace("  issue_comment:", "  push:\n    paths: [issue_comment.py]")}, True),
        ({WORKFLOW: HANDLER.replace(RERUN, "/deploy")}, True),
        ({CONFIG: "commands:\n  ci: off\n"}, False),
    ],
)
def test_a_repository_with_its_own_handler_keeps_the_ci_commands(app, files, is_on):
    pull, run = failed_pull(app, files)
    said = say(app, pull, RERUN)
    assert (bool(run.reruns), bool(said.reactions), bool(said.reply)) == (is_on,) * 3
    assert (RERUN in say(app, pull, "/skipwarden help").reply) == is_on
