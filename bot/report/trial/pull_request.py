"""The words of a trial's pull request: its title, its description and its commits."""

from collections.abc import Iterable, Sequence
from typing import Literal

from bot.engine.trial.model import VERDICTS, Tried
from bot.evidence.model import Source
from bot.model import Site
from bot.report.markdown import cell, link, place, prose
from bot.text import plural, quote, some

Stage = Literal["trying", "restoring", "proved", "closing", "closed", "left"]
"""`restoring` and `closing` say what is about to be done. Markers hold these words."""

WAIT_DAYS = 2
"""After so long, the next trial no longer waits for the CI of this one."""
REST_DAYS = 90
"""For so long, a skip that was judged is not tried again."""

# GitHub takes 65,536 for the whole description.
_TABLE_CHARACTERS = 45_000


def title(stage: Stage, tried: int, passed: int) -> str:
    if stage == "proved":
        return f"Remove {plural(passed, 'skip')} whose tests pass by now"
    warning = "" if stage in ("closing", "closed", "left") else " (do not merge yet)"
    return f"Try the tests of {plural(tried, 'skip')} again{warning}"


def lead(stage: Stage, tried: int, passed: int, cause: str = "") -> str:
    """What the description says above its table. `cause` is plain text: why the trial was cut short."""
    skips, rest = plural(tried, "skip"), tried - passed
    if stage == "trying":
        return (
            f"This lifts {skips}, so that CI tries the tests again. **Do not merge it yet.** When CI ends, "
            "Skipwarden puts back each skip that is not proved needless, or closes this if none is.\n\n"
            f"If CI needs a label or an approval, give it within {plural(WAIT_DAYS, 'day')}. If you push "
            "here, Skipwarden leaves the branch to you. If you close this, it never tries these skips again."
        )
    if stage == "restoring":
        return f"CI has ended. **Do not merge this yet:** Skipwarden is putting back {plural(rest, 'skip')}."
    if stage == "proved":
        others = f" It also tried {rest:,} more, and has put {'that' if rest == 1 else 'those'} back."
        return (
            f"This removes {plural(passed, 'skip')} whose tests passed in CI.{others if rest else ''} "
            "A test that fails only now and then can pass once, so read the reasons before you merge.\n\n"
            "If you close this, Skipwarden does not propose these again."
        )
    if stage == "left":
        return (
            f"This lifted {skips}, so that CI would try the tests again. Skipwarden has left it to you, "
            f"because {prose(cause, 400)}. **It may still lift skips whose tests fail.**"
        )
    if cause:
        return f"Closed with no verdict, because {prose(cause, 400)}. A later trial may try these again."
    return (
        f"Closed: this lifted {skips}, and CI proved none needless. "
        f"The next trials move on to others, and come back to these after {REST_DAYS} days."
    )


def lifted_table(sites: Sequence[Site], source_url: str) -> str:
    return _table(("Skip", "Tests", "Reason"), (_about(site, source_url) for site in sites))


def verdict_table(tried: Sequence[Tried], unread: Sequence[Source], source_url: str) -> str:
    rows = (
        (_verdict(each), *_about(each.site, source_url), _proof(each))
        for each in sorted(tried, key=lambda each: VERDICTS.index(each.verdict))
    )
    table = _table(("Verdict", "Skip", "Tests", "Reason", "What CI showed"), rows)
    if not unread:
        return table
    return f"{table}\n\nNot read to the end, so a failure there would not show here: {_links(unread)}."


def lift_message(count: int) -> str:
    """It names no file and no reason: in a commit's message, "fixes #1" and "[skip ci]" act."""
    return f"Lift {plural(count, 'skip')} to try the tests again"


def restore_message(count: int) -> str:
    return f"Put back {plural(count, 'skip')} that CI did not prove needless"


def _about(site: Site, source_url: str) -> tuple[str, ...]:
    tests = some([quote(name.partition("::")[2] or name, 60) for name in site.covers], 2)
    return place(site.path, site.line, source_url), tests, quote(site.reason, 80) if site.reason else ""


def _verdict(tried: Tried) -> str:
    return "**passes**" if tried.verdict == "passes" else tried.verdict


def _proof(tried: Tried) -> str:
    return "<br>".join(filter(None, (tried.detail and prose(tried.detail, 200), _links(tried.sources))))


def _links(sources: Sequence[Source]) -> str:
    return some([link(quote(source.label, 60), source.url) for source in sources], 3)


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(map(cell, row))} |" for row in (titles, ["---"] * len(titles), *rows)]
    left_out = 0
    while sum(map(len, lines)) > _TABLE_CHARACTERS:
        lines.pop()
        left_out += 1
    return "\n".join(lines) + (f"\n\nThere is no room here for {left_out:,} more." if left_out else "")
