"""What a call declares, from what stands before its brackets: `test.concurrent.skip.each(rows)`."""

import re
from typing import Literal, NamedTuple

from tree_sitter import Node

from bot.scan.braces.sites import Span
from bot.scan.javascript.names import Binding, JsModule, arguments, bare, parameters, returned
from bot.syntax.braces import parts
from bot.vocabulary import Vocabulary

Role = Literal["test", "suite", "hook"]

WORDS = ("skip", "only", "todo", "fixme", "fail", "fails", "failing")
_WITH_A_CONDITION = {"skipIf": True, "todoIf": True, "runIf": False, "if": False}
_WITH_AN_ARGUMENT = ("each", "for", "extend", "prop")
_CHANGE_NOTHING = ("concurrent", "sequential", "serial", "parallel", "shuffle")
_PREFIXES = {"x": "skip", "f": "only"}
_NAMED_ALIKE = re.compile(r"(?:it|test|describe)(?=[A-Z])")
_ALIASES = 8
_MAY_SKIP = re.compile(r"\b(?:skip|todo|fixme|runIf|x(?:it|test|describe)\b)")
_SOUNDS_CONDITIONAL = re.compile(r"(?:^(?:if|unless|when|skip|only)|If|Unless|When|Skip|Only)(?![a-z])")


class JsSwitch(NamedTuple):
    """One `.skip`, or the like."""

    word: str
    span: Span
    lifted: tuple[Span, str] | None
    """What to write where, so that it is gone."""
    guards: tuple[tuple[Node, bool], ...] = ()
    """Each condition, with the value for which it acts."""
    is_shared: bool = False
    """It stands in an alias, and so not in the call that it acts on."""


class Callee(NamedTuple):
    role: Role
    switches: tuple[JsSwitch, ...] = ()

    def plus(self, switch: JsSwitch) -> "Callee":
        return Callee(self.role, (*self.switches, switch))


