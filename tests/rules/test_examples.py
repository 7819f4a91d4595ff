import pytest

from bot.evidence.model import Evidence, Origin, Source
from bot.evidence.read import read_text
from bot.rules.catalogue import RULES
from tests.support import review_diff

EXAMPLES = [
    pytest.param(rule, example, id=f"{rule.id}: {example.title}")
    for rule in RULES
    for example in rule.examples
]


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_an_example_does_what_its_page_says(rule, example):
    evidence = None
    if example.body is not None:
        evidence = Evidence((read_text(example.body, Source("the description", Origin.DESCRIPTION)),))
    review = review_diff(example.files, evidence=evidence, issues=example.issues)
    assert not review.comparison.not_analysed
    assert any(finding.rule == rule.id for finding in review.findings) == example.fires


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_a_rule_explains_itself_and_shows_both_sides(rule):
    assert rule.summary
    assert rule.why
    assert {example.fires for example in rule.examples} == {True, False}
