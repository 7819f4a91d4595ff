"""What a trial says of one site."""

from dataclasses import dataclass
from typing import Literal, get_args

from bot.evidence.model import Source
from bot.model import Site

Verdict = Literal["passes", "flaky", "fails", "skipped", "empty", "not-run"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


@dataclass(frozen=True)
class Tried:
    site: Site
    verdict: Verdict
    detail: str = ""
    """One line, which may hold users' text: the failure, or why there is no proof."""
    runs: int = 0
    """How many times its tests ran with the site lifted."""
    sources: tuple[Source, ...] = ()
    """The logs that the verdict rests on, where they came from elsewhere."""
