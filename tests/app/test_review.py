"""What a pull request gets, and how that follows its changes."""

from tests.app.samples import (
    ENABLED,
    FAULTY,
    PATH,
    REASON,
    RESULTS,
    call,
    faulty_pull,
    registered,
    review_again,
    statuses,
    summary,
)
from tests.fake_github.base import MAINTAINER

CONFIG = ".github/skipwarden.yml"


def test_a_finding_gets_one_review_one_summary_and_one_check_and_a_repeat_writes_nothing(app):
    pull = faulty_pull(app)

    (review,) = pull.reviews
    (comment,) = review.comments
    assert (review.state, comment.path, comment.line) == ("COMMENTED", PATH, 5)
    assert f"```suggestion\n{call()}\n```" in comment.body
    assert pull.bot_comments == [summary(pull)]
    (check,) = pull.check_runs
    assert [
        (each["title"], each["start_line"])
        for each in check.annotations
        if each["annotation_level"] == "warning"
    ] == [("disabled-but-timed", 5)]
    assert review_again(app, pull) == []


def test_a_pull_request_with_no_skip_gets_a_green_check_and_no_comment(app):
    pull = app.create_repo().open_pull({"README.md": "Better words\n"})
    app.settle()

    assert pull.check.conclusion == "success"
    assert (pull.comments, pull.reviews) == ([], [])


def test_a_fixed_finding_is_marked_and_restored_if_it_returns(app):
    pull = faulty_pull(app)

    pull.push({PATH: ENABLED + "# Measured.\n"})
    app.settle()
    assert statuses(pull) == ["fixed"]
    assert pull.check.conclusion == "success"
    assert review_again(app, pull) == []

    pull.push({PATH: FAULTY})
    app.settle()
    assert statuses(pull) == ["open"]
    assert len(pull.reviews) == 1
    # GitHub hides an outdated comment, so the summary has to show the finding.
    assert "disabled-but-timed" in summary(pull).body
    assert review_again(app, pull) == []


def test_no_finding_is_posted_twice_after_a_rebase_that_moves_it(app):
    pull = faulty_pull(app)

    pull.repo.commit({PATH: registered(call(), gap=9)})
    pull.force_push({PATH: registered(call(REASON), gap=9)})
    app.settle()

    assert statuses(pull) == ["open"]
    assert len(pull.reviews) == len(pull.bot_comments) == 1
    assert {each["start_line"] for each in pull.check.annotations} == {14}


def test_a_finding_that_is_reworded_or_moved_keeps_its_comment(app):
    pull = faulty_pull(app)
    reworded = registered(call("no time estimate yet"))

    for files in ({PATH: reworded}, {PATH: None, "test/registered/test_lru.py": reworded}):
        pull.push(files)
        app.settle()
        assert (statuses(pull), len(pull.reviews)) == (["open"], 1)
        assert "no time estimate yet" in pull.review_comments[0].body
        assert review_again(app, pull) == []


def test_a_comment_that_someone_deleted_is_not_posted_again(app):
    pull = faulty_pull(app)

    pull.review_comments[0].delete()
    pull.push({"README.md": "More words\n"})
    app.settle()

    assert (statuses(pull), len(pull.reviews)) == ([], 1)
    assert "disabled-but-timed" in summary(pull).body


def test_deleting_the_summary_withdraws_its_waivers_at_once(app):
    pull = faulty_pull(app)
    pull.comment("/skipwarden waive disabled-but-timed measured later", by=MAINTAINER)
    app.settle()
    assert statuses(pull) == ["waived"]

    summary(pull).delete()
    app.settle()

    assert statuses(pull) == ["open"]


def test_naming_a_test_in_conversation_is_no_list_of_results(app):
    pull = faulty_pull(app)
    pull.edit(body="")
    pull.comment("I looked at `test_hit`, and it cannot work here.")
    app.settle()

    assert "**Warning** `missing-test-results`" not in summary(pull).body


def test_a_file_that_can_no_longer_be_read_is_not_called_fixed(app):
    pull = faulty_pull(app)

    pull.push({PATH: FAULTY + "#" * 4 * 1024 * 1024})
    app.settle()

    assert statuses(pull) == ["open"]
    assert pull.check.conclusion == "neutral"
    assert "4 MiB" in pull.check.output["summary"]


def test_a_fork_is_reviewed_even_once_it_is_deleted(app):
    pull = faulty_pull(app, fork=True)
    assert statuses(pull) == ["open"]

    pull.delete_fork()
    assert review_again(app, pull) == []
    assert pull.check.output["title"].startswith("1 warning")


