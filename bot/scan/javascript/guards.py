"""What a JavaScript expression says of the platform, of CI and of the version of Node.js."""

import re
from typing import cast

from tree_sitter import Node

from bot.conditions import (
    ALWAYS,
    NEVER,
    Condition,
    Constant,
    InCI,
    Operator,
    Uncalled,
    Unknown,
    VersionCheck,
    all_of,
    any_of,
    atoms,
    negate,
)
from bot.scan.braces.branches import FUNCTIONS, Branches
from bot.scan.braces.systems import flag_meaning
from bot.scan.javascript.names import JsModule, arguments, bare, returned
from bot.syntax.braces import is_text, parts, spelled, written_text
from bot.versions.quantities import MIRRORED
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import on_system

PLATFORM = "process.platform"
_PLATFORM = re.compile(r'process\.platform|(?:os|require\("(?:node:)?os"\))\.platform\(\)')
_VARIABLE = re.compile(r'process\.env(?:\.(\w+)|\["(\w+)"\])')
_PARTS = r"process\.(?:versions\.node|version\.(?:slice|substring)\(1\))"
_LISTED = rf'{_PARTS}\.split\("\."(?:, \d)?\)(?:\.map\(.*\))?'
_MAJOR = re.compile(
    rf"(?:\+|Number\(|(?:Number\.)?parseInt\()?{_LISTED}\[0\](?:, 10)?\)?"
    rf"|(?:Number\.)?parseInt\({_PARTS}(?:, 10)?\)|semver\.major\(process\.version(?:s\.node)?\)"
)
_SEMVER = re.compile(
    r'semver\.(\w+)\(process\.version(?:s\.node)?, "(<=?|>=?|) ?v?(\d{1,4}(?:\.\d{1,4}){0,2})"\)'
)
_ORDERS = {"lt": "<", "lte": "<=", "gt": ">", "gte": ">="}
_NAMES = ("identifier", "shorthand_property_identifier")


