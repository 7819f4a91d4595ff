"""What a Go expression says of the platform, and the systems that it names by mistake."""

import re
from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from bot.conditions import NEVER, Condition, InCI, Unknown, When, all_of, any_of, atoms, negate
from bot.scan.braces.branches import Branch, Branches
from bot.scan.go.outline import GoFunction
from bot.syntax.braces import BraceSource, is_text, parts, spelled, unwrapped, written_text
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import on_system

GOOS = "runtime.GOOS"
_VARIABLE = re.compile(r'os\.Getenv\("(\w+)"\)')

Predicates = Callable[[str], Condition | None]
"""What the package's functions such as `isWindows()` mean, by their names."""


class GoMeaning:
    def __init__(self, source: BraceSource, vocabulary: Vocabulary, predicates: Predicates) -> None:
        self._source, self._vocabulary, self._predicates = source, vocabulary, predicates
        self.mistaken: dict[Node, None] = {}
        """The strings that were compared with GOOS, and are none of its values."""

    def __call__(self, node: Node) -> Condition | None:
        if node.type == "call_expression" and not parts(node.child_by_field_name("arguments")):
            return self._predicates(self._source.field(node, "function"))
        sign = self._source.field(node, "operator") if node.type == "binary_expression" else ""
        if sign not in ("==", "!="):
            return None
        other, literal = sorted(map(unwrapped, parts(node)), key=is_text)
        equal = self._equals(spelled(other, self._source), literal) if is_text(literal) else None
        return negate(equal) if equal and sign == "!=" else equal

    def _equals(self, subject: str, literal: Node) -> Condition | None:
        value = written_text(literal, self._source)
        if subject == GOOS:
            if value in self._vocabulary.go_systems:
                return on_system(value, self._vocabulary)
            self.mistaken[literal] = None
            return NEVER
        if (match := _VARIABLE.fullmatch(subject)) and match[1] in self._vocabulary.ci_variables:
            return {"": negate(InCI()), "true": InCI()}.get(value)
        return None

    def of_case(self, case: Node) -> tuple[str, Condition] | None:
        """Spell and read one case of `switch runtime.GOOS`."""
        if not (switch := case.parent) or self._source.field(switch, "value") != GOOS:
            return None
        is_default = case.type == "default_case"
        values = [value for each in (parts(switch) if is_default else [case]) for value in _values(each)]
        if not values or not all(map(is_text, values)):
            return None
        meaning = any_of(self._equals(GOOS, value) or NEVER for value in values)
        text = " || ".join(f"{GOOS} == {self._source.text(value)}" for value in values)
        return (f"!({text})", negate(meaning)) if is_default else (text, meaning)


class GoBranches(Branches):
    def __init__(self, source: BraceSource, vocabulary: Vocabulary, predicates: Predicates) -> None:
        self.meaning = GoMeaning(source, vocabulary, predicates)
        super().__init__(source, self.meaning)

    def step(self, node: Node, parent: Node) -> Iterator[Branch]:
        if parent.type in ("expression_case", "default_case") and (case := self.meaning.of_case(parent)):
            yield Branch(When((case[0],), case[1]), parent.start_byte)
        else:
            yield from super().step(node, parent)

    def result_of(self, function: GoFunction) -> Condition | None:
        """Read a function that only returns a condition, or switches on the system to do so."""
        meaning = self._returned(_statements(function.body))
        return meaning if meaning and any(not isinstance(a, Unknown) for a in atoms(meaning)) else None

    def _returned(self, statements: Sequence[Node]) -> Condition | None:
        if not 0 < len(statements) <= 2:
            return None
        first, *rest = statements
        if first.type == "return_statement":
            values = [value for listed in parts(first) for value in parts(listed)]
            return self.condition(values[0]) if len(values) == 1 else None
        arms = []
        for case in (each for each in parts(first) if each.type.endswith("_case")):
            read, result = self.meaning.of_case(case), self._returned(_statements(case)[:1])
            if read is None or result is None:
                return None
            arms.append((read[1], result))
        if not arms:
            return None
        otherwise = all_of([*(negate(when) for when, _ in arms), self._returned(rest) or NEVER])
        return any_of([*map(all_of, arms), otherwise])


def _statements(holder: Node) -> list[Node]:
    return [each for listed in parts(holder) if listed.type == "statement_list" for each in parts(listed)]


def _values(case: Node) -> Iterator[Node]:
    yield from parts(case.child_by_field_name("value")) if case.type == "expression_case" else ()
