"""What projects' helpers mean, as YAML that a repository can extend. The engine names no project.

Each file here holds some sections; `schema/SECTION.yml` is the JSON Schema of each.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

Vocabulary = Mapping[str, Any]

_FOLDER = Path(__file__).parent
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def load_vocabulary(extension: Vocabulary | None = None) -> Vocabulary:
    """Return the built-in sections with a repository's own merged in."""
    return _merge(_built_in(), extension) if extension else _built_in()


def section_schemas() -> dict[str, Any]:
    return {file.stem: _read(file) for file in sorted((_FOLDER / "schema").glob("*.yml"))}


@cache
def _built_in() -> Vocabulary:
    vocabulary: Vocabulary = {}
    for file in sorted(_FOLDER.glob("*.yml")):
        vocabulary = _merge(vocabulary, _read(file))
    return vocabulary


def _read(file: Path) -> Any:
    return yaml.load(file.read_bytes(), _Loader)


def _merge(old: Vocabulary, new: Vocabulary) -> Vocabulary:
    """A section that is a list grows; in one that is a mapping, an entry replaces its namesake."""
    merged = dict(old)
    for section, entries in new.items():
        if isinstance(entries, Mapping):
            merged[section] = {**old.get(section, {}), **entries}
        else:
            merged[section] = [*old.get(section, []), *entries]
    return merged
