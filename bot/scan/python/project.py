"""The Python files of one tree, and what a name in one of them refers to."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from bot.conditions import When
from bot.errors import UnreadableError
from bot.scan.python.layout import Packages, is_test_code
from bot.scan.python.outline import Assignment, Binding, Class, Function, Import, Module, outline
from bot.snapshot import Tree
from bot.syntax.expressions import dotted
from bot.syntax.python import parse_expression
from bot.vocabulary import Vocabulary

_MAX_HOPS = 8
_DOTTED = re.compile(r"[\w.]+")
_IMPORT_OR_SKIP = re.compile(r"(?:\w+\.)?importorskip\(\s*[\"']([\w.]+)[\"'][^()]*\)")
# Product code is opened only for names like these: opening all that tests import would be slow.
_TELLING_NAME = re.compile(
    r"(?:^|_)(?:is|has|have|can|should|on|in|use|running|supports?|requires?|needs?|only)(?:_|$)"
    r"|skip|xfail|available|version|platform|windows|linux|mac|(?-i:^_?[A-Z][A-Z0-9_]+$)",
    re.IGNORECASE,
)
_HELPER_FILE = re.compile(r"(?:marks|markers|skips?|fixtures|probes)\.py$")


class Target(NamedTuple):
    """Where a name ends up, after re-exports and aliases."""

    name: str
    module: Module | None = None
    bindings: tuple[Binding, ...] = ()

    @property
    def only(self) -> Binding | None:
        return self.bindings[0] if len(self.bindings) == 1 else None


class Project:
    def __init__(self, tree: Tree, vocabulary: Vocabulary) -> None:
        self.tree = tree
        self.vocabulary = vocabulary
        self.packages = Packages(tree)
        self.unreadable: dict[str, str] = {}
        self.guards: dict[tuple[object, ...], When] = {}
        self._known = {
            *vocabulary.skips,
            *vocabulary.implicit_skips,
            *vocabulary.predicates,
            *vocabulary.flags,
            *vocabulary.platform_values,
        }
        self._lineages: dict[Class, list[Class]] = {}
        # Cached for each instance, so that the caches go when the project does.
        self.module = cache(self._module)
        self.name_of = cache(self.packages.name_of)
        self.respell = cache(self._respell)
        self.qualify = cache(self._qualify)
        self.resolve = cache(self._resolve)
        self.test_imports = cache(self._test_imports)

    def _module(self, path: str) -> Module | None:
        try:
            return outline(path, self.tree.read(path))
        except UnreadableError as error:
            self.unreadable[path] = str(error)
            return None

    def imported(self, target: str, module: Module) -> str:
        """Return the qualified name of an import's target."""
        return self.respell(self.packages.absolute(target, module.path))

    def _respell(self, name: str) -> str:
        for old, new in self.vocabulary.aliases.items():
            if name.startswith(old) and name[len(old) : len(old) + 1] in ("", "."):
                return new + name[len(old) :]
        return name

    def _qualify(self, name: str, module: Module) -> str:
        """Spell a dotted name from its package. A name that the module does not bind stays as it is."""
        root, dot, rest = name.partition(".")
        bindings = module.bindings.get(root)
        if not bindings:
            return self._from_star_import(name, module)
        origin = next(filter(None, map(import_target, bindings)), None)
        if origin and (dot or len(bindings) == 1):
            return self.imported(origin + dot + rest, module)
        return self.respell(f"{self.name_of(module.path)}.{name}")

    def _from_star_import(self, name: str, module: Module) -> str:
        for origin in module.star_imports:
            qualified = self.imported(f"{origin.rstrip('.') or origin[:-1]}.{name}", module)
            place = self.packages.split(qualified, module.path)
            other = self.module(place[0]) if place and is_test_code(place[0]) else None
            if qualified in self._known or (other and name.partition(".")[0] in other.bindings):
                return qualified
        return name

    def _resolve(self, name: str, importer: str) -> Target:
        """Follow a qualified name until the vocabulary knows it or a file defines it."""
        for _ in range(_MAX_HOPS):
            place = None if name in self._known or "." not in name else self.packages.split(name, importer)
            if not place or not place[1]:
                break
            path, rest = place
            is_worth_opening = (
                is_test_code(path)
                or _HELPER_FILE.search(path)
                or _TELLING_NAME.search(name.rpartition(".")[2])
            )
            module = self.module(path) if is_worth_opening or path == importer else None
            if module is None:
                break
            alias = self._alias_of(rest, module)
            if alias is None or alias == name:
                return Target(name, module, self._bindings(rest, module))
            name, importer = alias, path
        return Target(name)

    def _alias_of(self, name: str, module: Module) -> str | None:
        """Return the name that this one is merely another name for."""
        root, dot, rest = name.partition(".")
        bindings = module.bindings.get(root, [])
        if not bindings:
            starred = self._from_star_import(name, module)
            return starred if starred != name else None
        if origin := import_target(bindings[0]):
            return self.imported(origin + dot + rest, module) if dot or len(bindings) == 1 else None
        only = bindings[0] if len(bindings) == 1 else None
        if isinstance(only, Assignment) and only.value and only.position is None:
            node = parse_expression(only.value.text) if _DOTTED.fullmatch(only.value.text) else None
            if node and (alias := dotted(node)):
                return self.qualify(alias + dot + rest, module)
        return None

    def _bindings(self, name: str, module: Module) -> tuple[Binding, ...]:
        root, _, rest = name.partition(".")
        bindings = module.bindings.get(root, [])
        for part in filter(None, rest.split(".")):
            owner = bindings[-1] if bindings else None
            bindings = self.member(owner, part) if isinstance(owner, Class) else []
        return tuple(bindings)

    def lookup(self, name: str, module: Module) -> Target:
        """Resolve a name as it is written in a module."""
        return self.resolve(self.qualify(name, module), module.path)

    def lineage(self, cls: Class) -> list[Class]:
        """Return the class and those of its bases that are in the tree, in the order of look-up."""
        if cls not in self._lineages:
            self._lineages[cls] = [cls]  # Ends a cycle.
            inherited = [ancestor for base in self._bases(cls) for ancestor in self.lineage(base)]
            # A shared base comes after all that derive from it.
            last_places = reversed(dict.fromkeys(reversed(inherited)))
            self._lineages[cls] = [cls, *(base for base in last_places if base is not cls)]
        return self._lineages[cls]

    def _bases(self, cls: Class) -> Iterator[Class]:
        for name in cls.bases:
            bindings = self.lookup(name, cls.module).bindings
            for binding in reversed(bindings):
                if isinstance(binding, Import):  # `class Base(Base)`, after importing Base.
                    found = self.resolve(self.imported(binding.target, cls.module), cls.module.path)
                    binding = found.only or binding
                if isinstance(binding, Class) and binding is not cls:
                    yield binding
                    break

    def member(self, cls: Class, name: str, after: Class | None = None) -> list[Binding]:
        """Look an attribute up on a class; with `after`, as `super()` does in that base."""
        lineage = self.lineage(cls)
        start = lineage.index(after) + 1 if after in lineage else 0
        for base in lineage[start:]:
            if name in base.bindings:
                return base.bindings[name]
        return []

    def method(self, cls: Class, name: str, after: Class | None = None) -> Function | None:
        bindings = self.member(cls, name, after)
        return bindings[-1] if bindings and isinstance(bindings[-1], Function) else None

    def _test_imports(self, module: Module) -> list[Module]:
        """Return the test code that a module imports."""
        imports = (binding for bindings in module.bindings.values() for binding in bindings)
        targets = [*module.star_imports, *(b.target for b in imports if isinstance(b, Import))]
        places = (self.packages.split(self.imported(target, module), module.path) for target in targets)
        paths = dict.fromkeys(place[0] for place in places if place and is_test_code(place[0]))
        return [other for path in paths if (other := self.module(path)) and other is not module]


def import_target(binding: Binding) -> str | None:
    """Return what a binding imports; `np = pytest.importorskip("numpy")` is an import too."""
    if isinstance(binding, Import):
        return binding.target
    if isinstance(binding, Assignment) and binding.value and "importorskip" in binding.value.text:
        match = _IMPORT_OR_SKIP.fullmatch(binding.value.text)
        return match[1] if match else None
    return None