def test_the_comparison_starts_at_the_merge_base(app):
    repo = app.create_repo({PATH: FAULTY})
    start = repo.branches["main"]
    repo.commit({PATH: ENABLED})
    pull = repo.open_pull({"README.md": "Words\n"}, head=start)
    app.settle()

    assert (pull.comments, pull.reviews, pull.check.conclusion) == ([], [], "success")


def test_a_retarget_replaces_the_check_whose_annotations_are_wrong(app):
    pull = faulty_pull(app)
    pull.repo.create_branch("release/#1", pull.head_sha)

    pull.retarget("release/#1")
    app.settle()

    assert statuses(pull) == ["fixed"]
    assert (pull.check.conclusion, pull.check.annotations) == ("success", [])
    assert review_again(app, pull) == []


def test_a_draft_is_asked_for_results_only_once_it_is_ready(app):
    pull = app.create_repo({PATH: FAULTY}).open_pull({PATH: ENABLED}, draft=True)
    app.settle()
    assert "missing-test-results" not in summary(pull).body

    pull.ready()
    app.settle()
    assert "missing-test-results" in summary(pull).body
    assert len(pull.check_runs) == 1


def test_results_count_from_the_description_and_the_author_but_not_the_template(app):
    template = f"## Results, such as\n\n{RESULTS}\n"
    repo = app.create_repo({PATH: FAULTY, ".github/PULL_REQUEST_TEMPLATE.md": template})
    pull = repo.open_pull({PATH: ENABLED}, body=template)

    def is_asked():
        app.settle()
        return "missing-test-results" in summary(pull).body

    results = f"```\n{PATH}::TestCache::test_hit PASSED\n===== 1 passed in 0.31s =====\n```"
    pull.comment(results, by="passer-by")
    assert is_asked()
    comment = pull.comment(results)
    assert not is_asked()
    comment.delete()
    assert is_asked()
    pull.edit(body=results)
    assert not is_asked()


def test_thirty_findings_are_inline_and_the_rest_stand_in_the_summary(app):
    paths = [f"test/registered/test_{n:02}.py" for n in range(33)]
    repo = app.create_repo(dict.fromkeys(paths, ENABLED))
    pull = repo.open_pull(dict.fromkeys(paths, FAULTY), body=RESULTS)
    app.settle()

    assert [comment.path for comment in pull.review_comments] == paths[:30]
    (said_once,) = [line for line in summary(pull).body.split("\n") if "`disabled-but-timed`" in line]
    assert [path for path in paths if path in said_once] == paths[30:]
    assert review_again(app, pull) == []


def test_a_finding_off_the_diff_goes_to_the_summary_and_the_others_are_posted(app):
    app.github.settings.max_patch_lines = 40
    huge = "test/registered/test_huge.py"
    repo = app.create_repo({PATH: ENABLED, huge: ENABLED})
    pull = repo.open_pull({PATH: FAULTY, huge: registered(call(REASON), gap=60)}, body=RESULTS)
    app.settle()

    assert [comment.path for comment in pull.review_comments] == [PATH]
    assert "disabled-but-timed" in summary(pull).body
    assert all(write.status < 300 for write in app.github.log.writes)


def test_a_review_that_github_refuses_falls_back_to_the_summary(app):
    app.github.faults.fail("POST", "/reviews$", status=422, times=None)
    pull = faulty_pull(app)

    assert pull.reviews == []
    assert "disabled-but-timed" in summary(pull).body
    assert pull.check.output["title"].startswith("1 warning")


def test_only_our_own_markers_count(app):
    model = faulty_pull(app)
    app.github.webhooks.hold()
    pull = model.repo.open_pull({PATH: FAULTY}, body=RESULTS)
    copy = pull.comment(summary(model).body, by="passer-by")
    pull.review_comment(PATH, 5, model.review_comments[0].body)
    app.github.webhooks.release()
    app.settle()

    assert summary(pull) is not copy
    assert copy.edits == []
    assert [comment.user.login for comment in pull.review_comments] == ["maintainer", "skipwarden[bot]"]


def test_the_summary_is_found_past_the_first_page(app):
    app.github.settings.max_page_size = 2
    app.github.webhooks.hold()
    pull = app.create_repo({PATH: ENABLED}).open_pull({PATH: FAULTY}, body=RESULTS)
    for n in range(5):
        pull.comment(f"Remark {n}", by="passer-by")
    app.github.webhooks.release()
    app.settle()

    assert pull.comments[5] is summary(pull)
    assert review_again(app, pull) == []


