"""What the collector or the runner would make of one call: raise, or silently ignore a part of it."""

import ast
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches

from bot.model import Flaw, FlawKind, Suggestion
from bot.scan.registration.calls import Argument, Call
from bot.scan.registration.contract import SUITE_JOINT, Contract, Signature
from bot.syntax.python import PythonSource
from bot.syntax.python_edits import replaced, without_item
from bot.syntax.script import plain_strings
from bot.text import join_words, quote

_TEXT = (str, type(None))
_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "est_time": ((int, float), "a number"),
    "suite": (_TEXT, "a string"),
    "stage": (_TEXT, "a string"),
    "runner_config": (_TEXT, "a string"),
    "nightly": ((bool,), "`True` or `False`"),
    "disabled": (_TEXT, "a string that gives the reason"),
}
_SUITE_PARTS = ("suite", "stage", "runner_config")
_NAMES_SHOWN = 8


def rejected(key: str, message: str, advice: str, suggestion: Suggestion | None = None) -> Flaw:
    return Flaw(FlawKind.REJECTED, key, message, advice, suggestion)


def rejection(call: Call, contract: Contract, source: PythonSource) -> Flaw | None:
    """Return the first thing that the collector would raise on."""
    signature = call.signature or Signature("")
    checks = (
        _bad_shape(call, signature, source),
        _bad_values(call, signature, contract, source),
        _bad_suite_parts(call, signature),
        _bad_labels(call, signature, contract),
    )
    problem = next((problem for check in checks for problem in check), None)
    return problem and replace(problem, message=f"The collector raises on this call: {problem.message}")


def _bad_shape(call: Call, signature: Signature, source: PythonSource) -> Iterator[Flaw]:
    for argument in call.arguments:
        if argument.is_splat:
            yield rejected("splat", "it cannot read `*` or `**` arguments.", "Write each argument out.")
        elif argument.name is None:
            order = join_words([quote(name) for name in signature.positional])
            yield rejected("positionals", f"only {order} may be positional.", "Give the others by keyword.")
        elif signature.keywords is not None and argument.name not in signature.keywords:
            near = nearest(argument.name, signature.keywords - call.named.keys())
            yield rejected(
                f"keyword {argument.name}",
                f"it knows no argument {quote(argument.name)}.",
                f"Did you mean {quote(near)}?" if near else f"It takes {_listed(signature.keywords)}.",
                replaced(source, {argument.node.children[0].byte_range: near}) if near else None,
            )
    for name, count in Counter(argument.name for argument in call.arguments).items():
        if name and count > 1:
            yield rejected(f"twice {name}", f"{quote(name)} is given twice.", "Remove one of the two.")
    for name in sorted(signature.required - call.named.keys()):
        yield rejected(f"missing {name}", f"{quote(name)} is missing.", f"Add {quote(name + '=')}.")


def _bad_values(call: Call, signature: Signature, contract: Contract, source: PythonSource) -> Iterator[Flaw]:
    for name, argument in call.named.items():
        written = quote(source.text(argument.value), 60)
        if name in _TYPES and argument.is_literal and not isinstance(argument.literal, _TYPES[name][0]):
            enables = name == "disabled" and argument.literal is False
            yield rejected(
                f"type {name}",
                f"`{name}` must be {_TYPES[name][1]}, not {written}.",
                "Remove the argument." if enables else f"Give `{name}` as {_TYPES[name][1]}.",
                without_item(source, argument.node) if enables else None,
            )
        elif not argument.is_literal and _must_be_literal(name, argument, call, signature, contract):
            yield rejected(
                f"literal {name}",
                f"it reads only literals, and {quote(name)} is {written}.",
                "Write the value itself: the collector parses the file and does not run it.",
            )


def _must_be_literal(
    name: str, argument: Argument, call: Call, signature: Signature, contract: Contract
) -> bool:
    if isinstance(argument.expression, ast.List) and name not in _TYPES:
        return plain_strings(argument.expression) is None
    has_suite = name not in _SUITE_PARTS or call.suite is not None
    return contract.literals_only or name in signature.required or not has_suite


