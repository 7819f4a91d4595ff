"""The release that a branch or a tag is named after."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from bot.versions.model import Declared
from bot.versions.order import parse_release
from bot.versions.quantities import normalise

_REF = re.compile(r"(?:(.*?)[-_/@])??[vVr]?(\d+\.\d[\w.+-]*)")
_RELEASE_WORDS = {
    "release",
    "releases",
    "rel",
    "stable",
    "maint",
    "maintenance",
    "branch",
    "version",
    "hotfix",
}
# A project that tags its releases has one among its newest tags, and each page of tags is a request.
_MAX_TAGS = 100


def version_of_refs(names: Sequence[str], branch: str | None, tags: Iterable[str]) -> Declared | None:
    if branch and (version := _release_in(branch, names)):
        return Declared(version, "branch", branch)
    for tag in islice(tags, _MAX_TAGS):
        if version := _release_in(tag, names):
            return Declared(version, "tag", tag)
    return None


def _release_in(ref: str, names: Sequence[str]) -> str | None:
    """Read `release/1.2` or `vendor-NAME-v1.2.0`, but not `python-3.12` or `plugin-v0.3`."""
    match = _REF.fullmatch(re.sub(r"^(?:refs/(?:heads|tags|remotes)/)?(?:origin/|upstream/)?", "", ref))
    if not match:
        return None
    words = [word for word in re.split(r"[-/]", normalise(match[1] or "")) if word]
    label = "-".join(word for word in words if word not in _RELEASE_WORDS)
    is_ours = not label or any(re.search(rf"(?:^|-){re.escape(name)}(?:lib)?$", label) for name in names)
    version = re.sub(r"\.[xX]$|[-_](?:release|stable|maintenance|branch|fixes)$", "", match[2])
    return version if is_ours and parse_release(version) else None
