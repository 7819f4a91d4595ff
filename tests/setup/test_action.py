"""Run the scripts of action.yml and the hook's command, as a runner and pre-commit would."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.app.samples import ENABLED, FAULTY, PATH, RESULTS
from tests.support import SKIPWARDEN, GitRepo, run_cli

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WORKFLOW = yaml.safe_load((ROOT / "examples/skipwarden-workflow.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
TEST = "import pytest\n\n\n{}def test_sum():\n    assert 1 + 1 == 2\n"
# What Python, pip or Skipwarden would pick up from a checkout, if they could.
TRAPS = ("pip/__init__.py", "venv/__init__.py", "bot/__init__.py", "handlers/__init__.py", "yaml.py")
TRAPS += ("hatchling/__init__.py", "sitecustomize.py", "setup.py", "conftest.py")


class Runner:
    """A job with the example workflow's token, which has checked out a pull request full of traps."""

    def __init__(self, github, pull, folder, **inputs):
        self.workspace, self.temp = folder / "work space", folder / "temp"
        self.summary, self.outputs, self.sprung = folder / "summary.md", folder / "outputs", folder / "sprung"
        self.temp.mkdir()
        for name in TRAPS:
            (self.workspace / name).parent.mkdir(parents=True, exist_ok=True)
            (self.workspace / name).write_text(f"open({str(self.sprung)!r}, 'a').write({name!r})\n")
        granted = {name.replace("-", "_"): level for name, level in WORKFLOW["permissions"].items()}
        self.context = {
            "github.token": github.tokens.for_installation(pull.repo.installation, granted),
            "github.event.pull_request.number": str(pull.number),
            "github.action_path": str(ROOT),
            "runner.temp": str(self.temp),
            "steps.python.outputs.python-path": sys.executable,
            "steps.install.outputs.command": SKIPWARDEN,
        }
        for name, declared in ACTION["inputs"].items():
            given = inputs.get(name.replace("-", "_"))
            self.context[f"inputs.{name}"] = given or self.expand(declared["default"])
        self.environment = os.environ | {
            "GITHUB_API_URL": github.api_url,
            "GITHUB_REPOSITORY": "acme/widgets",
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "GITHUB_RUN_ID": str(pull.start_run("Skipwarden", ["skips"]).id),
            "GITHUB_OUTPUT": str(self.outputs),
            "RUNNER_TEMP": str(self.temp),
            "PYTHONPATH": str(self.workspace),  # as many test workflows set it
        }

    def expand(self, text):
        def value(match):
            return next(filter(None, (self.context[name.strip()] for name in match[1].split("||"))), "")

        return re.sub(r"\$\{\{(.*?)\}\}", value, text)

    def run(self, name):
        step = STEPS[name]
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.expand(step.get("working-directory", "")) or self.workspace,
            env=self.environment | {key: self.expand(value) for key, value in step["env"].items()},
            capture_output=True,
            text=True,
        )
        assert not self.sprung.exists(), self.sprung.read_text()
        return done


@pytest.fixture
def pull(github):
    repo = github.create_repo("acme/widgets", {PATH: ENABLED}, private=True)
    return repo.open_pull({PATH: FAULTY}, body=RESULTS, fork=True)


def test_no_expression_is_part_of_a_script():
    assert [name for name, step in STEPS.items() if "${{" in step.get("run", "")] == []


def test_a_fork_gets_annotations_and_a_summary_with_a_token_that_only_reads(github, pull, tmp_path):
    runner = Runner(github, pull, tmp_path)
    done = runner.run("review")
    assert (done.returncode, done.stderr) == (0, "")
    assert f"::warning title=Skipwarden%3A disabled-but-timed,file={PATH},line=5" in done.stdout
    assert f"/blob/{pull.head_sha}/{PATH}#L5" in runner.summary.read_text()
    assert set(WORKFLOW["permissions"].values()) == {"read"}
    assert github.log.writes == []


def test_a_failing_review_still_writes_its_summary(github, pull, tmp_path):
    runner = Runner(github, pull, tmp_path, fail_on="warning")
    assert runner.run("review").returncode == 1
    assert "disabled-but-timed" in runner.summary.read_text()


def test_results_are_found_by_glob_and_their_names_stay_text(github, tmp_path):
    repo = github.create_repo(files={"test_sum.py": TEST.format('@pytest.mark.skip(reason="slow")\n')})
    pull = repo.open_pull({"test_sum.py": TEST.format("")})
    runner = Runner(github, pull, tmp_path, results="*run log*\r\n\n$(touch made)\n")
    log = "test_sum.py::test_sum FAILED [100%]\n===== 1 failed in 0.01s =====\n"
    (runner.workspace / "--run log; touch made").write_text(log)
    done = runner.run("review")
    assert "failing-results" in done.stdout, done.stderr
    assert done.stdout.count("matches no file") == 1
    assert not (runner.workspace / "made").exists()


