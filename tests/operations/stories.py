"""Seeded lives of pull requests, and what the App has left on them in the end.

A story is a generator that yields between its acts. The App comes to rest after each act, so that what
it should post does not depend on timing. Within an act, events race.
"""

import re
from itertools import pairwise

from tests.app import trying
from tests.app.samples import ENABLED, FAULTY, PATH, REASON, RESULTS, call, let_push, registered, summary

PACK = "tests/test_pack.py"
RUNS = "import pytest\n\n\ndef test_round_trip(codec):\n    assert codec.unpack(codec.pack(-1)) == -1\n"
SKIPS = RUNS.replace("def ", '@pytest.mark.skip(reason="loses the sign")\ndef ')
PASSED = f"{PACK}::test_round_trip PASSED [100%]\n===== 1 passed in 0.02s ====="
FILES = {PATH: ENABLED, PACK: SKIPS, "README.md": "Widgets\n"}
ACTS = 3


def fixed(start):
    pull = start({PATH: FAULTY}, body=RESULTS)
    yield pull
    pull.push({PATH: registered(call(), gap=1)})


def made_worse(start):
    pull = start({PATH: FAULTY})
    yield pull
    pull.push({PATH: registered(call(REASON), call(REASON, "amd"))})
    pull.edit(body=RESULTS)


def rewritten(start):
    pull = start({PATH: FAULTY}, body=RESULTS, draft=True)
    yield pull
    pull.force_push({PATH: registered(call(REASON), gap=3)})
    pull.ready()


def ticked(start):
    pull = start({PATH: FAULTY}, body=RESULTS)
    yield pull
    summary(pull).tick("is needed")
    pull.push({"README.md": "More words\n"})


def waived(start):
    pull = start({PATH: FAULTY}, body=RESULTS)
    yield pull
    pull.comment("/skipwarden waive disabled-but-timed measured next week", by="maintainer")
    pull.push({"README.md": "More words\n"})


def voted_down(start):
    pull = start({PATH: FAULTY}, body=RESULTS)
    yield pull
    pull.review_comments[0].react("-1")
    pull.check.press("rerun")


def proved_by_the_author(start):
    pull = start({PACK: RUNS})
    yield pull
    pull.comment(f"```\n{PASSED}\n```")


def proved_by_ci(start):
    pull = start({PACK: RUNS})
    yield pull
    pull.run_ci(logs={"test": PASSED})


def rerun(start):
    pull = start({"README.md": "Other words\n"})
    pull.run_ci("failure")
    yield pull
    pull.comment("/rerun-failed-ci", by="maintainer")


def labelled(start):
    pull = start({"README.md": "Other words\n"})
    yield pull
    pull.comment("/tag-run-ci-label", by="maintainer")
    pull.comment("/rerun-failed-ci", by="passer-by")


PLOTS = (fixed, made_worse, rewritten, ticked, waived, voted_down)
PLOTS += (proved_by_the_author, proved_by_ci, rerun, labelled)


def story(plot, repo, dice):
    def start(files, **options):
        pull = repo.open_pull(files, fork=dice.random() < 0.3, **options)
        for n in range(dice.choice((0, 0, 1, 3))):
            pull.push({"NEWS.md": f"Draft {n}\n"})
        return pull

    acts = plot(start)
    pull = next(acts)
    yield pull
    next(acts, None)
    yield pull
    pull.close()
    yield pull


def trial_story(github, number):
    """It has a repository of its own, since its pull request takes its number whenever it is opened."""
    repo = let_push(github.create_repo(f"trial{number}/widgets", trying.allowing()))
    issue = repo.open_issue()
    issue.comment(trying.TRIAL, by="maintainer")
    yield repo
    (pull,) = repo.pulls
    trying.run_ci(pull, (trying.ONE_PASSES, trying.NONE_PASSES, trying.ALL_PASS)[number % 3])
    yield repo
    trying.run_ci(pull, trying.ALL_PASS)
    issue.comment(trying.TRIAL, by="maintainer")
    yield repo


def outcome(pull):
    """All that a person would see of the App, less the ids and times that differ from run to run."""

    def plain(text):
        text = text.replace(pull.hub.web_url, "")
        for n, sha in enumerate(pull.heads):
            text = text.replace(sha, f"HEAD{n}").replace(sha[:7], f"HEAD{n}")
        return re.sub(r"\b3\d{9}\b|(?<=skipwarden:reply v1 ).*(?= -->)", "ID", text)

    checks = [(run.head_sha, run.annotations) for run in pull.check_runs]
    return {
        "comments": sorted(plain(comment.body) for comment in pull.bot_comments),
        "reviews": [plain(review.body) for review in pull.reviews],
        "inline": [(comment.path, comment.line, plain(comment.body)) for comment in pull.review_comments],
        "check": pull.check
        and (pull.check.conclusion, plain(pull.check.output["summary"]), pull.check.annotations),
        # A run rightly gets a successor when its annotations change, as when a waiver comes after a push.
        "copied checks": sum(one == other for one, other in pairwise(checks)),
        "reactions": [comment.reactions for comment in pull.comments if comment not in pull.bot_comments],
        "reruns": [run.reruns for run in pull.runs],
        "labels": pull.labels,
    }
