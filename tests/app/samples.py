"""Small pull requests, and ways to look at what the App made of them."""

from bot.report.review.inline import read_inline
from bot.report.review.state import is_summary

PATH = "test/registered/test_cache.py"
RESULTS = "```\n===== 3 passed in 0.12s =====\n```"
REASON = "need to measure est_time"


def registered(*calls, gap=0):
    """A test file with these registration calls, from line `5 + gap`."""
    lines = [
        "import unittest",
        "",
        "from ci_register import register_amd_ci, register_cuda_ci",
        *[f"X{n} = {n}" for n in range(gap)],
        "",
        *calls,
        "",
        "",
        "class TestCache(unittest.TestCase):",
        "    def test_hit(self):",
        "        self.assertTrue(True)",
        "",
        "",
        'if __name__ == "__main__":',
        "    unittest.main()",
    ]
    return "\n".join(lines) + "\n"


def call(disabled=None, backend="cuda"):
    extra = f', disabled="{disabled}"' if disabled else ""
    return f'register_{backend}_ci(est_time=30, suite="stage-a"{extra})'


ENABLED = registered(call())
FAULTY = registered(call(REASON))
"""Gets one inline finding, `disabled-but-timed` on line 5, with a suggestion."""


def start_faulty_pull(app, **options):
    return app.create_repo({PATH: ENABLED}).open_pull({PATH: FAULTY}, body=RESULTS, **options)


def let_push(repo):
    repo.installation.permissions["contents"] = "write"
    return repo


def calls_that_could_push(app):
    return {
        f"{each.method} {each.route}"
        for each in app.github.log.all
        if each.permissions.get("contents") == "write"
    }


def faulty_pull(app, **options):
    pull = start_faulty_pull(app, **options)
    app.settle()
    return pull


def summary(pull):
    (comment,) = [comment for comment in pull.bot_comments if is_summary(comment.body)]
    return comment


def statuses(pull):
    return [read_inline(comment.body).status for comment in pull.review_comments]


def assert_reviewed_once(pull):
    assert (len(pull.reviews), statuses(pull), pull.bot_comments) == (1, ["open"], [summary(pull)])
    titles = [each["title"] for each in pull.check.annotations]
    assert titles.count("disabled-but-timed") == 1
    assert [run for run in pull.check_runs if run.head_sha == pull.head_sha] == [pull.check]


def review_again(app, pull):
    """Send an event that changes nothing, and return the writes that it led to."""
    app.github.log.clear()
    with app.github.lock:
        pull.announce("reopened", pull.user)
    app.settle()
    return [str(write) for write in app.github.log.writes]
