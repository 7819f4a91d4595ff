import re
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.config.model import CommandSettings, Config, LedgerSettings
from bot.config_file.parse import config_in, parse_config
from bot.snapshot import Entry, Tree

TEXT = """\
rules:
  stale-version: off
  silent-skip: error
fail_on: warning
version: 1.10
version_file: pkg/version.py
names: [Café]
exclude:
  - vendor/
checklist:
  - Tried on hardware
commands:
  ci: on
  label: 2026
  cooldown_minutes: 0
ledger:
  issue: true
  release_branches: [stable-*]
"""
CONFIG = Config(
    rules={"stale-version": "off", "silent-skip": "error"},
    fail_on="warning",
    version="1.10",
    version_file="pkg/version.py",
    names=("Café",),
    exclude=("vendor/",),
    checklist=("Tried on hardware",),
    commands=CommandSettings("on", "2026", 0),
    ledger=LedgerSettings(True, ("stable-*",)),
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_however_it_was_saved(encoding, line_end):
    assert parse_config(TEXT.replace("\n", line_end).encode(encoding)) == CONFIG


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n  ", "\n\t"),
        ("  stale", "\tstale"),
        ("rules:", "```yaml\nrules:"),
        (": ", ":\t"),
        ("\n  ", "\n\xa0\xa0"),
        ("stale-version: off", "Stale_Version: OFF"),
        ("off", "false"),
        ("off", "“off”"),
        ("fail_on: warning", "fail-on: Warn"),
        ("fail_on", "failOn"),
        ("issue: true", "issue: 'Yes'"),
        ("[Café]", "Café"),
        ("pkg/version.py", ".\\pkg\\version.py"),
        ("vendor/", "/vendor/\n  -"),
        ("rules:", "---\nvocabulary:\nrules:"),
        ("  silent-skip: error", "  <<: {silent-skip: error, stale-version: note}"),
    ],
)
def test_however_it_was_typed(old, new):
    assert parse_config(TEXT.replace(old, new).encode()) == CONFIG


@pytest.mark.parametrize("text", ["", "# nothing\n", "---\n", "rules:\n  # stale-version: off\n"])
def test_an_empty_file_is_no_problem(text):
    assert parse_config(text.encode()) == Config()


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
MERGE_BOMB = "a0: &a0 {}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40))
BROKEN = {
    "line 2: unknown key `exlude`; did you mean `exclude`?": "fail_on: note\nexlude: [a]",
    "line 2: unknown rule `stale-verison`; did you mean `stale-version`?": "rules:\n  stale-verison: off",
    "line 2: `rules.silent-skip` must be `off`, `note`, `warning` or `error`": "rules:\n  silent-skip: on",
    "line 2: unknown key `silent-skip`; indent it under `rules`": "rules:\nsilent-skip: off",
    "line 2: `fail_on` is given twice": "fail_on: note\nFail-On: error",
    "line 1: `rules` must be a mapping": "rules: [stale-version]",
    "line 1: the file must be a mapping": "just words",
    "line 1: `version` must be a version such as 1.4.0, not `next`": "version: next",
    "line 3: `checklist[2]` must be text, not a mapping; put text with": "checklist:\n - a\n - Docs: done",
    "line 2: `commands.cooldown_minutes` must be at least 0": "commands:\n  cooldown_minutes: -1",
    "must be keyed by single words, such as `extra`, not `a b`": "commands:\n  further_labels: {a b: c}",
    "`commands.further_labels.extra` must be a list, not empty": "commands:\n  further_labels:\n    extra:",
    "must be a number, not `.nan`": "commands:\n  cooldown_minutes: .nan",
    "line 2: not valid YAML at `names: [a`": "fail_on: note\nnames: [a\nversion: 1\n",
    "starts with `*` in quotes": "exclude:\n  - *.py",
    "line 2: not valid YAML: a control character": "fail_on: note\nversion: \x1b",
    "out of range": 'version: "\\UFFFFFFFF"',
    "line 3: a second document": "fail_on: note\n---\nfail_on: error",
    "line 1: a key must be plain text": "[a]: b",
    "`version` must be text, not a list": "version: !!python/object/apply:os.getcwd []",
    "did you mean `estimate_words`?": "vocabulary:\n  estimate_wrods: {}",
    "line 3: unknown key `vocabulary.estimate_words.filer`": "vocabulary:\n  estimate_words:\n    filer: a",
    "must be a Python expression": "vocabulary:\n  skips:\n    a.b: {use: call, when: 'on('}",
    "must be a Python parameter list": "vocabulary:\n  skips:\n    a.b: {use: call, parameters: a b}",
    "must be a regular expression": "vocabulary:\n  estimate_words:\n    filler: (a",
    "larger than the limit of 64 KiB": "#" * 65537,
    "nested too deeply": "[" * 60000,
    "an alias holds itself": "names: &a [*a]",
    "aliases repeat": BOMB,
    "too often": MERGE_BOMB,
}


