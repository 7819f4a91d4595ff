"""Recognise the many spellings of a version check."""

import ast
from collections.abc import Callable, Mapping

from bot.conditions import Condition, Operator, Unknown, VersionCheck, all_of, any_of, negate
from bot.scan.guards.operands import Bound, Operands, Tested, literal, look_up
from bot.syntax.expressions import source_of
from bot.versions.order import Release, TextCheck
from bot.versions.quantities import MIRRORED, OPPOSITE, normalise, scale_of, unpacked
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import on_any
from bot.vocabulary.sections import VersionHelper

_OPERATORS: dict[type[ast.cmpop], Operator] = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.GtE: ">=",
    ast.Gt: ">",
}
# A comparison with 2.0rc1 or 2.0.post1, as one with 2.0 that agrees on every final release.
_BY_STAGE: dict[int, dict[Operator, Operator]] = {
    -1: {"<": "<", "<=": "<", ">=": ">=", ">": ">="},
    0: {operator: operator for operator in OPPOSITE},
    1: {"<": "<=", "<=": "<=", ">=": ">", ">": ">"},
}
_NOT_THE_BOUND = ("package", "operator", "variant")


def read_version_guard(
    node: ast.expr, definition: Callable[[str], ast.expr | None], vocabulary: Vocabulary
) -> Condition | None:
    """Return what a comparison or call says about a version, or None if it is no version check.

    Each dotted name in `node` is one `ast.Name` that holds the qualified name (`numpy.__version__`),
    and local variables are inlined. `definition` gives, in the same form, the value that the
    repository assigns to a qualified name.
    """
    if isinstance(node, ast.Compare):
        return _chain(node, Operands(definition, vocabulary))
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        if helper := look_up(node.func.id, vocabulary.version_checks):
            return _helper(node, helper, Operands(definition, vocabulary))
        if node.func.id.endswith(".startswith") and len(node.args) == 1:
            text = ast.Name(node.func.id.removesuffix(".startswith"))
            return _series(text, literal(node.args[0]), Operands(definition, vocabulary))
    return None


def _chain(node: ast.Compare, operands: Operands) -> Condition | None:
    links = list(zip([node.left, *node.comparators], node.ops, node.comparators, strict=False))
    read = [_link(*link, operands) for link in links]
    if all(condition is None for condition in read):
        return None
    return all_of(
        condition or Unknown(source_of(ast.Compare(left, [operator], [right])))
        for condition, (left, operator, right) in zip(read, links, strict=True)
    )


def _link(left: ast.expr, comparison: ast.cmpop, right: ast.expr, operands: Operands) -> Condition | None:
    if isinstance(comparison, ast.In | ast.NotIn) and isinstance(right, ast.Tuple | ast.List | ast.Set):
        options = [_link(left, ast.Eq(), option, operands) for option in right.elts]
        if not options or None in options:
            return None
        is_listed = any_of(filter(None, options))
        return is_listed if isinstance(comparison, ast.In) else negate(is_listed)
    if operator := _OPERATORS.get(type(comparison)):
        for version, limit, facing in ((left, right, operator), (right, left, MIRRORED[operator])):
            if (tested := operands.facing(limit).tested(version)) and (bound := operands.bound(limit)):
                check, text = _check(tested, facing, bound, operands.vocabulary), literal(limit)
                is_ordering = check and facing not in ("==", "!=")
                if check and is_ordering and isinstance(text, str) and operands.is_plain_text(version):
                    return TextCheck(check.quantity, check.operator, check.bound, check.scale, text=text)
                return check
    return None


def _check(tested: Tested, operator: Operator, bound: Bound, vocabulary: Vocabulary) -> VersionCheck | None:
    final = _BY_STAGE[bound.release.stage].get(operator)
    if final is None:
        return None
    numbers = tested.prefix + bound.release.numbers
    scale = scale_of(tested.quantity, vocabulary)
    if (
        bound.is_integer
        and not tested.digits
        and (parts := unpacked(tested.quantity, numbers[0], vocabulary))
    ):
        return VersionCheck(tested.quantity, final, parts)
    if bound.is_integer and tested.is_guess and not tested.digits:
        scale = "counter"
    if scale != "release":
        return VersionCheck(tested.quantity, final, numbers, scale)
    if bound.is_integer and tested.digits != len(numbers):
        return None
    return VersionCheck(tested.quantity, final, numbers, scale, tested.digits, bound.is_tuple)


def _series(text: ast.expr, start: object, operands: Operands) -> Condition | None:
    """Read `__version__.startswith("2.1.")`. Without the last dot it would match 2.10 too."""
    if not isinstance(start, str) or not start.endswith("."):
        return None
    tested, bound = operands.tested(text), operands.bound(ast.Constant(start[:-1]))
    if not tested or not bound:
        return None
    return _check(Tested(tested.quantity, len(bound.release.numbers)), "==", bound, operands.vocabulary)


def _helper(call: ast.Call, helper: VersionHelper, operands: Operands) -> Condition | None:
    arguments = dict(zip(helper.parameters, call.args, strict=False))
    arguments |= {keyword.arg or "**": keyword.value for keyword in call.keywords}
    if not arguments:
        return None
    check: Condition | None = _helper_check(arguments, helper, operands)
    if check is None and not (helper.only_on or helper.true_off):
        return None
    if check is None or "variant" in arguments:
        check = all_of(filter(None, [check, Unknown(source_of(call))]))
    if platforms := helper.only_on:
        return all_of([on_any(platforms, operands.vocabulary), check])
    if platforms := helper.true_off:
        return any_of([negate(on_any(platforms, operands.vocabulary)), check])
    return check


def _helper_check(
    arguments: Mapping[str, ast.expr], helper: VersionHelper, operands: Operands
) -> VersionCheck | None:
    quantity = operands.package(arguments["package"]) if "package" in arguments else helper.quantity
    operator = literal(arguments["operator"]) if "operator" in arguments else helper.operator
    nodes = [arguments.get(name) for name in helper.parameters if name not in _NOT_THE_BOUND]
    bounds = [bound for node in nodes if node and (bound := operands.bound(node))]
    is_understood = bounds and len(bounds) == len(nodes) and set(arguments) <= set(helper.parameters)
    if not quantity or not is_understood or operator not in OPPOSITE:
        return None
    numbers = tuple(number for bound in bounds for number in bound.release.numbers)
    bound = Bound(Release(numbers, bounds[-1].release.stage))
    return _check(Tested(normalise(quantity)), operator, bound, operands.vocabulary)
