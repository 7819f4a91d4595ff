"""What was passed over before any scanner could look: folders, manifests, and other languages."""

import re
from collections.abc import Iterable
from posixpath import basename, splitext

from bot.config.model import Config
from bot.model import NotAnalysed, Test
from bot.snapshot import Tree
from bot.versions.model import Versions

_TEST_NAME = re.compile(r"^test_|[._-](?:test|spec|SUITE)s?\.|[a-z0-9](?:Tests?|Spec|Suite|IT)\.|\.bats$")
_TEST_DATA = re.compile(r"(?:^|/)(?:vendor|third_party|node_modules|fixtures?|resources|testdata)/")


def passed_over(tree: Tree, versions: Versions, config: Config, prefix: str = "") -> list[NotAnalysed]:
    """Versions count for the whole tree, so only the folders must be under `prefix`."""
    folders = [
        NotAnalysed(path, f"the folder cannot be listed: {why}")
        for path, why in tree.unlisted.items()
        if path.startswith(prefix) and not config.excludes(path)
    ]
    return [*folders, *versions.unread]


def in_other_languages(paths: Iterable[str], tests: Iterable[Test], config: Config) -> dict[str, str]:
    """Name the language of each test file that no scanner reads. A lit test may be written in any."""
    languages = config.full_vocabulary.other_languages
    named = {path: language for path in paths if (language := languages.get(splitext(path)[1]))}
    read = {test.id.path for test in tests} if named else ()
    return {
        path: language
        for path, language in named.items()
        if _TEST_NAME.search(basename(path)) and not _TEST_DATA.search(path) and path not in read
    }