@pytest.mark.parametrize("problem", BROKEN)
def test_a_broken_file_names_the_cause_and_gives_the_defaults(problem):
    config = parse_config(BROKEN[problem].encode())
    assert problem in config.problems[0]
    assert replace(config, problems=()) == Config()


def test_problems_come_in_the_files_order_and_are_few():
    problems = parse_config("".join(f"key{n}: 1\n" for n in range(30)).encode()).problems
    assert [problem.split(":")[0] for problem in problems[:10]] == [f"line {n}" for n in range(1, 11)]
    assert problems[10:] == ("and 20 more problems",)


def test_a_key_stays_text():
    (problem,) = parse_config(b'"@team `x`\\n- [x] \\e": 1').problems
    assert "``@team `x` - [x] \ufffd``" in problem


def test_the_vocabulary_can_be_extended():
    config = parse_config(
        b"vocabulary:\n  registration-layouts:\n    My_CI: {collector: 1.10, runner: on, Needs-Main: yes}\n"
    )
    assert config.problems == ()
    assert config.vocabulary["registration_layouts"]["My_CI"] == {
        "collector": "1.10",
        "runner": "on",
        "needs_main": True,
    }


VOCABULARY = sorted((Path(__file__).parents[2] / "bot/vocabulary").glob("*.yml"))


@pytest.mark.parametrize("file", VOCABULARY, ids=lambda file: file.stem)
def test_built_in_vocabulary_can_be_pasted_into_a_config(file):
    text = file.read_text(encoding="utf-8")
    config = parse_config(("vocabulary:\n" + re.sub(r"(?m)^", "  ", text)).encode())
    assert (config.problems, config.vocabulary) == ((), yaml.safe_load(text))


@pytest.mark.parametrize("path", [".github/skipwarden.yaml", ".GitHub/SkipWarden.YML"])
def test_other_spellings_of_the_path_yield_to_the_usual_one(path):
    assert config_in(Tree.of({path: "fail_on: note"})).fail_on == "note"
    both = Tree.of({path: "fail_on: note", ".github/skipwarden.yml": "fail_on: never"})
    assert config_in(both).fail_on == "never"


def test_a_missing_file_differs_from_an_unreadable_one():
    tree = Tree.of({"skipwarden.yml": ""})
    assert config_in(tree) is None
    link = Tree({".github/skipwarden.yml": Entry("0", is_symlink=True)}, tree.blobs)
    assert "symbolic link" in config_in(link).problems[0]


PIECES = [*re.split(r"(\W)", TEXT), *"&*!|>?{}%\"'\t\0", "<<: ", "&a ", "*a", "!!null ", "vocabulary: ", "~"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.integers(0, len(TEXT)), st.sampled_from(PIECES)), max_size=4))
def test_any_edit_gives_a_config_or_problems_with_the_defaults(edits):
    text = TEXT
    for at, piece in edits:
        text = text[:at] + piece + text[at:]
    config = parse_config(text.encode())
    assert not config.problems or replace(config, problems=()) == Config()


def test_a_dotted_key_is_told_how_to_nest():
    assert parse_config(b"ledger.issue: true").problems == (
        "line 1: unknown key `ledger.issue`; write `ledger:`, and indent `issue` on the next line",
    )
    assert parse_config(b"ledger: { issue: true }").ledger.issue


def test_every_config_example_in_the_docs_is_valid():
    pages = (Path(__file__).parents[2] / "docs").glob("*.md")
    # install.md's is pre-commit's file.
    text = "".join(page.read_text(encoding="utf-8") for page in pages if page.name != "install.md")
    examples = [each for each in re.findall(r"(?s)```yaml\n(.*?)```", text) if "\njobs:" not in each]
    assert examples
    assert [problem for each in examples for problem in parse_config(each.encode()).problems] == []
