"""Whichever call fails, a trial ends as it would have, and never claims what CI did not show."""

import pytest

from tests.app.faulting import FAULTS, with_each_call_failing
from tests.app.trying import NONE_PASSES, ONE_PASSES, TRIAL, run_ci, skipping, text_at, traces, trial_repo

pytestmark = [pytest.mark.faults, pytest.mark.timeout(900)]


def ask(repo):
    repo.issues[1].comment(TRIAL, by="maintainer")


def asked(app):
    repo = trial_repo(app)
    ask(repo)
    app.settle()
    return repo


@pytest.mark.parametrize("fault", FAULTS)
def test_a_request_opens_at_most_one_pull_request(app, fault):
    calm = traces(asked(app))
    for repo, failed in with_each_call_failing(app, fault, lambda: trial_repo(app), ask):
        if fault.get("after"):
            assert traces(repo) == calm, failed
        ask(repo)
        app.settle()
        assert traces(repo)["pulls"] == calm["pulls"], failed


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("ci", [ONE_PASSES, NONE_PASSES], ids=["some", "none"])
def test_a_judgement_is_carried_out_once_or_says_that_it_was_not(app, fault, ci):
    def end_ci(repo):
        run_ci(repo.pulls[0], ci)

    def as_it_ends(repo):
        if not fault.get("after"):
            ask(repo)  # A job that failed for good is made up for at the next request.
        app.settle()
        return traces(repo)

    end_ci(repo := asked(app))
    calm = as_it_ends(repo)
    for repo, failed in with_each_call_failing(app, fault, lambda: asked(app), end_ci):
        found, pull = as_it_ends(repo), repo.pulls[0]
        if fault.get("after"):
            assert found == calm, failed
        elif "left it to you" in pull.body:
            assert (pull.state, text_at(pull), "Remove" in pull.title) == ("open", skipping(), False), failed
        else:
            assert found["pulls"] == calm["pulls"], failed
