"""The files as they are with some sites lifted. What is tried is what `--fix` later writes."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from bot.engine.audit import Survey
from bot.engine.edits import EditError, apply_edits
from bot.engine.fixes import FileFix
from bot.engine.rescan import EditedFile
from bot.engine.trial.model import Tried
from bot.errors import UnreadableError
from bot.model import Site
from bot.scan.scanners import checks_nothing, lifting_edit
from bot.snapshot import Tree
from bot.syntax.python import read_python
from bot.table import Table
from bot.text import decode

CHECKS_NOTHING = "nothing is left in the test that could fail"
NO_EDIT = "it takes a person to lift this form"
NO_TESTS = "it covers no test that could be named"


@dataclass
class Lifted:
    files: list[FileFix] = field(default_factory=list)
    refused: dict[Site, str] = field(default_factory=dict)
    """The sites that are left in place, each with why."""

    @property
    def untried(self) -> list[Tried]:
        return [
            Tried(site, "empty" if why == CHECKS_NOTHING else "not-run", why)
            for site, why in self.refused.items()
        ]


def lift(
    tree: Tree, surveyed: Survey, sites: Iterable[Site], read: Callable[[str], bytes] | None = None
) -> Lifted:
    """`read` gives a file's bytes as saved, where the tree may hold git's copy with other line ends."""
    lifted, by_path = Lifted(), defaultdict(list)
    for site in sites:
        if site.is_placeholder or not site.tests:
            lifted.refused[site] = CHECKS_NOTHING if site.is_placeholder else NO_TESTS
        else:
            by_path[site.path].append(site)
    for path, own in by_path.items():
        try:
            before = (read or tree.read)(path)
            if decode(before) != decode(tree.read(path)):
                raise UnreadableError("the file on disk is not the one that was read")
            lifter = _Lifter(EditedFile(tree, path, surveyed.config.full_vocabulary), before, lifted.refused)
            after = lifter.lift(sorted(own, key=lambda site: -site.line))
        except UnreadableError as error:
            lifted.refused |= dict.fromkeys(own, str(error))
        else:
            lifted.files += [FileFix(path, before, after)] * (after != before)
    return lifted


class _Lifter:
    def __init__(self, file: EditedFile, before: bytes, refused: dict[Site, str]) -> None:
        self._file, self._before, self._refused = file, before, refused
        self._was: Table | None = None

    def lift(self, sites: Sequence[Site]) -> bytes:
        """The sites come from the last line up, so that an edit moves none that is still to come."""
        after = self._edited(sites)
        try:
            self._check(self._kept(sites), after)
        except EditError:
            after = self._edited(self._kept(sites), checks_each=True)
        if empty := [site for site in self._kept(sites) if self._leaves_nothing(site, after)]:
            self._refused |= dict.fromkeys(empty, CHECKS_NOTHING)
            return self.lift(self._kept(sites))
        return self._file.tidied(self._before, after)

    def _kept(self, sites: Sequence[Site]) -> list[Site]:
        return [site for site in sites if site not in self._refused]

    def _edited(self, sites: Sequence[Site], *, checks_each: bool = False) -> bytes:
        data, file, edited_from = self._before, self._file, math.inf
        original = self._text(data)
        for count, site in enumerate(sites, 1):
            try:
                # One parse of the file serves all the sites whose edits are apart from each other.
                edit = None if checks_each else lifting_edit(site, original, file.tree, file.vocabulary)
                if edit is None or edit.end_line + 1 >= edited_from:
                    edit = lifting_edit(site, self._text(data), file.tree, file.vocabulary)
                # An edit that the scan made knows nothing of those below it.
                if edit is None or (edit is site.removal and edit.end_line >= edited_from):
                    raise EditError(NO_EDIT)
                after = apply_edits(data, [edit])
                if checks_each:
                    self._check(self._kept(sites[:count]), after)
                data, edited_from = after, edit.start_line
            except EditError as error:
                self._refused[site] = str(error)
        return data

    def _text(self, data: bytes) -> str:
        return read_python(data).decode() if self._file.path.endswith(".py") else decode(data)

    def _check(self, sites: Sequence[Site], after: bytes) -> None:
        if not sites:
            return
        was = self._was = self._was or self._file.scan(self._before)
        now = self._file.checked(self._before, after, was)
        # The uses of a helper stop being sites when it stops skipping.
        expected = _counted(was.sites) - _counted(sites)
        gone, new = expected - _counted(now.sites), _counted(now.sites) - expected
        if any(effect == "silent" for _, _, effect in new) and not any(s.effect == "silent" for s in sites):
            raise EditError(CHECKS_NOTHING)
        if new or gone - _counted(site for site in was.sites if site.is_indirect):
            raise EditError(NO_EDIT)

    def _leaves_nothing(self, site: Site, after: bytes) -> bool:
        file, own = self._file, self._text(after)
        texts = ((test, own if test.path == file.path else file.tree.text(test.path)) for test in site.tests)
        return all(text and checks_nothing(test, text, file.tree, file.vocabulary) for test, text in texts)


def _counted(sites: Iterable[Site]) -> Counter[tuple[str, str, str]]:
    return Counter((site.kind, site.scope, site.effect) for site in sites)
