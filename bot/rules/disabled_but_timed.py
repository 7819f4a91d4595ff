from collections.abc import Iterator
from dataclasses import replace

from bot.conditions import NEVER
from bot.model import Finding, Registration
from bot.rules.base import Example, Facts, Rule
from bot.scan.registration.estimates import ADVICE, message_for, only_wants_an_estimate
from bot.text import join_words, quote
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import title_of


def check(facts: Facts) -> Iterator[Finding]:
    # Filling in the estimate changes no site, so the scanner files that mistake as a flaw too.
    judged = {(site.path, site.line) for site in facts.sites}
    yield from (found for found in RULE.flaws_in(facts) if (found.path, found.line) not in judged)
    for site in facts.sites:
        registration = site.registration
        if registration is None or not registration.seconds or site.guard == NEVER:
            continue
        if only_wants_an_estimate(site.reason or "", facts.vocabulary):
            yield RULE.finding(
                site,
                message_for(site.reason or "", registration.seconds),
                ADVICE,
                site.removal and replace(site.removal, is_safe=True),
            )
        else:
            yield RULE.finding(site, _loss(registration, facts.vocabulary), level="note")


def _loss(registration: Registration, vocabulary: Vocabulary) -> str:
    def title(platform: str) -> str:
        return title_of(platform, vocabulary) if platform in vocabulary.platforms else platform.upper()

    backend = title(registration.backend)
    elsewhere = [
        f"{backend} in another suite" if platform == registration.backend else title(platform)
        for platform in registration.still_runs_on
    ]
    rest = f"still runs on {join_words(elsewhere)}" if elsewhere else "runs nowhere else"
    suite = f"The suite {quote(registration.suite)}" if registration.suite else "Its suite"
    return f"Off on {backend}, {rest}. {suite} loses about {registration.seconds:,} s of tests."


def _disabled(seconds: int, reason: str) -> dict[str, str]:
    call = f'register_cuda_ci(est_time={seconds}, suite="unit-1-gpu", disabled="{reason}")'
    return {"test/registered/test_rope.py": f"+{call}"}


RULE = Rule(
    id="disabled-but-timed",
    level="warning",
    summary="A registration that has a time estimate is disabled for want of one.",
    why="The call looks complete and CI stays green, but the test never runs.",
    details="""\
It is a warning only when `est_time` is above 0 and the whole reason says that the estimate is missing.
The suggestion deletes that one argument, unless the file would then need a `__main__` block that it lacks.

With any other reason it is a note on the backend, the suite and the seconds lost. `disabled` applies to one
call, so the note also says where the file still runs. `est_time=0` marks a helper, and gets neither.""",
    examples=(
        Example("The estimate was filled in, and the flag left behind", _disabled(13, "unknown est_time")),
        Example("A helper module", _disabled(0, "helper, holds no tests"), fires=False),
    ),
    check=check,
)
