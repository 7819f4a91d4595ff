"""What projects' helpers mean, as YAML that a repository can extend.

Each file here holds some sections; `schema/SECTION.yml` is the JSON Schema of each.
"""

import json
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, reduce
from pathlib import Path
from typing import Any

import yaml

from bot.vocabulary import sections
from bot.vocabulary.sections import Vocabulary as Vocabulary

_FOLDER = Path(__file__).parent
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def _quantity(follows: Mapping[str, Any] | None = None, **fields: Any) -> sections.Quantity:
    return sections.Quantity(**fields, follows=sections.Follows(**follows) if follows else None)


_ENTRIES: dict[str, Callable[..., object]] = {
    "platforms": sections.Platform,
    "quantities": _quantity,
    "registration_layouts": sections.Layout,
    "skips": sections.SkipForm,
    "version_checks": sections.VersionHelper,
}
_RECORDS = {"estimate_words": sections.EstimateWords, "registration_signs": sections.Signs}


def load_vocabulary(extension: Mapping[str, Any] | None = None) -> Vocabulary:
    """Return the built-in sections with a repository's own merged in."""
    return _build(json.dumps(extension or {}))


def section_schemas() -> dict[str, Any]:
    return {file.stem: _read(file) for file in sorted((_FOLDER / "schema").glob("*.yml"))}


@cache
def built_in_sections() -> dict[str, Any]:
    return reduce(_merge, map(_read, sorted(_FOLDER.glob("*.yml"))), {})


@lru_cache(maxsize=64)
def _build(extension: str) -> Vocabulary:
    merged = _merge(built_in_sections(), json.loads(extension))
    for section, entry in _ENTRIES.items():
        merged[section] = {name: entry(**fields) for name, fields in merged[section].items()}
    for section, record in _RECORDS.items():
        merged[section] = record(**merged[section])
    return Vocabulary(**merged)


def _read(file: Path) -> Any:
    return yaml.load(file.read_bytes(), _Loader)


def _merge(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """A section that is a list grows; in one that is a mapping, an entry replaces its namesake."""
    merged = dict(old)
    for section, entries in new.items():
        if isinstance(entries, Mapping):
            merged[section] = {**old.get(section, {}), **entries}
        else:
            merged[section] = [*old.get(section, []), *entries]
    return merged
