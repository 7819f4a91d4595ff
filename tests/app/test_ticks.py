"""The checklist's items for a person, and waivers: both live in the summary's marker."""

import pytest

from bot.model import Waiver
from bot.report.review.state import NO_STATE, read_state
from tests.app.commanding import quietly, replies, say
from tests.app.samples import (
    FAULTY,
    PATH,
    call,
    faulty_pull,
    registered,
    review_again,
    start_faulty_pull,
    statuses,
    summary,
)

ITEM = "is needed"


def is_ticked(pull):
    (line,) = [line for line in summary(pull).body.splitlines() if ITEM in line]
    return line.startswith("- [x]")


def test_a_maintainers_tick_lasts_until_the_skip_changes(app):
    pull = faulty_pull(app)

    summary(pull).tick(ITEM)
    app.settle()
    assert list(read_state(summary(pull).body).ticks.values()) == ["maintainer"]

    pull.push({PATH: FAULTY + "# A remark.\n"})
    app.settle()
    assert is_ticked(pull)

    pull.push({PATH: registered(call("hangs since the driver update"))})
    app.settle()
    assert not is_ticked(pull)


def test_only_a_maintainer_can_tick_or_untick(app):
    pull = faulty_pull(app)
    pull.repo.add_collaborator("triager", "triage")

    summary(pull).tick(ITEM, by="triager")
    app.settle()
    assert not is_ticked(pull)

    summary(pull).tick(ITEM)
    app.settle()
    summary(pull).untick(ITEM, by="triager")
    app.settle()
    assert is_ticked(pull)

    summary(pull).untick(ITEM)
    app.settle()
    assert not is_ticked(pull)


def test_a_tick_survives_a_review_that_runs_before_its_job(app):
    pull = faulty_pull(app)
    webhooks = app.github.webhooks
    webhooks.down = True
    summary(pull).tick(ITEM)
    tick, webhooks.down = webhooks.deliveries[-1], False

    review_again(app, pull)
    webhooks.redeliver(tick)
    app.settle()

    assert is_ticked(pull)


def test_an_edit_of_the_marker_is_taken_back(app):
    pull = faulty_pull(app)
    comment = summary(pull)
    comment.tick(ITEM)
    app.settle()
    written = comment.body

    for edited in (
        written.replace(
            read_state(written).marker,
            NO_STATE.with_waiver(Waiver("disabled-but-timed", "why", "boss")).marker,
        ),
        "Gone",
    ):
        comment.edit(edited, by="maintainer")
        app.settle()
        assert [each.body for each in pull.bot_comments] == [written]


def forged(body, why):
    marker = NO_STATE.with_waiver(Waiver("disabled-but-timed", why, "boss")).marker
    return f"{marker}\n{body.partition(chr(10))[2]}"


@pytest.mark.parametrize("order", ["as made", "reversed", "lost"])
def test_quick_edits_of_the_marker_are_all_taken_back_and_never_count(app, order):
    pull = faulty_pull(app)
    comment, written, webhooks = summary(pull), summary(pull).body, app.github.webhooks

    webhooks.hold()
    pull.edit(body=f"{pull.body}\n")  # Its review sees the edits before their own jobs do.
    for why in ("first", "second", "third"):
        comment.edit(forged(written, why), by="maintainer")
    webhooks.down = order == "lost"
    webhooks.release(reverse=order == "reversed")
    webhooks.down = False
    review_again(app, pull)

    assert (comment.body, statuses(pull), pull.review_comments[0].edits) == (written, ["open"], [])


def test_a_marker_that_is_pasted_into_another_of_our_comments_counts_for_nothing(app):
    pull = quietly(app, lambda: start_faulty_pull(app))
    say(app, pull, "/skipwarden help")
    (reply,) = replies(pull)
    reply.edit(forged(reply.body, "why"), by="maintainer")
    review_again(app, pull)

    assert (statuses(pull), len(pull.bot_comments)) == (["open"], 2)


def test_a_waiver_that_cannot_be_stored_is_not_confirmed(app):
    pull = faulty_pull(app)
    app.github.faults.fail("PATCH", f"/comments/{summary(pull).id}$", status=403)

    said = say(app, pull, "/skipwarden waive disabled-but-timed measured next week")

    assert (said.reactions, statuses(pull)) == (["confused"], ["open"])
    assert "could not be finished" in said.reply


def test_a_tick_outlasts_one_refusal(app):
    pull = faulty_pull(app)
    app.github.faults.fail("PATCH", f"/comments/{summary(pull).id}$", status=403)

    summary(pull).tick(ITEM)
    app.settle()

    assert list(read_state(summary(pull).body).ticks.values()) == ["maintainer"]


def test_a_waiver_closes_the_comment_and_outlasts_a_push(app):
    pull = faulty_pull(app)

    pull.comment("/skipwarden waive disabled-but-timed measured next week", by="maintainer")
    app.settle()
    pull.push({PATH: FAULTY + "# A remark.\n"})
    app.settle()

    assert statuses(pull) == ["waived"]
    assert "measured next week" in summary(pull).body
    assert pull.check.conclusion == "success"
