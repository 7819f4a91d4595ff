"""What programs were written against keeps working: flags, JSON, config keys, stored ids and Python names."""

import json
import re
from datetime import date
from pathlib import Path

import pytest

from bot.config.model import Config
from bot.engine.audit import audit, survey
from bot.engine.compare import compare
from bot.engine.review import judge
from bot.folder import folder_tree
from bot.git import Repository
from bot.model import Change, Finding, Site
from bot.rules.catalogue import RULES
from bot.snapshot import Snapshot, Tree
from bot.text import quote
from bot.vocabulary import section_schemas
from tests.released.sample import CHANGE, COMMANDS, DESCRIPTION, commit_to
from tests.support import GitRepo, run_cli

RELEASED = json.loads(Path(__file__).with_name("67893c8.json").read_text())
# That release gave `depends` for a dead guard and for a guard on CI, and `absent` for a lane not yet joined.
CORRECTED = ("test_read", "test_seek", "test_tell", "test_rope.py")


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return commit_to(GitRepo(tmp_path_factory.mktemp("released") / "kit"))


def as_released(now, then):
    """Drop the keys that were added since, and those that the record leaves out."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_released(now[key], value) for key, value in then.items()}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_released, now, then))
    return now


def without_corrected_rows(report):
    # It also gave the cause `unexplained` for a skip whose reason it could not sort.
    sites = [
        s | {"cause": "other"} if s["reason"] and s["cause"] == "unexplained" else s
        for s in report.get("sites", ())
    ]
    coverage = [row for row in report.get("coverage", ()) if not row["test"].endswith(CORRECTED)]
    return report | {"coverage": coverage, "sites": sites}


@pytest.mark.parametrize("command", COMMANDS)
def test_json_has_every_key_and_fingerprint(repo, command):
    printed = json.loads(run_cli(*COMMANDS[command], cwd=repo.path, stdin=DESCRIPTION).stdout)
    now, then = map(without_corrected_rows, (printed, RELEASED[command]))
    assert as_released(now, then) == then


def test_stored_ticks_and_comments_are_known_again(repo):
    posted = run_cli("review", *CHANGE, "--format", "markdown", cwd=repo.path).stdout
    assert re.findall("<!-- skipwarden:.*?-->", posted) == RELEASED["markers"]


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_every_flag_is_still_there(command):
    shown = run_cli(command, "--help").stdout
    assert set(re.findall(r"--[\w-]+", shown)) >= set(RELEASED["flags"][command])


def test_every_config_key_is_still_read(tmp_path):
    assert section_schemas().keys() >= set(RELEASED["vocabulary"])
    repo = GitRepo(tmp_path)
    repo.commit({".github/skipwarden.yml": json.dumps(RELEASED["config"])})
    assert json.loads(run_cli("review", "--format", "json", cwd=tmp_path).stdout)["config_problems"] == []


def test_the_python_names_give_what_the_command_prints(repo):
    today = date(2026, 6, 15)
    with Repository(str(repo.path)) as opened:
        base, head = opened.tree(opened.resolve("HEAD^")), opened.tree(opened.resolve("HEAD"))
        review = judge(compare(Snapshot(base=base, head=head, tip=base)), today=today)
    whole = audit(survey(folder_tree(str(repo.path)), Config()), today=today)

    def fields(value, kind, names):
        assert isinstance(value, kind)
        return json.loads(json.dumps({name: getattr(value, name) for name in names.split()}))

    def site(value):
        return value and fields(value, Site, "path line end_line kind effect scope reason covers")

    changes = [
        fields(change, Change, "change") | site(change.site) | {"before": site(change.before)}
        for change in review.comparison.changes
    ]
    findings = [fields(each, Finding, "rule level path line fingerprint") for each in whole.findings]
    assert as_released(RELEASED["review"]["changes"], changes) == changes
    assert as_released(RELEASED["audit"]["findings"], findings) == findings
    assert len(whole.survey.found.sites) == len(RELEASED["audit"]["sites"])
    assert {each.fingerprint for each in review.findings} == {
        each["fingerprint"] for each in RELEASED["review"]["findings"]
    }
    assert survey(Tree.of({"test_a.py": "import pytest\npytest.skip()"}), Config()).found.sites[0].line == 2
    assert quote("@all") == "`@all`"
    assert {rule.id for rule in RULES} >= set(RELEASED["config"]["rules"])
