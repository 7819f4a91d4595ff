"""The demo's story. Each box that it shows is read back from the fake GitHub."""

from examples.demo import posts, project
from examples.demo.screen import Screen
from tests.app.harness import RunningApp
from tests.fake_github import PullRequest, Repo


class Tour:
    def __init__(self, app: RunningApp, repo: Repo, screen: Screen) -> None:
        self._app, self._repo, self._screen = app, repo, screen

    def run(self) -> None:
        self._stale_version()
        self._fix(self._disabled_but_timed())
        self._rerun(self._missing_test_results())
        self._end_trial(self._start_trial())

    def _stale_version(self) -> None:
        self._screen.step("A skip blames an old release (stale-version)")
        pull = self._open(project.STALE_SKIP)
        self._show_inline(pull, "stale-version")
        self._screen.post("sums up the pull request", posts.summary(pull, "ROCm").body)

    def _disabled_but_timed(self) -> PullRequest:
        self._screen.step("A test is added to CI, but left switched off (disabled-but-timed)")
        pull = self._open(project.FORGOTTEN_FLAG)
        self._show_inline(pull, "disabled-but-timed")
        return pull

    def _fix(self, pull: PullRequest) -> None:
        self._screen.step("The author pushes the fix")
        posts.commit_suggestion(pull, posts.inline_comment(pull, "disabled-but-timed"))
        self._screen.say(f"One click commits the suggested change to #{pull.number}.")
        self._app.settle()
        self._screen.post("edits its comment", posts.inline_comment(pull, "disabled-but-timed", "fixed").body)
        self._show_green_check(pull)

    def _missing_test_results(self) -> PullRequest:
        self._screen.step("A test is switched back on, with no proof (missing-test-results)")
        pull = self._open(project.UNPROVEN_TEST)
        summary = posts.summary(pull, "missing-test-results").body
        self._screen.post("sums up", summary)
        return pull

    def _rerun(self, pull: PullRequest) -> None:
        self._screen.step("CI fails on an unrelated test, and the author asks for a rerun")
        run = pull.run_ci({"lint": "success", "rocm": "failure"}, logs={"rocm": project.FAILED_LOG})
        self._app.settle()
        pull.comment("/rerun-failed-ci", by=project.AUTHOR)
        self._screen.say(
            f"The author, who has no write access, comments [cyan]/rerun-failed-ci[/] on #{pull.number}."
        )
        self._app.settle()
        posts.expect(run.reruns == ["failed"], "one request to rerun the failed jobs")
        self._screen.post("replies", posts.reply(pull, "Rerunning").body)

        self._screen.step("The test is seen to pass")
        run.finish(logs={"rocm": project.PASSED_LOG})
        self._screen.say("The rerun passes. Skipwarden reads its log; nobody has to paste anything.")
        self._app.settle()
        summary = posts.summary(pull, "passed").body
        self._screen.post("edits its summary, here unfolded", summary, unfolded=["Test results"])
        self._show_green_check(pull)

    def _start_trial(self) -> PullRequest:
        self._screen.step("Do old skips still have a reason? A maintainer asks for a trial")
        self._repo.commit(project.FOR_A_TRIAL)
        self._repo.installation.permissions["contents"] = "write"
        self._screen.say(
            "The project opts in and grants [cyan]contents: write[/]. "
            "A maintainer comments [cyan]/skipwarden trial[/]."
        )
        self._repo.open_issue("Spring cleaning").comment("/skipwarden trial", by="maintainer")
        self._app.settle()
        pull = posts.expect(
            next((each for each in self._repo.pulls if each.user.type == "Bot"), None), "a trial"
        )
        self._show_trial(pull, "opens a pull request")
        return pull

    def _end_trial(self, pull: PullRequest) -> None:
        self._screen.step("The project's own CI tries the tests: one passes, and one still fails")
        pull.run_ci("failure", logs={"cuda": project.TRIAL_LOG})
        self._app.settle()
        posts.expect(len(pull.heads) == 2, f"a commit on #{pull.number} that puts a skip back")
        self._show_trial(pull, "puts one skip back, and gives the proof")
        pull.run_ci(logs={"cuda": project.AFTER_TRIAL_LOG})
        self._app.settle()
        self._show_green_check(pull)
        pull.merge()
        self._screen.say("Skipwarden never merges. A maintainer does, and the test runs again.")

    def _show_trial(self, pull: PullRequest, what: str) -> None:
        self._screen.pull(pull)
        self._screen.post(what, pull.body or "")

    def _open(self, proposal: project.Proposal) -> PullRequest:
        pull = proposal.open(self._repo)
        self._screen.pull(pull)
        self._app.settle()
        return pull

    def _show_inline(self, pull: PullRequest, rule: str) -> None:
        comment = posts.inline_comment(pull, rule)
        self._screen.post(f"comments on line {comment.line}", comment.body)

    def _show_green_check(self, pull: PullRequest) -> None:
        posts.expect(pull.check and pull.check.conclusion == "success", f"a green check on #{pull.number}")
        self._screen.say(f"Skipwarden's check on #{pull.number} turns [green]green[/].")
