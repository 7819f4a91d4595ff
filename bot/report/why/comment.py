"""The answer of `why` as a reply on a pull request."""

from collections.abc import Iterator, Mapping
from itertools import islice

from bot.engine.why import Why
from bot.model import Site
from bot.report.markdown import place, prose
from bot.report.why.answers import Story, remarks, stories
from bot.text import plural, quote, some

_STORIES_SHOWN, _TESTS_NAMED = 8, 3
# GitHub takes 65,536, and the rest of the reply is short.
_CHARACTERS = 60_000


def why_comment(answer: Why, commit: str, source_url: str) -> str:
    """`source_url` is the web address of the files at `commit`."""
    reasons = {entry.site: entry.explanation for entry in answer.ledger.entries}
    blocks: list[str] = []
    untold = len(answer.fates)
    for story in islice(stories(answer), _STORIES_SHOWN):
        block = "\n".join(_lines(story, reasons, source_url)).strip()
        if sum(map(len, [*blocks, block])) > _CHARACTERS:
            break
        blocks.append(block)
        untold -= len(story.tests)
    if untold:
        blocks.append(f"No room for {plural(untold, 'test')}. Name one, or run `skipwarden why` in a clone.")
    return "\n\n".join([*blocks, *remarks(answer), f"<sub>Read from the files at {commit[:10]}.</sub>"])


def _lines(story: Story, reasons: Mapping[Site, str], source_url: str) -> Iterator[str]:
    yield some([quote(str(test), 300) for test in story.tests], _TESTS_NAMED) + "\n"
    for told in story.statements:
        parts = [f"**{told.verdict}**", told.detail and f"({told.detail})", story.cited(told)]
        yield f"- {told.where}: {' '.join(filter(None, parts))}"
    yield ""
    for site, number in story.numbers.items():
        guard = f" if {quote(site.condition, 120)}" if site.condition and site.condition != site.kind else ""
        reason = f": {quote(reasons[site])}" if reasons[site] else ""
        idle = " (cannot fire on these lanes)" if story.is_idle(site) else ""
        yield f"{number}. {place(site.path, site.line, source_url)} {quote(site.kind)}{guard}{reason}{idle}"
    for flaw in story.fate.flaws:
        yield f"\n{place(flaw.path, flaw.line, source_url)}: {prose(flaw.message, 400)}"
    for each in story.fate.not_understood:
        where = place(each.path, each.line, source_url)
        yield f"\n{where}: {quote(each.name)} may skip it, and was not understood."
