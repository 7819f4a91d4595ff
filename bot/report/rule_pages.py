"""The rules' documentation, from their modules: `skipwarden explain` and docs/rules.md."""

from collections.abc import Iterator
from textwrap import dedent

from rich.text import Text

from bot.report.markdown import cell, fenced
from bot.report.terminal import DIFF_STYLES, LEVEL_STYLES, columns, heading, sentence
from bot.rules.base import Example, Rule
from bot.rules.catalogue import RULES
from bot.rules.examples import diff_lines

_INTRODUCTION = """\
# Rules

<!-- Written by `make docs` from bot/rules/. -->

An `error` or a `warning` is an inline comment, and a `note` is a line in the summary. A skip gets at most one
inline comment, from the first rule in this table; its other findings become notes.
`skipwarden explain RULE` prints all of a rule's examples, those on which it stays silent too.

Set a rule's level, or turn it off, in the [configuration](configuration.md). To waive it at one place, write
`skipwarden: ignore[RULE] why` in a comment on or above the skip. A waiver with no reason does not count, and
one that would lift a failing check [may need a maintainer](security.md#requiring-the-check).
"""


def rules_page() -> str:
    table = ["| Rule | Level | Fires when |", "|---|---|---|"]
    table += [f"| [`{rule.id}`](#{rule.id}) | {rule.level} | {cell(rule.summary)} |" for rule in RULES]
    blocks = [_INTRODUCTION.strip(), "\n".join(table)]
    for rule in RULES:
        blocks += [f"## {rule.id}", rule.why, _details(rule)]
        if example := next((example for example in rule.examples if example.fires), None):
            blocks.append(fenced("\n".join(_example_lines(example)), "diff"))
    return "\n\n".join(filter(None, blocks)) + "\n"


def catalogue_lines() -> Iterator[Text]:
    yield from columns(
        [(Text(r.id, "bold"), Text(r.level, LEVEL_STYLES[r.level]), sentence(r.summary)) for r in RULES]
    )
    yield Text()
    yield sentence("Run `skipwarden explain RULE` for the reasons and examples.")


def rule_lines(rule: Rule) -> Iterator[Text]:
    yield Text.assemble((rule.id, "bold"), " (", (rule.level, LEVEL_STYLES[rule.level]), ")")
    for paragraph in filter(None, (rule.summary, rule.why, _details(rule))):
        yield Text()
        yield from (sentence(line) for line in paragraph.split("\n"))
    for example in sorted(rule.examples, key=lambda example: not example.fires):
        yield heading(f"{'Fires' if example.fires else 'Silent'}: {example.title}")
        for line in _example_lines(example):
            yield Text(f"  {line}".rstrip(), (DIFF_STYLES | {"#": "dim"}).get(line[:1], ""))
    yield Text()
    yield sentence(f"To turn it off, add `{rule.id}: off` under `rules:` in .github/skipwarden.yml.")


def _details(rule: Rule) -> str:
    return dedent(rule.details).strip()


def _example_lines(example: Example) -> Iterator[str]:
    for path, text in example.files.items():
        yield f"# {path}"
        yield from (line.rstrip() for line in diff_lines(text))
    if example.body is not None:
        body = dedent(example.body).strip()
        yield "# The description" if body else "# The description is empty"
        yield from (f" {line}".rstrip() for line in body.splitlines())
    for issue, state in example.issues.items():
        yield f"# {issue.repository or ''}#{issue.number} is {state}"