class Callees:
    def __init__(self, module: JsModule, vocabulary: Vocabulary) -> None:
        self._module, self._source, self._vocabulary = module, module.source, vocabulary
        self.imports_test = False

    def of(self, node: Node, depth: int = 0) -> Callee | None:
        node = bare(node)
        if depth > _ALIASES * 4:
            return None
        if node.type == "identifier":
            return self._of_name(node, depth + 4)
        if node.type in ("member_expression", "subscript_expression"):
            return self._of_member(node, depth + 1)
        if node.type == "call_expression":
            return self._of_call(node, depth + 1)
        return self._of_choice(node, depth + 1) if node.type == "ternary_expression" else None

    def _role(self, name: str) -> Role | None:
        return self._vocabulary.js_test_functions.get(name)

    def _of_name(self, node: Node, depth: int) -> Callee | None:
        name, binding = self._source.text(node), self._module.binding(node)
        if binding and not binding.module:
            return self._of_alias(name, binding, depth)
        # The default export of `node:test`, or of `ava`, is its `test`.
        is_runner = binding and binding.module in self._vocabulary.js_runners
        meant = (binding.key or ("test" if is_runner else name)) if binding else name
        if role := self._role(meant) or self._role(name):
            self.imports_test |= bool(binding)
            return Callee(role)
        if meant[:1] in _PREFIXES and (role := self._role(meant[1:])):
            is_renamed = binding is None or self._imports(meant[1:])
            lifted = (node.byte_range, meant[1:]) if is_renamed else None
            return Callee(role, (JsSwitch(_PREFIXES[meant[0]], node.byte_range, lifted),))
        if is_runner and binding and binding.module == "node:test" and meant in WORDS:
            return Callee("test", (JsSwitch(meant, node.byte_range, None),))
        return self._of_helper(name, node.byte_range) or self._of_import(name, node, binding)

    def _of_import(self, name: str, node: Node, binding: Binding | None) -> Callee | None:
        """Take an imported `itWithDatabase` for what it is named like. It may skip if its code says so."""
        if not (binding and (match := _NAMED_ALIKE.match(name))):
            return None
        other, defined = self._module.definition(node) or (self._module, binding)
        may_skip = "skip" in other.source.text(defined.value)
        role: Role = "suite" if match[0] == "describe" else "test"
        return Callee(role, (JsSwitch(name, node.byte_range, None),) if may_skip else ())

    def may_declare(self, name: str) -> bool:
        return self.is_helper(name) or bool(_NAMED_ALIKE.match(name))

    def _imports(self, name: str) -> bool:
        return bool(re.search(rb"[{,]\s*%b\s*[,}]" % name.encode(), self._source.data))

    def is_helper(self, name: str) -> bool:
        return any(re.fullmatch(each, name) for each in self._vocabulary.js_skip_helpers)

    def _of_helper(self, name: str, span: Span) -> Callee | None:
        if not self.is_helper(name):
            return None
        role: Role = "suite" if re.search("(?i)describe|suite", name) else "test"
        return Callee(role, (JsSwitch(name, span, None),))

    def _of_alias(self, name: str, binding: Binding, depth: int) -> Callee | None:
        if binding.value and not binding.key and (callee := self.of(binding.value, depth)):
            return Callee(callee.role, tuple(each._replace(is_shared=True) for each in callee.switches))
        # As in `const test = suite()`, or `const { it } = lab`. A function of that name is a helper.
        is_made = binding.value and (binding.key or binding.value.type == "call_expression")
        role = self._role(name) if is_made and name != "context" else None
        return Callee(role) if role else None

    def _of_member(self, node: Node, depth: int) -> Callee | None:
        owner, word = parts(node)[0], self._source.text(parts(node)[-1])
        if node.type == "subscript_expression":
            word = word[1:-1] if parts(node)[-1].type == "string" else ""
        if not (callee := self.of(owner, depth)):
            return None
        span = (owner.end_byte, node.end_byte)
        if word in WORDS:
            return callee.plus(JsSwitch(word, span, (span, "")))
        if word in _CHANGE_NOTHING:
            return callee
        if role := self._role(word):
            return Callee(role, callee.switches)
        is_own = re.search("[sS]kip|[oO]nly|If|[uU]nless|[fF]laky", word) and word not in _WITH_A_CONDITION
        return callee.plus(JsSwitch(word, span, (span, ""))) if is_own else None

    def _of_call(self, call: Node, depth: int) -> Callee | None:
        function, given = bare(call.child_by_field_name("function") or call), arguments(call)
        if function.type == "identifier":
            return self._of_chooser(function, call, depth) or self._of_wrapper(function, call, depth)
        word = self._source.field(function, "property")
        if function.type != "member_expression" or not (callee := self.of(parts(function)[0], depth)):
            return None
        span = (parts(function)[0].end_byte, call.end_byte)
        if word in _WITH_A_CONDITION and given:
            return callee.plus(JsSwitch(word, span, (span, ""), ((given[0], _WITH_A_CONDITION[word]),)))
        if word in _WITH_AN_ARGUMENT:
            return callee
        own = self._of_member(function, depth) if word not in WORDS and not self._role(word) else None
        return callee.plus(JsSwitch(word, span, (span, ""))) if own and own != callee else None

    def _of_chooser(self, name: Node, call: Node, depth: int) -> Callee | None:
        """Read `itIf(x)`, where `itIf` is `(wanted) => (wanted ? it : it.skip)`."""
        binding = self._module.binding(name)
        function = binding.value if binding else None
        choice = returned(function) if function else None
        if not (function and choice and (callee := self.of(choice, depth))):
            return self._of_helper(self._source.text(name), call.byte_range)
        given = dict(zip(map(self._first_word, parameters(function)), arguments(call), strict=False))
        switches = []
        for switch in callee.switches:
            guards = [(given.get(self._source.text(test)), value) for test, value in switch.guards]
            known = tuple((test, value) for test, value in guards if test)
            if len(known) == len(guards):
                switches.append(JsSwitch(switch.word, call.byte_range, None, known))
            else:
                switches.append(JsSwitch(self._source.text(name), call.byte_range, None))
        return Callee(callee.role, tuple(switches))

    def _of_wrapper(self, name: Node, call: Node, depth: int) -> Callee | None:
        """Read `onDocker(describe)`. It may skip if its code says so, or else if its name does."""
        handed = (each for each in arguments(call) if each.type in ("identifier", "member_expression"))
        if not (callee := next(filter(None, (self.of(each, depth) for each in handed)), None)):
            return None
        text, definition = self._source.text(name), self._module.definition(name)
        code = definition[0].source.text(definition[1].value) if definition and definition[1].value else ""
        may_skip = _MAY_SKIP.search(code) if code else _SOUNDS_CONDITIONAL.search(text)
        return callee.plus(JsSwitch(text, call.byte_range, None)) if may_skip else callee

    def _first_word(self, parameter: Node) -> str:
        return re.split(r"[^\w$]", self._source.text(parameter))[0]

    def _of_choice(self, choice: Node, depth: int) -> Callee | None:
        test, *arms = parts(choice)
        then, otherwise = (self.of(arm, depth) for arm in arms)
        if not (then and otherwise):
            return None
        switches = [
            switch._replace(
                guards=((test, value), *switch.guards),
                lifted=(choice.byte_range, self._source.text(other)) if not spared.switches else None,
            )
            for callee, value, spared, other in (
                (then, True, otherwise, arms[1]),
                (otherwise, False, then, arms[0]),
            )
            for switch in callee.switches
        ]
        return Callee(then.role, tuple(switches))