class JsMeaning:
    def __init__(self, module: JsModule, vocabulary: Vocabulary, outer: "JsMeaning | None" = None) -> None:
        self._module, self._source, self._vocabulary = module, module.source, vocabulary
        self._depth: int = outer._depth + 1 if outer else 0
        self._followed: dict[tuple[str, int], Condition | None] = outer._followed if outer else {}
        self.mistaken: dict[Node, None] = {}
        """The strings that were compared with the platform, and are none of its values."""

    def __call__(self, node: Node) -> Condition | None:
        if node != (inner := bare(node)):
            return self._of(inner)
        if node.type in ("null", "undefined", "string"):
            return Constant(bool(parts(node)))
        if node.type in _NAMES:
            return self._of_name(node)
        if node.type == "ternary_expression":  # As in `isWindows ? "no signals" : false`.
            test, then, otherwise = map(self._of, parts(node))
            return any_of([all_of([test, then]), all_of([negate(test), otherwise])])
        if node.type == "binary_expression":
            return self._of_comparison(node)
        if node.type == "call_expression":
            return self._of_call(node)
        if node.type == "template_string" and self._source.text(node)[1] not in "$`":
            return ALWAYS
        return InCI() if self._is_ci(node) else None

    def _of(self, node: Node) -> Condition:
        self._depth += 1
        try:
            return Branches(self._source, self).condition(node, self._depth)
        finally:
            self._depth -= 1

    def _of_name(self, name: Node) -> Condition | None:
        text, definition = self._source.text(name), self._module.definition(name)
        if definition is None or not (value := definition[1].value) or definition[1].key:
            return flag_meaning(text, self._vocabulary)
        if value.type in FUNCTIONS:
            return Uncalled(text)
        if value.type in ("true", "false"):
            return Unknown(text, as_written=value.type == "true")
        return self._if_known(definition[0], value)

    def _if_known(self, module: JsModule, value: Node) -> Condition | None:
        """A name says more than the code behind it, unless that code tests something that we know."""
        if (key := (module.path, value.start_byte)) not in self._followed:
            self._followed[key] = None  # It may mention itself.
            # Its mistakes are not ours to report: they stand on other lines than the site.
            meaning = JsMeaning(module, self._vocabulary, self)._of(value)
            if any(not isinstance(atom, Unknown) for atom in atoms(meaning)):
                self._followed[key] = meaning
        return self._followed[key]

    def _of_call(self, call: Node) -> Condition | None:
        callee, given = call.child_by_field_name("function") or call, arguments(call)
        name = self._source.text(callee)
        if name == "Boolean" and len(given) == 1:
            return self._of(given[0])
        if match := _SEMVER.fullmatch(spelled(call, self._source)):
            bound, sign = tuple(map(int, match[3].split("."))), _ORDERS.get(match[1]) or match[2]
            return VersionCheck("node", cast(Operator, sign), bound, digits=len(bound)) if sign else None
        if name.endswith(".includes") and len(given) == 1 and self._is_platform(given[0]):
            listed = parts(callee)[0]
            if listed.type == "array" and all(map(is_text, parts(listed))):
                return any_of(map(self._on, parts(listed)))
        if name.endswith(".startsWith") and (systems := self._starting(call)):
            return systems
        if given:
            return None
        if (definition := self._module.definition(callee)) and (function := definition[1].value):
            value = returned(function)
            return self._if_known(definition[0], value) if value else None
        return flag_meaning(name, self._vocabulary)

    def _of_comparison(self, node: Node) -> Condition | None:
        sign = cast(Operator, self._source.field(node, "operator")[:2])
        if sign not in MIRRORED or len(parts(node)) != 2:
            return None
        subject, literal = map(bare, parts(node))
        if is_text(subject) or subject.type == "number":
            subject, literal, sign = literal, subject, MIRRORED[sign]
        text = self._source.text(literal)
        if re.fullmatch(r"[0-9]{1,4}", text) and self._is_major(subject):
            return VersionCheck("node", sign, (int(text),), digits=1)
        equal: Condition | None = None
        if (
            sign in ("==", "!=")
            and text == "0"
            and self._source.field(subject, "function").endswith(".indexOf")
        ):
            equal = self._starting(subject)
        if sign in ("==", "!=") and literal.type == "string":
            if self._is_platform(subject):
                equal = self._on(literal)
            elif self._is_ci(subject) and text[1:-1] == "true":
                equal = InCI()
        return negate(equal) if equal and sign == "!=" else equal

    def _starting(self, call: Node) -> Condition | None:
        """Read `process.platform.startsWith("win")`."""
        given, callee = arguments(call), parts(call)[0]
        if len(given) != 1 or given[0].type != "string" or not self._is_platform(parts(callee)[0]):
            return None
        start = written_text(given[0], self._source)
        systems = [each for each in self._vocabulary.js_systems if each.startswith(start)]
        return any_of(on_system(each, self._vocabulary) for each in systems) if systems else None

    def _on(self, literal: Node) -> Condition:
        if (system := written_text(literal, self._source)) in self._vocabulary.js_systems:
            return on_system(system, self._vocabulary)
        self.mistaken[literal] = None
        return NEVER

    def _is_ci(self, node: Node) -> bool:
        match = _VARIABLE.fullmatch(spelled(node, self._source))
        return bool(match and (match[1] or match[2]) in self._vocabulary.ci_variables)

    def _is_platform(self, node: Node) -> bool:
        return bool(_PLATFORM.fullmatch(self._written_out(node)))

    def _is_major(self, node: Node) -> bool:
        return bool(_MAJOR.fullmatch(self._written_out(node)))

    def _written_out(self, node: Node) -> str:
        """Spell a name as what it was given: `platform` as `process.platform`."""
        if node.type == "call_expression" and parts(node)[0].type == "identifier":
            binding = self._module.binding(parts(node)[0])
            if binding and binding.module.removeprefix("node:") == "os":
                return f"os.{binding.key}()"
        binding = self._module.binding(node) if node.type == "identifier" else None
        if binding and binding.module.removeprefix("node:") == "process":
            return f"process.{binding.key}"
        if not (definition := self._module.definition(node)) or not (value := definition[1].value):
            return spelled(node, self._source)
        text, key = spelled(value, definition[0].source), definition[1].key
        return text + (f"[{key}]" if key.isdecimal() else f".{key}" if key else "")
