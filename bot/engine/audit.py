"""Judge every site of one tree, in the same two halves as a review."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from bot.config.model import Config
from bot.engine.unread import in_other_languages, passed_over
from bot.engine.verdict import Waived, fails, run_rules, settle
from bot.evidence.model import Evidence
from bot.model import Finding, IssueRef, IssueState
from bot.rules.base import Facts
from bot.scan.scanners import scan
from bot.snapshot import NO_TAGS, Tags, Tree
from bot.table import Table
from bot.versions.asked import with_asked
from bot.versions.followed import followed_by, with_followed
from bot.versions.model import Versions
from bot.versions.packages import with_packages
from bot.versions.read import read_versions


@dataclass(frozen=True)
class Survey:
    config: Config
    found: Table
    versions: Versions
    other_languages: Mapping[str, str] = field(default_factory=dict)
    """The test files that no scanner reads, each with its language."""


@dataclass(frozen=True)
class Audit:
    survey: Survey
    findings: tuple[Finding, ...]
    waived: tuple[Waived, ...]

    @property
    def fails(self) -> bool:
        return fails(self.findings, self.survey.config) or self.fails_on_unread

    @property
    def fails_on_unread(self) -> bool:
        found = self.survey.found
        return self.survey.config.fail_on_unread and bool(found.not_analysed or found.not_understood)


def survey(
    tree: Tree,
    config: Config,
    *,
    folder: str = "",
    branch: str | None = None,
    tags: Tags = NO_TAGS,
    minimums: Mapping[str, str] | None = None,
) -> Survey:
    """Scan the files under `folder`. Helpers and versions are read from the whole tree.

    `minimums` are versions by name, which take the place of those that the tree declares.
    """
    vocabulary = config.full_vocabulary
    prefix = f"{folder.strip('/')}/" if folder else ""
    paths = [path for path in tree.entries if path.startswith(prefix) and not config.excludes(path)]
    found, versions = scan(tree, paths, vocabulary), read_versions(tree, config, vocabulary, branch, tags)
    sites = (*found.sites, *found.definitions)
    versions = with_packages(versions, (site.path for site in sites), tree)
    earlier = versions.unread
    versions = with_followed(versions, followed_by(sites, versions, vocabulary), vocabulary, tags)
    if minimums:
        # What followed today's minimum still holds where the coming one has no tag yet.
        versions = with_asked(replace(versions, unread=earlier), minimums, sites, vocabulary)
        versions = with_followed(versions, followed_by(sites, versions, vocabulary), vocabulary, tags, tree)
    named = {file.path for file in found.not_analysed}
    more = [file for file in passed_over(tree, versions, config, prefix) if file.path not in named]
    found = replace(found, not_analysed=(*found.not_analysed, *sorted(more)))
    return Survey(config, found, versions, in_other_languages(paths, found.tests, config))


def audit(
    surveyed: Survey,
    *,
    today: date,
    issues: Mapping[IssueRef, IssueState] | None = None,
    release: str | None = None,
    own_pulls: Collection[IssueRef] = (),
    evidence: Evidence | None = None,
) -> Audit:
    """Judge a survey, as if the project's version were `release` where that is given."""
    if release:
        surveyed = replace(surveyed, versions=surveyed.versions.released_as(release))
    found = surveyed.found
    facts = Facts(
        sites=(*found.sites, *found.definitions),
        flaws=found.flaws,
        table=found,
        versions=surveyed.versions,
        vocabulary=surveyed.config.full_vocabulary,
        today=today,
        issues=issues or {},
        own_pulls=own_pulls,
        evidence=evidence,
    )
    return Audit(surveyed, *settle(run_rules(facts), surveyed.config))