def test_each_rerun_button_reviews_again_on_a_fork_and_duplicates_nothing(app):
    pull = faulty_pull(app, fork=True)
    check, annotations = pull.check, list(pull.check.annotations)

    for press in (check.rerequest, check.rerequest_suite, lambda: check.press("rerun")):
        summary(pull).delete()
        press()
        app.settle()
        assert summary(pull)
        assert (pull.check_runs, check.annotations) == ([check], annotations)
        assert check.suite.status == "completed"


def test_a_head_that_moves_during_a_review_gets_nothing_from_the_old_one(app):
    held = app.github.faults.hold("GET", r"/pulls/\d+/comments$")
    pull = app.create_repo({PATH: ENABLED}).open_pull({PATH: FAULTY}, body=RESULTS)
    held.wait()
    app.github.webhooks.down = True
    pull.push({PATH: registered(call(REASON), gap=20)})
    held.release()
    app.settle()

    assert [(comment.line, comment.review.commit_id) for comment in pull.review_comments] == [
        (25, pull.head_sha)
    ]
    assert [run.head_sha for run in pull.check_runs] == [pull.head_sha]


def test_a_closed_pull_request_is_left_alone(app):
    app.github.webhooks.hold()
    pull = app.create_repo({PATH: ENABLED}).open_pull({PATH: FAULTY})
    pull.close()
    app.github.webhooks.release()
    app.settle()

    assert app.github.log.writes == []


def test_the_config_comes_from_the_target_branch_and_not_the_pull_request(app):
    repo = app.create_repo({PATH: ENABLED})
    start = repo.branches["main"]
    repo.commit({".github/Skipwarden.yaml": "rules:\r\n  disabled-but-timed: error\r\n".encode("utf-16")})
    pull = repo.open_pull({PATH: FAULTY, CONFIG: "fail_on: never\n"}, head=start, body=RESULTS)
    app.settle()

    assert pull.check.conclusion == "failure"


def test_the_organisation_gives_the_config_where_the_repository_has_none(app):
    repo = app.create_repo({PATH: ENABLED})
    app.github.create_repo(f"{repo.owner.login}/.github", {CONFIG: "fail_on: warning\n"})
    pull = repo.open_pull({PATH: FAULTY}, body=RESULTS)
    app.settle()
    assert pull.check.conclusion == "failure"

    repo.commit({CONFIG: "fail_on: error\n"})
    review_again(app, pull)
    assert pull.check.conclusion == "neutral"


def test_a_broken_config_is_reported_and_the_defaults_apply(app):
    repo = app.create_repo({PATH: ENABLED, CONFIG: "rules:\n  disabled-but-timed: off\nfail_on: sometimes\n"})
    pull = repo.open_pull({PATH: FAULTY}, body=RESULTS)
    app.settle()

    assert statuses(pull) == ["open"]
    assert "fail_on" in summary(pull).body
    assert "line 3" in summary(pull).body


def test_a_skip_whose_guard_alone_changes_gets_its_comment_on_the_guard(app):
    def file(guard):
        steps = "".join(f"            step{n} = {n}\n" for n in range(8))
        head = "import sys\nimport unittest\n\n\nclass Test(unittest.TestCase):\n    def test_a(self):\n"
        return f'{head}        if {guard}:\n{steps}            self.skipTest("")\n'

    repo = app.create_repo({"tests/test_a.py": file('sys.platform == "win32"')})
    pull = repo.open_pull({"tests/test_a.py": file('sys.platform == "darwin"')}, body=RESULTS)
    app.settle()

    assert [comment.line for comment in pull.review_comments] == [7]


def test_a_skip_that_cites_a_closed_issue_is_noted(app):
    repo = app.create_repo({PATH: ENABLED})
    issue = repo.open_issue()
    pull = repo.open_pull({PATH: registered(call(f"hangs, see {issue.html_url}"))}, body=RESULTS)
    app.settle()
    assert "expired-skip" not in summary(pull).body

    issue.close()
    review_again(app, pull)
    assert "expired-skip" in summary(pull).body


def test_the_newest_tag_gives_the_version_where_no_file_does(app):
    test = "import pytest\n\n\n{}def test_a():\n    assert True\n"
    project = '[project]\nname = "widgets"\ndynamic = ["version"]\n'
    repo = app.create_repo({"pyproject.toml": project, "tests/test_a.py": test.format("")})
    repo.tag("v2.1.0")
    skip = '@pytest.mark.skip(reason="not implemented in widgets 1.4.0")\n'
    pull = repo.open_pull({"tests/test_a.py": test.format(skip)}, body=RESULTS)
    app.settle()

    (comment,) = pull.review_comments
    assert "stale-version" in comment.body
    assert "2.1.0" in comment.body
