"""How many calls to GitHub a review takes. `python -m benchmarks.api_reads` prints them."""

from collections.abc import Sequence
from dataclasses import dataclass
from tempfile import TemporaryDirectory

from tests.app.harness import RunningApp
from tests.app.samples import ENABLED, FAULTY, RESULTS, review_again
from tests.fake_github import FakeGitHub

_PROJECT = {
    "pyproject.toml": '[project]\nname = "widgets"\nversion = "1.0"\n',
    "pull_request_template.md": "Why?",
}


@dataclass(frozen=True)
class Calls:
    """Each figure is by the number of changed files. Tokens are not counted."""

    first_reads: dict[int, int]
    repeat_writes: dict[int, int]


def measure(sizes: Sequence[int] = (1, 10, 100)) -> Calls:
    """Every file has a finding, and the target branch has moved on, so all three trees differ."""
    calls = Calls({}, {})
    with TemporaryDirectory() as folder, FakeGitHub() as github, RunningApp(github, folder) as app:
        for size in sizes:
            paths = [f"test/registered/test_{n}.py" for n in range(size)]
            # A repository and an installation of its own, so that no cache helps.
            repo = app.create_repo({path: f"{ENABLED}# {path}\n" for path in paths} | _PROJECT)
            start = repo.branches["main"]
            repo.commit({".github/skipwarden.yml": "fail_on: error\n"})
            github.log.clear()
            pull = repo.open_pull({path: f"{FAULTY}# {path}\n" for path in paths}, head=start, body=RESULTS)
            app.settle()
            if not pull.review_comments:
                raise RuntimeError(f"The pull request got no review:\n{app.log}")
            calls.first_reads[size] = len(github.log.reads)
            calls.repeat_writes[size] = len(review_again(app, pull))
    return calls


if __name__ == "__main__":
    figures = measure()
    for files, reads in figures.first_reads.items():
        print(f"{files:>3} files: {reads} reads at first, {figures.repeat_writes[files]} writes on a repeat")
