"""Whether a site fires in a run of which only the platform is known."""

from collections import defaultdict
from collections.abc import Set
from itertools import product

from bot.conditions import is_always
from bot.engine.audit import Survey
from bot.engine.ledger import LedgerRow
from bot.evidence.job_platforms import platforms_in
from bot.logic import as_written, both, evaluate, in_ci, on
from bot.model import Site, TestId, skip_condition
from bot.reasons.culprits import culprits_in
from bot.text import join_words
from bot.versions.floors import supported
from bot.vocabulary.platforms import axis_of, title_of


def is_conditional(site: Site) -> bool:
    return not is_always(site.guard) or bool(site.reached_when and not site.left_out_of)


class Firing:
    def __init__(self, surveyed: Survey) -> None:
        self._surveyed, self._vocabulary = surveyed, surveyed.config.full_vocabulary

    def fires(self, site: Site, test: TestId, platforms: Set[str]) -> bool | None:
        """On each axis the run was on one of `platforms`. Return None where they do not settle it."""
        by_axis = defaultdict(set)
        for platform in platforms:
            by_axis[axis_of(platform, self._vocabulary)].add(platform)
        # A pass on another platform says nothing of the one that the skip is there for.
        meant = self.meant_for(site)
        rivals = {name for platform in meant for name in by_axis.get(axis_of(platform, self._vocabulary), ())}
        if rivals and meant.isdisjoint(rivals):
            return False
        if site.left_out_of and self._named_for(site) and not rivals:
            return None
        condition = site.guard if site.left_out_of else skip_condition(test, [site])
        known = both(supported(self._surveyed.versions, test.path), in_ci())
        known = both(known, as_written(self._surveyed.found.flags_of(test)))
        values = {
            evaluate(condition, both(known, on(dict(zip(by_axis, names, strict=True)))))
            for names in product(*by_axis.values())
        }
        return values.pop() if len(values) == 1 else None

    def meant_for(self, site: Site) -> set[str]:
        """The platforms that a site is about, though no guard says so."""
        if site.lane:
            return {site.lane.platform}
        blamed = culprits_in(site.reason or "", self._vocabulary) if is_always(site.guard) else set()
        return self._named_for(site) or blamed

    def there_for(self, row: LedgerRow, tried_on: Set[str]) -> str:
        """Name the platforms of a site, where they go beyond those that it is known to be tried on."""
        platforms = row.platforms if row.platforms[1:] else sorted(self.meant_for(row.site))
        titles = [title_of(platform, self._vocabulary) for platform in platforms]
        return f"the skip is there for {join_words(titles)}" if set(platforms) - set(tried_on) else ""

    def _named_for(self, site: Site) -> set[str]:
        return platforms_in(site.left_out_of or "", self._vocabulary)
