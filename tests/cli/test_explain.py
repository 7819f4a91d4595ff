from pathlib import Path

from bot.report.rule_pages import rule_lines, rules_page
from bot.rules.catalogue import RULES, RULES_BY_ID
from tests.support import run_cli


def test_it_lists_every_rule_with_its_level():
    rows = [line.split()[:2] for line in run_cli("explain").stdout.splitlines()]
    assert rows[: len(RULES)] == [[rule.id, rule.level] for rule in RULES]


def test_it_takes_any_spelling_of_a_rule():
    done = run_cli("explain", "Untracked_Skip")
    assert done.returncode == 0
    assert RULES_BY_ID["untracked-skip"].summary in done.stdout


def test_every_example_is_shown():
    for rule in RULES:
        text = "\n".join(line.plain for line in rule_lines(rule))
        assert text.count("\nFires: ") + text.count("\nSilent: ") == len(rule.examples)


def test_an_unknown_rule_gets_the_nearest():
    done = run_cli("explain", "stale-verison")
    assert (done.returncode, done.stdout) == (2, "")
    assert "did you mean `stale-version`?" in done.stderr


def test_the_page_is_current():
    page = Path(__file__).parents[2] / "docs/rules.md"
    assert page.read_text(encoding="utf-8") == rules_page(), "run `make docs`"


def test_one_word_of_a_rule_gets_its_name():
    assert "did you mean `stale-exclusion` or `stale-version`?" in run_cli("explain", "stale").stderr