def _bad_suite_parts(call: Call, signature: Signature) -> Iterator[Flaw]:
    given = [name for name in _SUITE_PARTS if name in call.named and call.named[name].is_literal]
    if given in (["suite"], ["stage", "runner_config"]):
        return
    has_pair = signature.keywords is not None and signature.keywords.issuperset(_SUITE_PARTS)
    # With unknown keywords, one that we have never seen may name the suite.
    if has_pair or (signature.keywords is None and call.named.keys() <= _TYPES.keys()):
        found = join_words([f"`{name}`" for name in given]) or "none of them"
        yield rejected(
            f"suite parts {given}",
            f"it needs either `suite`, or both `stage` and `runner_config`, and has {found}.",
            "Name the suite in exactly one of the two ways.",
        )


def _bad_labels(call: Call, signature: Signature, contract: Contract) -> Iterator[Flaw]:
    argument = call.named.get("labels")
    if argument is None or argument.expression is None:
        return
    labels = plain_strings(argument.expression) or ()
    if argument.literal is not None and contract.labels is not None:
        yield rejected("type labels", "`labels` must be a list of strings.", "Put the label in brackets.")
    if not labels and contract.needs_label and "labels" in signature.required:
        yield rejected("no label", "`labels` is empty.", "Give the test at least one label.")
    for label in labels:
        if contract.labels is not None and label not in contract.labels:
            near = nearest(label, contract.labels)
            yield rejected(
                f"label {label}",
                f"{quote(label)} is not among the labels in {quote(contract.labels_path or '')}.",
                f"Did you mean {quote(near)}?" if near else "Use one of those, or add this one there.",
            )


def ignored_arguments(call: Call, source: PythonSource) -> Iterator[Flaw]:
    for name, outcome, kind in (
        ("disabled", "the test still runs", FlawKind.SKIPS_NOTHING),
        ("nightly", "it counts as `False`", FlawKind.REJECTED),
    ):
        argument = call.named.get(name)
        if argument and not argument.is_literal:
            is_tuple = isinstance(argument.expression, ast.Tuple)
            yield Flaw(
                kind,
                f"ignored {name}",
                f"The collector reads only literals, so it ignores "
                f"{quote(f'{name}={source.text(argument.value)}', 80)} and {outcome}.",
                "Remove the comma that makes it a tuple." if is_tuple else "Write the value itself.",
            )


def unknown_suite(call: Call, contract: Contract, source: PythonSource, title: str) -> Flaw | None:
    suite, known = call.suite, contract.suites.get(call.backend)
    if suite is None or known is None or suite in known:
        return None
    if call.is_disabled and not contract.validates_suites:
        return None  # Parked until its hardware arrives, and harmless.
    runner = quote(contract.runner or "")
    outcome = (
        f"{title} jobs fail before they run any test"
        if contract.validates_suites
        else "no job can run this test"
    )
    near = nearest(suite, known)
    if near:
        advice = f"The nearest is {quote(near)}. Use a declared suite, or declare this one there."
    else:
        advice = f"Use {_listed(known, 'or')}, or declare it there." if known else "Declare it there."
    return Flaw(
        FlawKind.UNKNOWN_SUITE,
        suite,
        f"{runner} declares no {title} suite {quote(suite)}, so {outcome}.",
        advice,
        _renamed(call, near, source) if near else None,
    )


def _renamed(call: Call, suite: str, source: PythonSource) -> Suggestion | None:
    parts = {"suite": suite}
    if call.text("suite") is None:
        stage, joint, runner = suite.partition(SUITE_JOINT)
        if not joint:
            return None
        parts = {"stage": stage, "runner_config": runner}
    return replaced(
        source,
        {
            call.named[name].value.byte_range: json.dumps(value)
            for name, value in parts.items()
            if value != call.text(name)
        },
    )


def nearest(word: str, known: Iterable[str]) -> str | None:
    return next(iter(get_close_matches(word[:100], list(known), n=1)), None)


def _listed(names: Iterable[str], conjunction: str = "and") -> str:
    shown = [quote(name) for name in sorted(names)]
    if len(shown) > _NAMES_SHOWN:
        shown[_NAMES_SHOWN:] = ["others"]
    return join_words(shown, conjunction)
