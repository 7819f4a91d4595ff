"""The checklist's items for a person, and waivers: both live in the summary's marker."""

from bot.model import Waiver
from bot.report.review.state import NO_STATE, read_state
from tests.app.samples import FAULTY, PATH, call, faulty_pull, registered, review_again, statuses, summary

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


def test_a_waiver_closes_the_comment_and_outlasts_a_push(app):
    pull = faulty_pull(app)

    pull.comment("/skipwarden waive disabled-but-timed measured next week", by="maintainer")
    app.settle()
    pull.push({PATH: FAULTY + "# A remark.\n"})
    app.settle()

    assert statuses(pull) == ["waived"]
    assert "measured next week" in summary(pull).body
    assert pull.check.conclusion == "success"
