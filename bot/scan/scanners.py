"""The list of scanners. Loading one costs more than a small review, so it waits for a sign of its files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bot.model import Scan
from bot.scan.base import Scanner, ScanRequest
from bot.scan.python.scanner import SCANNER as PYTHON
from bot.snapshot import Blobs, Snapshot, Tree
from bot.vocabulary import Vocabulary

# Each sign may be given too freely, never too sparingly: the scanner itself decides.
_REGISTRATION_CALL = re.compile(rb"register_\w+_ci")
_LIT_CONFIG = re.compile(r"(?:^|/)lit\.[^/]*cfg")
_C_FAMILY = re.compile(r"\.(?:[ch][^./]*|mm)$", re.IGNORECASE)


def scan(tree: Tree, paths: Iterable[str], vocabulary: Vocabulary, reference: Tree | None = None) -> Scan:
    request = ScanRequest(tree, sorted(path for path in paths if path in tree), vocabulary, reference or tree)
    watch = _RegistrationWatch(tree.blobs)
    python = PYTHON.scan(replace(request, tree=Tree(tree.entries, watch)))
    others = _others((tree, request.reference), vocabulary, request.paths, watch.saw_a_call)
    return Scan.join([python, *(scanner.scan(request) for scanner in others)])


def also_affected(snapshot: Snapshot, vocabulary: Vocabulary) -> set[str]:
    scanners = (PYTHON, *_others((snapshot.base, snapshot.head, snapshot.tip), vocabulary))
    return {path for scanner in scanners for path in scanner.also_affected(snapshot, vocabulary)}


class _RegistrationWatch:
    """Looks at the files as the Python scanner reads them, which spares reading them all again."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self.saw_a_call = False

    def read(self, oid: str) -> bytes:
        data = self._blobs.read(oid)
        # Without its zeros, UTF-16 spells the call as ASCII does.
        self.saw_a_call = self.saw_a_call or bool(_REGISTRATION_CALL.search(data.replace(b"\0", b"")))
        return data


def _others(
    trees: Sequence[Tree], vocabulary: Vocabulary, paths: Sequence[str] = (), registers: bool = False
) -> Iterator[Scanner]:
    """Yield the scanners that the trees are set up for, or that the files to be scanned call for."""
    files = set().union(*(tree.entries for tree in trees))
    if registers or _has_a_collector(files, vocabulary):
        from bot.scan.registration.scanner import SCANNER as REGISTRATION

        yield REGISTRATION

    if any("lit." in path and _LIT_CONFIG.search(path) for path in files):
        from bot.scan.lit.scanner import SCANNER as LIT

        yield LIT

    if any(map(_C_FAMILY.search, paths)):
        from bot.scan.gtest.scanner import SCANNER as GTEST

        yield GTEST


def _has_a_collector(files: Iterable[str], vocabulary: Vocabulary) -> bool:
    layouts = vocabulary.registration_layouts.values()
    patterns = (path for layout in layouts for path in (layout.collector, layout.runner))
    endings = tuple(pattern.rpartition("*")[2].lstrip("/") for pattern in patterns)
    return any(path.endswith(endings) for path in files)
