"""The answer of `why` for a terminal."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from bot.engine.why import Why
from bot.model import Flaw, Site
from bot.report.plain import printable
from bot.report.terminal import findings_lines, location, sentence, site_line
from bot.report.why.answers import Story, remarks, stories
from bot.text import one_line, quote

_STYLES = {"runs": "bold green", "depends": "bold yellow"}


def why_lines(answer: Why) -> Iterator[Text]:
    comments = {entry.site: entry.comment for entry in answer.ledger.entries if not entry.site.reason}
    for index, story in enumerate(stories(answer)):
        if index:
            yield Text()
        yield from _story_lines(story, comments)
    # The flaws stand under their tests.
    findings = answer.ledger.audit.findings
    yield from findings_lines([f for f in findings if f.level != "note" and not isinstance(f.subject, Flaw)])
    for remark in remarks(answer):
        yield Text.assemble("\n", sentence(remark))


def _story_lines(story: Story, comments: Mapping[Site, str]) -> Iterator[Text]:
    yield from (Text(printable(str(test)), "bold") for test in story.tests)
    for told in story.statements:
        verdict = Text(told.verdict, _STYLES.get(told.verdict, "bold red"))
        parts = [verdict, sentence(told.detail and f"({told.detail})"), Text(story.cited(told), "dim")]
        yield Text.assemble("  ", sentence(told.where), ": ", Text(" ").join(filter(None, parts)))
    fate = story.fate
    if fate.sites or fate.flaws or fate.not_understood:
        yield Text()
    for site, number in story.numbers.items():
        idle = "  (cannot fire on these lanes)" if story.is_idle(site) else ""
        yield Text.assemble((f"  [{number}] ", "dim"), site_line(site.completed(tests=())), (idle, "dim"))
        if comment := comments.get(site):
            yield Text(f"      # {one_line(comment, 200)}", "dim")
    for flaw in fate.flaws:
        yield Text.assemble("  ", location(flaw.path, flaw.line), "  ", sentence(flaw.message))
    for each in fate.not_understood:
        doubt = sentence(f"{quote(each.name)} may skip it, and was not understood.")
        yield Text.assemble("  ", location(each.path, each.line), "  ", doubt)
