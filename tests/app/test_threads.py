"""Under "Require conversation resolution", a finding that is settled blocks no merge."""

import pytest

from tests.app.faulting import FAULTS, with_each_call_failing
from tests.app.samples import (
    ENABLED,
    FAULTY,
    PATH,
    REASON,
    RESULTS,
    call,
    calls_that_could_push,
    faulty_pull,
    let_push,
    registered,
    review_again,
    statuses,
)

FIXED = registered(call(), gap=1)


def pushed(app, pull, text):
    pull.push({PATH: text})
    app.settle()
    return statuses(pull)


@pytest.fixture
def pull(app):
    app.github.settings.resolution_required = {"main": "ruleset"}
    return faulty_pull(app)


@pytest.mark.parametrize("rule", ["protection", "ruleset"])
def test_a_fixed_comment_is_removed_and_comes_back_with_its_finding(app, pull, rule):
    app.github.settings.resolution_required = {"main": rule}
    assert pushed(app, pull, FIXED) == []
    assert "have been removed" in pull.reviews[0].body
    assert review_again(app, pull) == []
    assert pushed(app, pull, FAULTY) == ["open"]
    assert review_again(app, pull) == []


def test_a_waived_comment_is_removed(app, pull):
    pull.comment("/skipwarden waive disabled-but-timed it is meant", by="maintainer")
    app.settle()
    assert statuses(pull) == []


@pytest.mark.parametrize(
    "prepare",
    [
        lambda app, pull: pull.review_comments[0].reply("Why?"),
        lambda app, pull: pull.review_comments[0].resolve(),
        lambda app, pull: setattr(app.github.settings, "resolution_required", {"release": "protection"}),
        lambda app, pull: app.github.faults.fail("GET", "/rules/", status=403, times=None),
    ],
    ids=["replied", "resolved", "not-required", "no-rulesets"],
)
def test_otherwise_it_stays(app, pull, prepare):
    prepare(app, pull)
    pull.push({PATH: FIXED})
    app.settle()
    assert "**Fixed.**" in pull.review_comments[0].body
    assert "could not be brought up to date" not in pull.check.output["summary"]


def test_only_our_settled_comment_goes_and_one_that_a_person_deleted_stays_away(app):
    app.github.settings.resolution_required = {"main": "protection"}
    calls = [call(REASON, backend) for backend in ("cuda", "amd")]
    pull = faulty_pull(app)
    other = "test/registered/test_other.py"
    pull.push({PATH: registered(*calls), other: FAULTY})
    app.settle()
    assert statuses(pull) == ["open"] * 3
    next(each for each in pull.review_comments if each.path == other).delete()
    assert pushed(app, pull, registered(calls[0], call(None, "amd"))) == ["open"]
    assert review_again(app, pull) == []


def test_a_finding_that_was_reworded_before_its_fix_comes_back_too(app, pull):
    assert pushed(app, pull, registered(call(f"{REASON} first"))) == ["open"]
    assert pushed(app, pull, FIXED) == []
    assert pushed(app, pull, FAULTY) == ["open"]


def test_a_vote_outlives_its_comment(app, pull):
    def votes():
        return app.metric("findings_total").get(("voted_down", "disabled-but-timed"), 0)

    earlier = votes()
    pull.review_comments[0].react("-1")
    assert pushed(app, pull, FIXED) == []
    pull.merge()
    app.settle()
    assert votes() == earlier + 1


@pytest.mark.faults
@pytest.mark.parametrize("fault", FAULTS)
def test_whichever_call_fails_a_finding_that_comes_back_has_one_comment(app, pull, fault):
    def restore():
        pull.push({PATH: FAULTY, "count": str(len(pull.heads))})

    for _, failed in with_each_call_failing(app, fault, restore, lambda _: pull.push({PATH: FIXED})):
        assert pushed(app, pull, FAULTY) == ["open"], failed


@pytest.fixture
def resolving(app):
    """A pull request on which the App may resolve threads."""
    pull = let_push(app.create_repo({PATH: ENABLED})).open_pull({PATH: FAULTY}, body=RESULTS)
    app.settle()
    return pull


def resolvers(pull):
    return [each.resolved_by and each.resolved_by.login for each in pull.review_comments]


@pytest.mark.parametrize("required", [{}, {"main": "ruleset"}], ids=["anywhere", "required"])
def test_with_the_right_a_thread_is_resolved_until_its_finding_returns(app, resolving, required):
    app.github.settings.resolution_required = required
    assert (pushed(app, resolving, FIXED), resolvers(resolving)) == (["fixed"], ["skipwarden[bot]"])
    assert calls_that_could_push(app) == {"POST /graphql"}
    assert review_again(app, resolving) == []
    assert calls_that_could_push(app) == set()
    assert (pushed(app, resolving, FAULTY), resolvers(resolving)) == (["open"], [None])


def test_a_thread_with_a_reply_is_not_resolved(app, resolving):
    resolving.review_comments[0].reply("Why?")
    resolving.push({PATH: FIXED})
    app.settle()
    assert "**Fixed.**" in resolving.review_comments[0].body
    assert resolvers(resolving) == [None, None]


def test_a_thread_that_a_person_resolved_is_not_reopened(app, resolving):
    resolving.review_comments[0].resolve()
    pushed(app, resolving, FIXED)
    assert (pushed(app, resolving, FAULTY), resolvers(resolving)) == (["open"], ["maintainer"])


def test_a_refusal_to_resolve_is_not_taken_for_success(app, resolving):
    resolving.repo.installation.permissions["pull_requests"] = "read"  # The review's own token still writes.
    assert (pushed(app, resolving, FIXED), resolvers(resolving)) == (["fixed"], [None])
    assert "could not be brought up to date" in resolving.check.output["summary"]


@pytest.mark.faults
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("texts", [(FAULTY, FIXED), (FIXED, FAULTY)], ids=["fixed", "returned"])
def test_whichever_call_fails_no_open_finding_is_left_in_a_resolved_thread(app, resolving, fault, texts):
    def push(text):
        resolving.push({PATH: text, "count": str(len(resolving.heads))})

    for _, failed in with_each_call_failing(app, fault, lambda: push(texts[0]), lambda _: push(texts[1])):
        assert (pushed(app, resolving, FAULTY), resolvers(resolving)) == (["open"], [None]), failed