def test_its_own_job_is_not_ci_that_is_still_running(github, tmp_path):
    repo = github.create_repo(files={"test_sum.py": TEST.format('@pytest.mark.skip(reason="slow")\n')})
    pull = repo.open_pull({"test_sum.py": TEST.format("")})
    runner = Runner(github, pull, tmp_path)
    pending = "CI is still running"
    alone = runner.run("review").stdout
    assert ("missing-test-results" in alone, pending in alone) == (True, False)
    pull.start_run("CI")
    assert pending in runner.run("review").stdout


def test_other_actions_are_pinned_to_a_commit():
    (used,) = [step["uses"] for step in STEPS.values() if "uses" in step]
    assert re.fullmatch("actions/setup-python@[0-9a-f]{40}", used)


@pytest.mark.parametrize("step", ["install", "review"])
@pytest.mark.parametrize("inherited", ["", "/opt/cuda/lib"])
def test_the_provided_python_finds_its_library(github, pull, tmp_path, step, inherited):
    python = tmp_path / "tool cache/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\necho "$LD_LIBRARY_PATH"; exit 1\n')
    python.chmod(0o755)
    runner = Runner(github, pull, tmp_path)
    runner.environment["LD_LIBRARY_PATH"] = inherited
    for output in ("python.outputs.python-path", "install.outputs.command"):
        runner.context[f"steps.{output}"] = str(python)
    # An empty entry would stand for the workspace.
    assert runner.run(step).stdout.strip().split(":") == [f"{tmp_path}/tool cache/lib", *inherited.split()]


def test_in_a_merge_queue_it_does_nothing_and_cancels_no_other_entry(github, pull, tmp_path):
    assert "merge_group" in WORKFLOW[True]  # YAML reads `on` so.
    assert all(step["if"].startswith("inputs.pull-request != ''") for step in STEPS.values())
    runner, groups = Runner(github, pull, tmp_path), set()
    for entry in (1, 2):
        ref = f"refs/heads/gh-readonly-queue/main/pr-{entry}-{pull.head_sha}"
        runner.context |= {"github.event.pull_request.number": "", "github.ref": ref}
        groups.add(runner.expand(WORKFLOW["concurrency"]["group"]))
    assert len(groups) == 2


@pytest.mark.parametrize(("given", "budget"), [("", 50), ("20", 20)])
def test_it_keeps_to_its_budget_of_calls_and_says_what_it_left(github, tmp_path, given, budget):
    repo = github.create_repo(files={"test_sum.py": TEST.format('@pytest.mark.skip(reason="slow")\n')})
    pull = repo.open_pull({"test_sum.py": TEST.format("")})
    failed = "test_sum.py::test_sum FAILED [100%]\n===== 1 failed in 0.01s =====\n"
    pull.run_ci("failure", workflow="Unit", logs={"test": failed})
    for n in range(20):
        pull.run_ci(workflow=f"Build {n}", logs=dict.fromkeys("abc", "Built."))
    runner = Runner(github, pull, tmp_path, api_calls=given)
    done = runner.run("review")
    assert len([call for call in github.log.reads if call.method == "GET"]) <= budget
    assert "failing-results" in done.stdout
    assert f"left unread, to keep to {budget} API calls" in done.stderr
    assert re.search(rf"more runs.*: past the budget of {budget} API calls", runner.summary.read_text())


@pytest.mark.contract  # It downloads the dependencies.
def test_the_action_installs_itself_and_nothing_from_the_workspace(github, pull, tmp_path):
    runner = Runner(github, pull, tmp_path)
    done = runner.run("install")
    assert done.returncode == 0, done.stderr
    command = runner.outputs.read_text().strip().removeprefix("command=")
    assert command.startswith(str(runner.temp))
    runner.context["steps.install.outputs.command"] = command
    assert "disabled-but-timed" in runner.run("review").stdout


def test_the_hook_judges_what_is_staged(tmp_path):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    arguments = [*shlex.split(hook["entry"])[1:], *hook["args"]]
    repo = GitRepo(tmp_path)
    repo.commit({PATH: ENABLED})
    repo.write({PATH: FAULTY})
    assert run_cli(*arguments, cwd=tmp_path).returncode == 0
    repo.git("add", "-A")
    done = run_cli(*arguments, cwd=tmp_path)
    assert (done.returncode, "disabled-but-timed" in done.stdout) == (1, True)
