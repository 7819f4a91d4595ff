"""Read a repository's settings. A broken file gives the defaults and a list of problems."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from bot import limits
from bot.config.model import CONFIG_PATH, CommandSettings, Config, LedgerSettings, TrialSettings
from bot.errors import UnreadableError
from bot.snapshot import Snapshot, Tree
from bot.text import decode

_SPELLINGS = (CONFIG_PATH, CONFIG_PATH.removesuffix(".yml") + ".yaml")


def config_path(paths: Iterable[str]) -> str | None:
    """Pick the config file: `.yml` before `.yaml`, and lower case before any other."""
    found = [path for path in paths if path.lower() in _SPELLINGS]
    return min(
        found, key=lambda path: (_SPELLINGS.index(path.lower()), not path.islower(), path), default=None
    )


def config_in(tree: Tree) -> Config | None:
    path = config_path(tree.entries)
    if path is None:
        return None
    try:
        return replace(parse_config(tree.read(path)), path=path)
    except UnreadableError as error:
        return Config(problems=(f"the file cannot be read: {error}",), path=path)


def with_edit(snapshot: Snapshot) -> Config:
    """Check the file where it is edited: otherwise only later pull requests would hear of a mistake."""
    if config_path(snapshot.changed) is None:
        return snapshot.config
    return replace(snapshot.config, edited=config_in(snapshot.merged) or Config())


def parse_config(data: bytes) -> Config:
    if len(data) > limits.CONFIG_BYTES:
        return Config(problems=(f"the file is larger than the limit of {limits.CONFIG_BYTES // 1024} KiB",))
    # Most repositories have no config, and jsonschema is slow to import.
    from bot.config_file.validate import read_settings

    settings, problems = read_settings(decode(data))
    if problems:
        return Config(problems=problems)
    if "version_file" in settings:
        settings["version_file"] = _from_root(settings["version_file"])
    settings["exclude"] = [_from_root(pattern) for pattern in settings.get("exclude", ())]
    settings["commands"] = CommandSettings(**settings.get("commands", {}))
    settings["ledger"] = LedgerSettings(**_frozen(settings.get("ledger", {})))
    trial = settings.get("trial", {})
    trial["paths"] = [_from_root(pattern) for pattern in trial.get("paths", ())]
    settings["trial"] = TrialSettings(**_frozen(trial))
    return Config(**_frozen(settings))


def _from_root(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./").lstrip("/")


def _frozen(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in settings.items()}
