"""Run the engine on small pull requests and trees, in memory or in a real git repository."""

import json
import os
import subprocess
import sys
from contextlib import chdir
from dataclasses import replace
from datetime import date
from io import BytesIO, TextIOWrapper
from pathlib import Path
from textwrap import dedent
from unittest.mock import patch

from bot import model
from bot.config.model import Config
from bot.engine.audit import audit, survey
from bot.engine.compare import compare
from bot.engine.review import judge
from bot.rules.catalogue import RULES
from bot.rules.examples import snapshot_of
from bot.scan.base import ScanRequest
from bot.scan.resolve import resolve
from bot.snapshot import Tree
from bot.vocabulary import load_vocabulary
from handlers.cli.main import main

TODAY = date(2026, 6, 15)
SKIPWARDEN = str(Path(sys.executable).with_name("skipwarden"))
# Nothing listens here, so a test that forgets its fake GitHub cannot reach a real one.
NO_GITHUB = "http://127.0.0.1:1"


def review_diff(files, *, config=None, target_branch=None, **context):
    """Review files whose lines start with a space, `+` or `-`. `context` goes to `judge`."""
    snapshot = replace(snapshot_of(files), config=config or Config(), target_branch=target_branch)
    return judge(compare(snapshot), today=TODAY, **context)


def audit_files(files, *, config=None, **context):
    tree = Tree.of({p: dedent(t).lstrip("\n") if isinstance(t, str) else t for p, t in files.items()})
    return audit(survey(tree, config or Config()), today=TODAY, **context)


def scan_with(scanner, tree, paths, vocabulary=None):
    """Return the table that one scanner alone makes."""
    request = ScanRequest(tree, paths, vocabulary or load_vocabulary(), tree)
    return resolve(scanner.scan(request._replace(paths=list(scanner.wants(request)))))


def node(text):
    """Return the id of a test that is spelled as a node id."""
    path, *names = text.split("::")
    runner = {".mlir": "lit", ".cc": "gtest"}.get(Path(path).suffix, "pytest")
    return model.TestId(runner, path, tuple(names))


def nodes(*texts):
    return [node(text) for text in texts]


def spelled(tests):
    return tuple(map(str, tests))


def shifts(review, trend):
    """Return each test and platform that now runs more (1) or less (-1)."""
    return {(str(row.test), row.platform) for row in review.comparison.coverage.rows if row.trend == trend}


def rule_of(flaw):
    (rule,) = (rule for rule in RULES if rule.reports is flaw.kind)
    return rule.id


def found(result):
    """Return the rule, level and line of each finding of a review or an audit."""
    return [(finding.rule, finding.level, finding.line) for finding in result.findings]


def apply_suggestion(text, suggestion):
    lines = text.split("\n")
    lines[suggestion.start_line - 1 : suggestion.end_line] = suggestion.text.splitlines()
    return "\n".join(lines)


def _environment(changes):
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("GITHUB_", "GH_", "GIT_"))}
    return clean | {"GITHUB_API_URL": NO_GITHUB} | (changes or {})


def run_cli(*args, cwd=None, env=None, stdin=None):
    """Call the command in this process, and return what `run_installed` would."""
    streams = {name: TextIOWrapper(BytesIO(), "utf-8") for name in ("stdout", "stderr")}
    given = TextIOWrapper(BytesIO((stdin or "").encode()), "utf-8")
    with (
        patch.dict(os.environ, _environment(env), clear=True),
        patch.multiple(sys, stdin=given, **streams),
        patch("handlers.cli.main.gc"),  # Its tuning is for a process that is about to end.
        chdir(cwd or "."),
    ):
        try:
            status = main([str(argument) for argument in args])
        except SystemExit as stop:
            status = stop.code
    for stream in streams.values():
        stream.seek(0)
    return subprocess.CompletedProcess(args, status, *(stream.read() for stream in streams.values()))


def run_json(*args, **options):
    done = run_cli(*args, "--format", "json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def run_installed(*args, cwd=None, env=None, stdin=None):
    command = [SKIPWARDEN, *map(str, args)]
    return subprocess.run(
        command, cwd=cwd, env=_environment(env), input=stdin, capture_output=True, text=True, check=False
    )


class GitRepo:
    """A real repository in a folder, on the branch `main`."""

    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *args, env=None):
        identity = ["-c", "user.name=Example", "-c", "user.email=dev@example.com"]
        isolated = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-C", str(self.path), *identity, *map(str, args)]
        return subprocess.check_output(command, text=True, env=os.environ | isolated | (env or {})).strip()

    def write(self, files):
        """Write text (dedented) or bytes; None deletes the file."""
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(
                    dedent(content).lstrip("\n").encode() if isinstance(content, str) else content
                )

    def commit(self, files, when=None):
        self.write(files)
        self.git("add", "-A")
        dates = {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when} if when else None
        self.git("commit", "-q", "--allow-empty", "-m", "step", env=dates)
        return self.git("rev-parse", "HEAD")
