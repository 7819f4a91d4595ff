"""Recognise the many spellings of a version check."""

import ast
from collections.abc import Callable

from bot.conditions import Condition
from bot.vocabulary import Vocabulary


def read_version_guard(
    node: ast.expr, definition: Callable[[str], ast.expr | None], vocabulary: Vocabulary
) -> Condition | None:
    """Return what a comparison or call says about a version, or None if it is no version check.

    Each dotted name in `node` is one `ast.Name` that holds the qualified name (`numpy.__version__`),
    and local variables are inlined. `definition` gives, in the same form, the value that the
    repository assigns to a qualified name.
    """
    return None
