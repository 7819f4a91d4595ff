"""Which files of a tree are lit tests, and which configuration files govern each."""

import posixpath
import re
from collections.abc import Iterator

from bot.errors import UnreadableError
from bot.scan.lit.config import EXCLUDES, Gate, LitConfig, read_config
from bot.scan.lit.expression import Features
from bot.scan.lit.features import possible_features
from bot.scan.lit.roots import suite_roots
from bot.scan.lit.script import LitScript
from bot.snapshot import Tree
from bot.text import decode
from bot.vocabulary import Vocabulary

_ROOT_NAMES = ("lit.cfg.py", "lit.cfg")
_SITE_NAMES = ("lit.site.cfg.py.in", "lit.site.cfg.in", "lit.site.cfg.py", "lit.site.cfg")
_LOCAL_NAMES = ("lit.local.cfg.py", "lit.local.cfg")
# What we do not read where a suite's own suffixes are unknown.
_NO_TEST = re.compile(
    r"(\.(md|rst|in|cmake|png|jpe?g|gif|pdf|a|o|obj|so|dll|exe|bc|bin|gz|xz|zip|npy|onnx)|CMakeLists\.txt)$"
)


class Suites:
    def __init__(self, tree: Tree, vocabulary: Vocabulary) -> None:
        self.tree = tree
        self._roots = suite_roots(tree)
        self._ignored = frozenset(vocabulary.lit_ignored_folders)
        self._features = Features(
            vocabulary, frozenset(name.lower() for name in vocabulary.lit_unset_features)
        )
        self._given = vocabulary.lit_given_features
        self._possible: dict[tuple[str, ...], frozenset[str] | None] = {}
        self._chains: dict[str, list[str] | None] = {}
        self._configs: dict[str, LitConfig | UnreadableError] = {}

    def chain(self, path: str) -> list[str] | None:
        """Return the configuration files over a path, outermost first; None outside any suite."""
        folder = posixpath.dirname(path)
        if folder not in self._chains:
            self._chains[folder] = self._find_chain(folder)
        return self._chains[folder]

    def _find_chain(self, folder: str) -> list[str] | None:
        parts = folder.split("/") if folder else []
        if self._ignored.intersection(parts):
            return None
        chain: list[str] | None = None
        for depth in range(len(parts) + 1):
            here = "/".join(parts[:depth])
            if here in self._roots:
                chain = self._first(here, _ROOT_NAMES)
            if chain is not None:
                chain += self._first(here, _LOCAL_NAMES)
        return chain

    def _first(self, folder: str, names: tuple[str, ...]) -> list[str]:
        return [path for name in names if (path := posixpath.join(folder, name)) in self.tree][:1]

    def is_config(self, path: str) -> bool:
        return path.endswith((".cfg", ".cfg.py")) and self.chain(path) is not None

    def config(self, path: str) -> LitConfig | UnreadableError:
        if path not in self._configs:
            try:
                data = self.tree.read(path)
                # Other tools keep `.cfg` files here too.
                is_ours = path in (self.chain(path) or ()) or "config." in decode(data)
                self._configs[path] = read_config(path, data, self._features) if is_ours else LitConfig()
            except UnreadableError as error:
                self._configs[path] = error
        return self._configs[path]

    def gates(self, path: str) -> list[Gate]:
        config = self.config(path) if path in self.tree and self.is_config(path) else None
        return config.gates if isinstance(config, LitConfig) else []

    def may_be_test(self, path: str) -> bool:
        chain = self.chain(path)
        if chain is None or self.is_config(path) or posixpath.basename(path).startswith("."):
            return False
        suffixes: set[str] | None = None
        for config in map(self.config, chain):
            if not isinstance(config, LitConfig) or config.suffixes is None:
                suffixes = None
            elif "config.suffixes" in config.resets:
                suffixes = config.suffixes
            elif suffixes is not None:
                suffixes = suffixes | config.suffixes
        return not _NO_TEST.search(path) if suffixes is None else path.endswith(tuple(suffixes))

    def script(self, path: str) -> LitScript | None:
        """Return None for a file with no command, which lit cannot run."""
        text = decode(self.tree.read(path))
        script = LitScript(text) if "RUN:" in text else None
        return script if script and script.with_keyword("RUN") else None

    def features(self, path: str) -> Features:
        configs = (
            config for config in map(self.config, self.chain(path) or ()) if isinstance(config, LitConfig)
        )
        unset = self._features.unset
        return self._features._replace(unset=unset.difference(*(config.features for config in configs)))

    def never_defines(self, path: str, feature: str) -> bool:
        """Tell whether it is certain that no configuration over a test sets a feature."""
        chain = tuple(self.chain(path) or ())
        if not chain or posixpath.basename(chain[0]) not in _ROOT_NAMES:
            return False
        configs = (config for config in map(self.config, chain) if isinstance(config, LitConfig))
        listed = {name for config in configs for name in config.features}
        # A suite that lists no feature at all likely gets them from a file that the build writes.
        if not listed or feature in listed or feature in self._features.vocabulary.lit_features:
            return False
        if any(re.fullmatch(pattern, feature) for pattern in self._given):
            return False
        if chain not in self._possible:
            files = (*chain, *self._first(posixpath.dirname(chain[0]), _SITE_NAMES))
            self._possible[chain] = possible_features([self.tree.text(file) for file in files])
        possible = self._possible[chain]
        return possible is not None and feature not in possible

    def reaches(self, gate: Gate, path: str) -> bool:
        chain = self.chain(path) or []
        if gate.site.path not in chain:
            return False
        for config in map(self.config, chain[chain.index(gate.site.path) + 1 :]):
            if isinstance(config, LitConfig) and gate.site.kind in config.resets:
                # An excluded folder is never entered, so nothing in it can take that back.
                return gate.site.kind == EXCLUDES and gate.name in posixpath.dirname(path).split("/")
        below = path[len(posixpath.dirname(gate.site.path)) :]
        return gate.name is None or gate.name in below.split("/")

    def reached_by(self, gate: Gate) -> Iterator[str]:
        folder = posixpath.dirname(gate.site.path)
        for path in self.tree.entries:
            is_near = path.startswith(folder) and (gate.name or "") in path
            if is_near and self.reaches(gate, path) and self.may_be_test(path):
                yield path
