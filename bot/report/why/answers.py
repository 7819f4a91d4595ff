"""The answer as every format for people gives it: equal tests, equal lanes and each site are said once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.engine.lookup import Meant
from bot.engine.why import Fate, LaneAnswer, Why
from bot.model import Site, TestId
from bot.report.markdown import prose
from bot.report.needs import needs
from bot.text import join_words, plural, quote, some
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import lane_title, title_of

_NEEDS_SHOWN = 2


class Statement(NamedTuple):
    """Users' text stands in code spans."""

    where: str
    verdict: str
    detail: str = ""
    sites: tuple[Site, ...] = ()


class Story(NamedTuple):
    tests: Sequence[TestId]
    fate: Fate
    statements: Sequence[Statement]
    numbers: dict[Site, int]
    """Every site over the tests, with the number by which the statements cite it."""

    def cited(self, statement: Statement) -> str:
        return "".join(f"[{self.numbers[site]}]" for site in statement.sites)

    def is_idle(self, site: Site) -> bool:
        return self.fate.is_collected and all(s.site != site for lane in self.fate.lanes for s in lane.stops)


def stories(answer: Why) -> Iterator[Story]:
    groups = defaultdict(list)
    for test, fate in answer.fates.items():
        groups[fate].append(test)
    for fate, tests in groups.items():
        said = _statements(fate, answer.ledger.audit.survey.config.full_vocabulary)
        yield Story(tests, fate, said, {site: number for number, site in enumerate(fate.sites, 1)})


def _statements(fate: Fate, vocabulary: Vocabulary) -> list[Statement]:
    if not fate.is_collected:
        return [Statement("Everywhere", "not collected", sites=fate.sites)]
    own = [each for each in fate.lanes if each.lane.schedule != "command"]
    titles = defaultdict(list)
    for each in own:
        titles[_on_lane(each, vocabulary)].append(lane_title(each.lane, vocabulary, [e.lane for e in own]))
    said = [told._replace(where=prose(", ".join(names))) for told, names in titles.items()]
    said = said or [Statement("CI", "not run", "its file is registered for no lane")]
    if others := [title_of(platform, vocabulary) for platform in fate.not_registered_for]:
        said.append(Statement(prose(", ".join(others)), "not registered"))
    for each in fate.lanes:
        if each.lane.schedule == "command" and each.stops:
            verdict = "left out in some cases" if each.state == "depends" else "left out"
            said.append(
                Statement(quote(each.lane.platform), verdict, sites=tuple(s.site for s in each.stops))
            )
    return said


def _on_lane(answer: LaneAnswer, vocabulary: Vocabulary) -> Statement:
    if answer.state == "depends":
        ways = needs(answer.off, vocabulary)
        rest = [f"{len(ways) - _NEEDS_SHOWN:,} more"] if len(ways) > _NEEDS_SHOWN else []
        detail = "; ".join([*ways[:_NEEDS_SHOWN], *rest])
        return Statement("", "depends", detail, tuple(stop.site for stop in answer.stops))
    stops = [stop for stop in answer.stops if answer.state != "skipped" or stop.site.effect != "xfail"]
    # Two guards may leave no case between them, though neither is certain.
    certain = [stop for stop in stops if stop.is_certain and answer.state != "skipped or xfail"]
    verdict = answer.state.replace("xfail", "expected to fail")
    return Statement("", verdict, sites=tuple(stop.site for stop in certain or stops))


def how_it_was_taken(found: Meant) -> str:
    if not found.is_case:
        return ""
    others = join_words([quote(str(test), 300) for test in found.nearest], "or")
    taken = f"No test has just that name, so it is taken for a case of {quote(found.tests[0].last_name)}."
    return f"{taken} Or did you mean {others}?" if others else taken


def remarks(answer: Why) -> Sequence[str]:
    said = [how_it_was_taken(answer.found)]
    if unread := answer.ledger.audit.survey.found.not_analysed:
        files = some([quote(file.path) for file in unread], 2)
        said.append(f"A skip would be missed in {plural(len(unread), 'file')} not analysed: {files}.")
    return list(filter(None, said))
