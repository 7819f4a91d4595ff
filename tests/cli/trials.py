"""Run `skipwarden trial` in a real repository, with real runners."""

import json
import sys
from pathlib import Path

from tests.support import run_cli

# The plugins of this environment would double the time of each run.
ENV = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
PYTEST = (sys.executable, "-m", "pytest")
UNITTEST = (sys.executable, "-m", "unittest")


def trial(repo, *options, command=PYTEST, env=None):
    """Return each site's JSON by the last name of its scope or file. Each further one gets a `+`."""
    rest = ("--", *command) if command else ()
    done = run(repo, *options, "--format", "json", *rest, env=env)
    assert done.returncode == 0, done.stderr
    sites = json.loads(done.stdout)["sites"]
    named = {}
    for site in sites:
        name = Path(site["path"]).stem if site["registration"] else site["scope"].rpartition("::")[2]
        name = name or Path(site["path"]).stem
        while name in named:
            name += "+"
        named[name] = site
    return named


def verdicts(sites):
    return {name: site["verdict"] for name, site in sites.items()}


def contents(repo):
    """Every file outside git's own folder, ignored or not."""
    files = (file for file in repo.path.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {file.relative_to(repo.path).as_posix(): file.read_bytes() for file in files}


def run(repo, *arguments, env=None):
    return run_cli("trial", *arguments, cwd=repo.path, env=ENV | (env or {}))
