"""The two sides of a version comparison: the version that is tested, and the bound."""

import ast
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from bot.syntax.expressions import last_part
from bot.versions.order import Release, parse_release
from bot.versions.quantities import normalise, quantity_of_module
from bot.vocabulary import Vocabulary

_Entry = TypeVar("_Entry")

# Looking up a definition may fetch a file, so only names that could hold a version are followed.
_PROMISING = re.compile(r"vers|_ver$|^_?py|_v$|major|minor|capab", re.IGNORECASE)
_MODULE_VERSION = re.compile(
    r"(\w+)\.(?:(?:_?version\.)?__version(?:_info|_tuple)?__|_?version\.(?:_|full_|short_)?version)"
)
_NAMED_VERSION = re.compile(r"_*(?:get_)?(\w+_version)", re.IGNORECASE)
_METADATA = ("importlib.metadata.version", "importlib_metadata.version")
_BY_DISTRIBUTION = ("get_distribution", "distribution")
_BY_MODULE = ("importorskip", "import_module", "__import__")
_SAME_VERSION = ("release", "base_version", "public", "version", "parsed_version")
_MAX_DEPTH = 24
_MAX_NUMBER = 10**9


class Tested(NamedTuple):
    quantity: str
    digits: int | None = None
    """How many leading parts are kept."""
    prefix: tuple[int, ...] = ()
    """The parts before those that are compared: (3,) for `sys.version_info.minor`."""
    is_guess: bool = False
    """Only its name says that it is a version, so its scale is that of the bound."""


class Bound(NamedTuple):
    release: Release
    is_tuple: bool = False
    is_integer: bool = False


def look_up(name: str, table: Mapping[str, _Entry]) -> _Entry | None:
    """Return the entry for a qualified name, or for its longest dotted ending that has one."""
    while name and name not in table:
        name = name.partition(".")[2]
    return table.get(name)


def literal(node: ast.expr | None) -> object:
    return node.value if isinstance(node, ast.Constant) else None


def _called(node: ast.expr) -> str:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


