"""Whatever fails or is delivered again, a command reruns once and replies once."""

import pytest

from tests.app.commanding import AUTHOR, BOTH, RERUN, WRITER, failed_pull, replies, say


def assert_done_once(pull, run):
    (reply,) = replies(pull)
    assert "Rerunning 1 workflow" in reply.body
    assert run.reruns == ["failed"]
    assert pull.comments[0].reactions == ["+1"]


def deliver_again(app, action):
    """Send the event under a new id, which the queue cannot know for a repeat."""
    sent = [
        d for d in app.github.webhooks.sent("issue_comment", action) if d.payload["sender"]["type"] == "User"
    ]
    app.github.webhooks.redeliver(sent[-1])
    app.github.webhooks.send("issue_comment", sent[-1].payload)
    app.settle()


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("POST", "/labels"),
        ("POST", r"/issues/\d+/comments"),
        ("POST", "/rerun"),
        ("PATCH", "/issues/comments/"),
        ("POST", "/reactions"),
    ],
)
def test_a_server_error_at_any_write(app, method, path, after):
    pull, run = failed_pull(app)
    fault = app.github.faults.fail(method, path, after=after)
    say(app, pull, BOTH)
    assert (fault.hits, pull.labels) == (1, ["run-ci"])
    assert_done_once(pull, run)


def test_a_rerun_that_has_failed_again_by_the_retry_is_not_repeated(app):
    pull, run = failed_pull(app)
    app.github.faults.fail("POST", "/rerun", after=True)
    held = app.github.faults.hold("POST", "/rerun", after=True)
    pull.comment(RERUN, by=AUTHOR)
    held.wait()
    run.finish("failure")
    held.release()
    app.settle()
    assert_done_once(pull, run)


def test_a_push_before_the_retry_leaves_the_old_run_alone(app):
    pull, run = failed_pull(app)
    app.github.faults.fail("POST", r"/issues/\d+/comments", after=True)
    held = app.github.faults.hold("POST", r"/issues/\d+/comments", after=True)
    pull.comment(RERUN, by=WRITER)
    held.wait()
    pull.push({"README.md": "three\n"})
    held.release()
    app.settle()
    assert run.reruns == []
    assert "overtaken by a newer commit" in replies(pull)[0].body


def test_a_redelivery_does_nothing_even_once_the_reply_is_deleted(app):
    pull, run = failed_pull(app)
    say(app, pull, RERUN)
    run.finish("failure")
    deliver_again(app, "created")
    assert_done_once(pull, run)
    replies(pull)[0].delete()
    deliver_again(app, "created")
    assert (run.reruns, replies(pull)) == (["failed"], [])


def test_a_redelivered_edit_does_nothing(app):
    pull, run = failed_pull(app)
    pull.comment("Hm.", by=WRITER).edit(RERUN)
    app.settle()
    run.finish("failure")
    deliver_again(app, "edited")
    assert_done_once(pull, run)


def test_a_copy_of_our_reply_puts_nobody_in_a_cooldown(app):
    pull, run = failed_pull(app)
    say(app, pull, RERUN, by=AUTHOR)
    pull.comment(replies(pull)[0].body, by="passer-by")
    replies(pull)[0].delete()
    run.finish("failure")
    say(app, pull, RERUN, by=AUTHOR)
    assert len(run.reruns) == 2


def test_a_crash_after_the_rerun(app):
    pull, run = failed_pull(app)
    held = app.github.faults.hold("POST", "/rerun", after=True)
    pull.comment(RERUN, by=AUTHOR)
    held.wait()
    app.kill()
    held.release()
    app.github.webhooks.down = True
    run.finish("failure")
    app.start()
    app.github.webhooks.down = False
    app.settle()
    assert_done_once(pull, run)


def test_a_command_that_fails_for_good_says_why(app):
    pull, _ = failed_pull(app)
    app.github.faults.fail("POST", "/rerun", times=None)
    said = say(app, pull, RERUN)
    assert (said.reactions, len(replies(pull))) == (["confused"], 1)
    assert "could not be finished" in said.reply
    assert "502" in said.reply
