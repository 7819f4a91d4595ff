"""Know that guards on one quantity are not independent: what is below 2 is also below 8."""

import re
from collections import defaultdict
from itertools import product
from math import prod
from typing import cast

from bot.conditions import Atom, Condition, Operator, Unknown, VersionCheck, atoms
from bot.logic import evaluate
from bot.versions.order import TextCheck, point, values_along

_COMPARED = re.compile(r"([\w.]+(?:\([\w.()]*\))?) ([<>]=?|==) (\d{1,9})")
_MAX_CASES = 64


def may_hold(condition: Condition) -> bool:
    if (value := evaluate(condition)) is not None:
        return value
    by_quantity: defaultdict[object, dict[VersionCheck, Atom]] = defaultdict(dict)
    for atom in atoms(condition):
        if check := _as_check(atom):
            by_quantity[check.quantity, check.scale][check] = atom
    ladders = [
        [{checks[check]: value for check, value in step.items()} for step in values_along(checks, point(()))]
        for checks in by_quantity.values()
        if len(checks) > 1
    ]
    if not ladders or prod(map(len, ladders)) > _MAX_CASES:
        return True
    cases = ({atom: value for step in steps for atom, value in step.items()} for steps in product(*ladders))
    return any(evaluate(condition, case.get) is not False for case in cases)


def _as_check(atom: Atom) -> VersionCheck | None:
    if isinstance(atom, Unknown) and (match := _COMPARED.fullmatch(atom.text)):
        return VersionCheck(match[1], cast(Operator, match[2]), (int(match[3]),), "counter")
    return atom if isinstance(atom, VersionCheck) and not isinstance(atom, TextCheck) else None