class Operands(NamedTuple):
    definition: Callable[[str], ast.expr | None]
    vocabulary: Vocabulary
    follows_any_name: bool = False

    def facing(self, limit: ast.expr) -> "Operands":
        """Whatever is compared with `Version("2.1")` is worth looking up, however it is named."""
        return self._replace(follows_any_name=True) if self._is_parser(_called(limit)) else self

    def tested(self, node: ast.expr, depth: int = 0) -> Tested | None:
        if depth > _MAX_DEPTH:
            return None
        if isinstance(node, ast.Name):
            return self._name(node.id, depth + 1)
        if isinstance(node, ast.Call):
            return self._call(node, depth + 1)
        if isinstance(node, ast.Attribute):
            return self._attribute(node, depth + 1)
        if isinstance(node, ast.Subscript):
            return self._subscript(node, depth + 1)
        if isinstance(node, ast.GeneratorExp | ast.ListComp) and _called(node.elt) == "int":
            return self.tested(node.generators[0].iter, depth + 1)
        if isinstance(node, ast.Tuple) and len(node.elts) == 2:
            major, minor = (self.tested(part, depth + 1) for part in node.elts)
            if major and minor and major.digits == 1 and minor.prefix and major.quantity == minor.quantity:
                return major._replace(digits=2)
        return None

    def bound(self, node: ast.expr, depth: int = 0) -> Bound | None:
        value = literal(node)
        if type(value) is int and value < _MAX_NUMBER:
            return Bound(Release((value,)), is_integer=True)
        if isinstance(value, str):
            release = parse_release(value)
            return Bound(release) if release else None
        if depth > _MAX_DEPTH:
            return None
        if isinstance(node, ast.Tuple | ast.List):
            return _tuple_bound([literal(part) for part in node.elts])
        if isinstance(node, ast.Call) and node.args and self._is_parser(_called(node)):
            return self.bound(node.args[0], depth + 1)
        if isinstance(node, ast.Name) and (assigned := self.definition(node.id)):
            return self.bound(assigned, depth + 1)
        return None

    def package(self, node: ast.expr) -> str | None:
        """Return the quantity of a module, given as itself or by its name."""
        name = node.id if isinstance(node, ast.Name) else literal(node)
        if isinstance(name, str) and name.isidentifier():
            return quantity_of_module(name, self.vocabulary)
        return None

    def is_plain_text(self, node: ast.expr) -> bool:
        """Tell whether a version is an ordinary string. PyTorch's compares itself as a version."""
        if isinstance(node, ast.Name):
            is_text = node.id.endswith(".__version__") or node.id == "sys.version"
            return is_text and node.id not in self.vocabulary.version_objects
        return _called(node) in (*_METADATA, "platform.python_version")

    def _is_parser(self, name: str) -> bool:
        return last_part(name) in self.vocabulary.version_parsers

    def _name(self, name: str, depth: int) -> Tested | None:
        if quantity := look_up(name, self.vocabulary.version_values):
            return Tested(normalise(quantity))
        if match := _MODULE_VERSION.fullmatch(name):
            return Tested(quantity_of_module(match[1], self.vocabulary))
        owner, _, last = name.rpartition(".")
        if owner and last in ("major", "minor", *_SAME_VERSION) and (whole := self._name(owner, depth)):
            return _part(whole, last)
        if not self.follows_any_name and not _PROMISING.search(last):
            return None
        assigned = self.definition(name)
        return (self.tested(assigned, depth) if assigned else None) or _guess(last)

    def _call(self, node: ast.Call, depth: int) -> Tested | None:
        name = _called(node)
        if isinstance(node.func, ast.Attribute):
            return self.tested(node.func.value, depth) if _splits_parts(node, node.func.attr) else None
        if _splits_parts(node, last_part(name)):
            return self._name(name.rpartition(".")[0], depth)
        if quantity := look_up(name, self.vocabulary.version_values):
            return Tested(normalise(quantity))
        if not node.args:
            return None if node.keywords else _guess(last_part(name))
        if name in _METADATA and isinstance(distribution := literal(node.args[0]), str):
            return Tested(normalise(distribution))
        if name in ("tuple", "list", "int", "str") or self._is_parser(name):
            return self.tested(node.args[0], depth)
        if name == "map" and isinstance(node.args[0], ast.Name) and node.args[0].id == "int":
            return self.tested(node.args[-1], depth)
        return None

    def _attribute(self, node: ast.Attribute, depth: int) -> Tested | None:
        owner = node.value
        if isinstance(owner, ast.Call) and owner.args and isinstance(name := literal(owner.args[0]), str):
            if node.attr == "__version__" and last_part(_called(owner)) in _BY_MODULE:
                quantity = self.package(owner.args[0])
                return Tested(quantity) if quantity else None
            if node.attr in _SAME_VERSION and last_part(_called(owner)) in _BY_DISTRIBUTION:
                return Tested(normalise(name))
        if node.attr in ("major", "minor", *_SAME_VERSION) and (whole := self.tested(owner, depth)):
            return _part(whole, node.attr)
        return None

    def _subscript(self, node: ast.Subscript, depth: int) -> Tested | None:
        index, owner = node.slice, node.value
        if literal(index) == 0 and (text := _without_suffix(owner)):
            return self.tested(text, depth)
        whole = self.tested(owner, depth)
        # An index into `__version__` itself counts characters, not parts.
        if not whole or (isinstance(owner, ast.Name) and owner.id.endswith(("__version__", "sys.version"))):
            return None
        if isinstance(index, ast.Slice):
            size = literal(index.upper)
            from_start = index.step is None and (index.lower is None or literal(index.lower) == 0)
            if from_start and type(size) is int and size > 0:
                return whole._replace(digits=min(size, whole.digits or size))
        elif literal(index) in (0, 1):
            return _part(whole, "minor" if literal(index) else "major")
        return None


def _guess(name: str) -> Tested | None:
    match = _NAMED_VERSION.fullmatch(name)
    return Tested(normalise(match[1]), is_guess=True) if match else None


def _part(whole: Tested, attribute: str) -> Tested | None:
    if attribute == "major":
        return whole._replace(digits=1)
    if attribute == "minor":
        # A minor number means nothing without its major one, which we know only for Python.
        return whole._replace(digits=2, prefix=(3,)) if whole.quantity == "python" else None
    return whole


def _splits_parts(call: ast.Call, method: str) -> bool:
    return method == "split" and bool(call.args) and literal(call.args[0]) == "."


def _without_suffix(node: ast.expr) -> ast.expr | None:
    """Return the `v` of `v.split("+")`."""
    if isinstance(node, ast.Call) and node.args and literal(node.args[0]) in ("+", "-"):
        if isinstance(node.func, ast.Attribute) and node.func.attr in ("split", "partition"):
            return node.func.value
        if last_part(_called(node)) in ("split", "partition"):
            return ast.Name(_called(node).rpartition(".")[0])
    return None


def _tuple_bound(parts: list[object]) -> Bound | None:
    numbers = tuple(part for part in parts if type(part) is int and part < _MAX_NUMBER)
    if numbers and len(numbers) == len(parts) <= 6:
        return Bound(Release(numbers), is_tuple=True)
    return None
