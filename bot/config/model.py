"""A repository's settings, with their defaults."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, Literal

from bot.model import Level
from bot.vocabulary import Vocabulary, load_vocabulary

CONFIG_PATH = ".github/skipwarden.yml"


@dataclass(frozen=True)
class CommandSettings:
    ci: Literal["auto", "on", "off"] = "auto"
    """The three CI commands; `auto` leaves them to a repository's own handler workflow."""
    label: str = "run-ci"
    cooldown_minutes: float = 60
    further_labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """A word after a label command, and the labels that it adds as well."""


@dataclass(frozen=True)
class LedgerSettings:
    issue: bool = False
    release_branches: tuple[str, ...] = ("release/*", "release-*", "releases/*")


@dataclass(frozen=True)
class TrialSettings:
    enabled: bool = False
    weekly: bool = False
    batch: int = 10
    """The most skips that one pull request lifts."""
    paths: tuple[str, ...] = ()
    """With none, the whole repository."""

    def includes(self, path: str) -> bool:
        return not self.paths or _is_among(path, self.paths)


@dataclass(frozen=True)
class Config:
    rules: Mapping[str, Level | Literal["off"]] = field(default_factory=dict)
    fail_on: Level | Literal["never"] = "error"
    fail_on_unread: bool = False
    """Whatever could not be read fails the review, since it may hide a finding."""
    version: str | None = None
    version_file: str | None = None
    names: tuple[str, ...] = ()
    """Further names of the project, as skip messages spell them."""
    exclude: tuple[str, ...] = ()
    checklist: tuple[str, ...] = ()
    vocabulary: Mapping[str, Any] = field(default_factory=dict)
    commands: CommandSettings = field(default_factory=CommandSettings)
    ledger: LedgerSettings = LedgerSettings()
    trial: TrialSettings = TrialSettings()
    problems: tuple[str, ...] = ()
    """What is wrong with the file, by key and line. With any, all else is the default."""
    is_unread: bool = False
    """No file was found or could be read, so these defaults may not be the organisation's settings."""
    path: str = field(default=CONFIG_PATH, compare=False)
    """The file, as messages name it."""
    edited: "Config | None" = None
    """What the change under review makes of the file. It is checked, and never applied."""

    @property
    def full_vocabulary(self) -> Vocabulary:
        """The built-in entries, with the repository's own."""
        return load_vocabulary(self.vocabulary)

    @property
    def lasting_problems(self) -> tuple[str, ...]:
        """What will be wrong once the change is merged."""
        return (self.edited or self).problems

    def excludes(self, path: str) -> bool:
        return _is_among(path, self.exclude)


def _is_among(path: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(path, each) or fnmatchcase(path, each.rstrip("/") + "/*") for each in patterns)
