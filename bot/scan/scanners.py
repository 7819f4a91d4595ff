"""The list of scanners. Loading one costs more than a small review, so it waits for a sign of its files."""

import re
from collections.abc import Iterable, Iterator, Sequence

from bot.model import Scan
from bot.scan.base import Scanner, ScanRequest
from bot.scan.python.scanner import SCANNER as PYTHON
from bot.snapshot import Snapshot, Tree
from bot.vocabulary import Vocabulary

# Each sign may be given too freely, never too sparingly: the scanner itself decides.
_REGISTRATION_CALL = re.compile(r"register_\w+_ci")
_LIT_CONFIG = re.compile(r"(?:^|/)lit\.[^/]*cfg")
_C_FAMILY = re.compile(r"\.(?:[ch][^./]*|mm)$", re.IGNORECASE)


def scan(tree: Tree, paths: Iterable[str], vocabulary: Vocabulary, reference: Tree | None = None) -> Scan:
    request = ScanRequest(tree, sorted(path for path in paths if path in tree), vocabulary, reference or tree)
    scanners = _scanners((tree, request.reference), request.paths, vocabulary)
    return Scan.join(scanner.scan(request) for scanner in scanners)


def also_affected(snapshot: Snapshot, vocabulary: Vocabulary) -> set[str]:
    scanners = _scanners((snapshot.head, snapshot.base, snapshot.tip), (), vocabulary)
    return {path for scanner in scanners for path in scanner.also_affected(snapshot, vocabulary)}


def _scanners(trees: Sequence[Tree], paths: Sequence[str], vocabulary: Vocabulary) -> Iterator[Scanner]:
    """Yield those that the trees are set up for, or that `paths`, in the first tree, call for."""
    yield PYTHON

    files = set().union(*(tree.entries for tree in trees))
    texts = (trees[0].text(path) or "" for path in paths if path.endswith(".py"))
    if _has_a_collector(files, vocabulary) or any(map(_REGISTRATION_CALL.search, texts)):
        from bot.scan.registration.scanner import SCANNER as REGISTRATION

        yield REGISTRATION

    if any("lit." in path and _LIT_CONFIG.search(path) for path in files):
        from bot.scan.lit.scanner import SCANNER as LIT

        yield LIT

    if any(map(_C_FAMILY.search, paths)):
        from bot.scan.gtest.scanner import SCANNER as GTEST

        yield GTEST


def _has_a_collector(files: Iterable[str], vocabulary: Vocabulary) -> bool:
    layouts = vocabulary["registration_layouts"].values()
    patterns = (layout[role] for layout in layouts for role in ("collector", "runner"))
    endings = tuple(pattern.rpartition("*")[2].lstrip("/") for pattern in patterns)
    return any(path.endswith(endings) for path in files)
