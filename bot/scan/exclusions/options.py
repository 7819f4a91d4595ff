"""The options by which pytest leaves tests out, read as pytest reads them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from posixpath import commonpath, dirname
from typing import Literal

from bot.conditions import ALWAYS, Condition, Unknown, all_of
from bot.model import Form, Selector
from bot.scan.exclusions.keywords import KeywordTerm, terms_left_out
from bot.scan.exclusions.places import NAMES_TESTS, selector_of
from bot.scan.exclusions.sheet import BY_DESIGN, EXCLUSION, Sheet
from bot.scan.pytest_settings import settings_for
from bot.syntax.shell import COMPUTED, Word
from bot.text import quote

MARK = "pytest.-m"

_OURS = ("--ignore", "--ignore-glob", "--deselect", "-k", "-m")
# Their values may be paths of the tree, and are no tests to run.
_TAKE_A_VALUE = re.compile(
    r"-[cnoprW]|--(?:cov.*|rootdir|confcutdir|basetemp|junit-?xml|html|log-file|config-file|.*(?:file|dir|path))"
)
_SHORT = re.compile(r"-[qsvxl]*([km])=?(.*)", re.DOTALL)
_GLOB = re.compile(r"[*?]")
_MAX_PICKS = 200


@dataclass(frozen=True)
class PytestCall:
    """The arguments of one run of pytest."""

    sheet: Sheet
    words: Sequence[Word]
    folder: str
    via: Literal["pytest", "addopts", "wrapper", "unknown"]
    """A wrapper may rewrite its arguments, and an unknown program may have an `--ignore` of its own."""
    conditions: tuple[str, ...] = ()
    headings: tuple[int, ...] = ()

    @cached_property
    def _arguments(self) -> list[tuple[str, Word]]:
        return list(_paired(self.words))

    @cached_property
    def named(self) -> list[Selector]:
        """The files, folders and tests of this tree that it is given."""
        found: list[Selector] = []
        for word in (word for option, word in self._arguments if not option):
            path, _, rest = word.text.partition("::")
            if _GLOB.search(path):
                found += map(selector_of, self.sheet.places.matching(path, self.folder))
            elif (place := self.sheet.places.find(path, self.folder)) is not None:
                found += [selector_of(place, rest)] * (place[-1:] in ("", "/") or place.endswith(".py"))
        return found

    @cached_property
    def targets(self) -> list[Selector]:
        """What it would run, before any exclusion."""
        plain = (word.text for option, word in self._arguments if not option and COMPUTED not in word.text)
        is_foreign = any(re.search(r"/|\.py\b", text) for text in plain)
        start = self.sheet.places.folder(self.folder)
        return self.named or ([] if is_foreign or start is None else [selector_of(start)])

    @cached_property
    def _choices(self) -> list[KeywordTerm]:
        """The terms by which `-k` picks tests. A test needs one word of each."""
        given = dict(self._arguments).get("-k")
        return [term for term in terms_left_out(given.text) if not term.words] if given else []

    @property
    def chosen(self) -> list[Selector]:
        """Its targets, less what `-k` does not pick."""
        picks = list(islice(product(*(term.unless for term in self._choices)), _MAX_PICKS))
        return [each._replace(words=words) for each in self.targets for words in picks]

    @property
    def is_plain(self) -> bool:
        """Whether it always runs, and its words tell all of what it runs."""
        is_open = any(option == "-m" or COMPUTED in word.text for option, word in self._arguments)
        is_dry = any(word.text in ("--co", "--collect-only", "--version", "--help") for word in self.words)
        return bool(self.targets) and not (self.conditions or is_open or is_dry)

    def read(self) -> None:
        last = dict(self._arguments)
        for option, word in self._arguments:
            if option in ("-k", "-m") and word is not last[option] and self._is_exact:
                self._overridden(option, word)
            elif option == "-k":
                for term in terms_left_out(word.text):
                    self._keyword(term, word)
            elif option == "-m" and self.via == "addopts":
                self._marks(word)
            elif option.startswith("--") and word.text and not _is_computed(word.text):
                self._path(option, word)
        if self.via in ("pytest", "wrapper"):
            chosen = tuple(name for term in self._choices for name in term.unless)
            self.sheet.runs += (
                each._replace(words=chosen) for each in (self.targets if chosen else self.named)
            )

    @property
    def _is_exact(self) -> bool:
        return self.via in ("pytest", "addopts")

    def _add(self, kind: str, entry: str, line: int, selectors: list[Selector], form: Form) -> None:
        self.sheet.add(
            kind, entry, line, selectors, form=form, conditions=self.conditions, headings=self.headings
        )

    def _overridden(self, option: str, word: Word) -> None:
        later = [each.text for name, each in self._arguments if name == option][-1]
        lost = [
            term for term in terms_left_out(word.text) if term.words and term not in terms_left_out(later)
        ]
        if lost and (option == "-k" or self.via == "addopts"):
            self.sheet.add_useless(
                word.text,
                self.sheet.locate(lost[0].words[0], word.line),
                f"{quote(f'{option} {word.text}')} does nothing: pytest keeps only the last {quote(option)}.",
                "Join the expressions with `and`.",
            )

    def _keyword(self, term: KeywordTerm, word: Word) -> None:
        entry = " and ".join(term.words)
        if not term.words or COMPUTED in entry:
            return
        line = self.sheet.locate(term.words[0], word.line)
        names = tuple(name.partition("[")[0] for name in term.words)
        if self._is_exact and any("::" in name for name in names):
            message = f"{quote(entry)} leaves nothing out: `-k` matches single names, and no node ids."
            self.sheet.add_useless(entry, line, message, "Use `--deselect` for a node id.")
            return
        is_partial = term.unless or names != term.words
        when: Condition = Unknown(" and not ".join((entry, *term.unless))) if is_partial else ALWAYS
        if not self._is_exact and not self.named:
            when = all_of([when, Unknown("the wrapper runs it")])
        selectors = [each._replace(words=names, when=when) for each in self.targets if all(names)]
        self._add("pytest.-k", entry, line, selectors, EXCLUSION)

    def _marks(self, word: Word) -> None:
        for term in terms_left_out(word.text):
            if term.words:
                when = Unknown(f"not {' or '.join(term.unless)}") if term.unless else ALWAYS
                selectors = [each._replace(when=when) for each in self.targets]
                line = self.sheet.locate(term.words[0], word.line)
                self._add(MARK, " and ".join(term.words), line, selectors, BY_DESIGN)

    def _path(self, option: str, word: Word) -> None:
        entry = word.text
        if self.via == "unknown" and option == "--ignore" and not NAMES_TESTS.search(entry):
            return
        line = self.sheet.locate(entry, word.line)
        selectors = self._selected(option, entry)
        if self._is_exact and (problem := self._problem(option, word, selectors)):
            why, advice = problem
            self.sheet.add_useless(entry, line, f"{quote(f'{option} {entry}')} does nothing: {why}.", advice)
            return
        if not selectors and self._is_exact and self.targets and COMPUTED not in entry:
            folder = dirname(entry.partition("::")[0].rstrip("/"))
            if folder and self.sheet.places.find(folder, self.folder):
                self.sheet.missing.add(entry)
        paths = [entry, *(each.place.path for each in selectors)]
        # A folder that the configuration keeps away is an optional part, or holds no tests.
        is_part = self.via == "addopts" and option != "--deselect" and not entry.endswith(".py")
        # A run of doctests leaves out the other tests, and modules that cannot be imported.
        is_part |= self.via != "addopts" and any(each.text == "--doctest-modules" for each in self.words)
        is_of_tests = option == "--deselect" or any(map(NAMES_TESTS.search, paths))
        self._add(
            f"pytest.{option}",
            entry,
            line,
            selectors,
            EXCLUSION if is_of_tests and not is_part else BY_DESIGN,
        )

    def _selected(self, option: str, entry: str) -> list[Selector]:
        places = self.sheet.places
        path, _, rest = entry.partition("::")
        if option == "--ignore-glob" or _GLOB.search(path):
            return [selector_of(place) for place in places.matching(path, self.folder)]
        if option == "--ignore":
            place = places.find(path, self.folder)
            return [] if place is None else [selector_of(place)]
        root = self._rootdir()
        if root is None:
            place = places.find_from_root(path, self.folder, (each.place.path for each in self.named))
        else:
            place = places.exact(f"{root}{path}")
        if place and not path.endswith("/"):
            return [selector_of(place.removesuffix("/"), rest, is_prefix=True)]
        if place:
            return [selector_of(place)]
        # The start of a file's name is a prefix like any other.
        folder = self.folder if root is None else root or "."
        starts = [] if rest or path.endswith(".py") else places.matching(f"{path}*", folder)
        return [selector_of(each) for each in starts]

    def _rootdir(self) -> str | None:
        """Return the folder where node ids start, if the command and a configuration settle that."""
        is_moved = any(re.match(r"-c|--rootdir|--config-file", word.text) for word in self.words)
        if not self._is_exact or is_moved or COMPUTED in self.folder or not self.targets:
            return None
        shared = commonpath([each.place.path.rpartition("/")[0] for each in self.targets])
        settings = settings_for(self.sheet.places.tree, shared and f"{shared}/")
        return settings.folder if settings.path and not settings.unread else None

    def _problem(self, option: str, word: Word, selectors: list[Selector]) -> tuple[str, str] | None:
        """Say why pytest's own rules make an entry useless, and what to write instead."""
        path = word.text.partition("::")[0]
        if option == "--ignore-glob" or COMPUTED in word.text:
            return None
        if _GLOB.search(path) and (word.is_quoted or self.via == "addopts"):
            return "that option takes no pattern", "Use `--ignore-glob`."
        if re.search(r"\.py,.*\.py", word.text.partition("[")[0]):
            return "that option takes no list", "Repeat the option for each entry."
        if option == "--deselect":
            is_dotted = path.startswith("./")
            return (
                ("no node id starts with `./`", "Start the path at pytest's rootdir.") if is_dotted else None
            )
        if "::" in word.text:
            return "that option takes a file or a folder", "Use `--deselect` for a node id."
        if len(selectors) == 1 and selectors[0] in self.named and not _GLOB.search(path):
            return "the same path is given as an argument, which wins", "Take it out of the arguments."
        return None


def _paired(words: Sequence[Word]) -> Iterator[tuple[str, Word]]:
    """Yield our options with their values, and what may be a path to run with the empty option."""
    waiting = iter(words)
    for word in waiting:
        name, equals, value = word.text.partition("=")
        if short := _SHORT.fullmatch(word.text):
            name, equals, value = f"-{short[1]}", short[2], short[2]
        if name in _OURS and equals:
            # With the option in front, a pattern matches no file, so the shell hands it on as it is.
            yield name, Word(value, word.line, is_quoted=True)
        elif name in _OURS or _TAKE_A_VALUE.fullmatch(word.text):
            if (given := next(waiting, None)) and name in _OURS:
                yield name, given
        elif word.text and not word.text.startswith("-"):
            yield "", word


def _is_computed(path: str) -> bool:
    """`$ROOT/tests/test_io.py` still names something, and `$file` or `tests/$name` does not."""
    return COMPUTED in path.partition("[")[0] and not re.search(r"/[^$/{}()]+/?$", path)
