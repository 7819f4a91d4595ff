"""Examples in docstrings that doctest is told to skip."""

import re
from collections.abc import Iterator

from bot.conditions import Unknown
from bot.model import Form, Site
from bot.scan.python.layout import Packages
from bot.snapshot import Tree
from bot.syntax.python import Text, read_python

_DIRECTIVE = re.compile(rb"""#[ \t]*doctest:[^#'"\n]*\+SKIP\b""")
_COMMENT = re.compile(r"#\s*doctest:.*")
_DEFINITION = re.compile(rb"\n([ \t]*+)(?:async )?(?:def|class) (\w+) ?[(:\[]")
_FORM = Form(gate="collection", noun="skipped example")


def skipped_examples(path: str, saved: bytes, tree: Tree) -> Iterator[Site]:
    """Work by lines alone: most of these files are product code, which nothing else needs parsed."""
    if b"+SKIP" not in saved:
        return
    text = Text(read_python(saved))
    module = Packages(tree).name_of(path)
    data, lines = text.data, text.lines
    around: list[tuple[int, str]] = []
    number, position = 1, 0
    for directive in _DIRECTIVE.finditer(data):
        for definition in _DEFINITION.finditer(b"\n" * (not position) + data[position : directive.start()]):
            width = len(definition[1])
            around = [*(each for each in around if each[0] < width), (width, definition[2].decode())]
        number, position = number + data.count(b"\n", position, directive.start()), directive.start()
        if first := _prompt_above(lines, number):
            width = len(lines[first - 1]) - len(lines[first - 1].lstrip())
            example = (_COMMENT.sub("", each).strip()[3:] for each in lines[first - 1 : number])
            condition = f"example == {' '.join(' '.join(example).split())!r}"
            names = [name for indent, name in around if indent < width]
            yield Site(
                path=path,
                line=first,
                end_line=number,
                kind="doctest.SKIP",
                form=_FORM,
                scope="::".join(names),
                condition=condition,
                terms=(condition,),
                guard=Unknown(condition),
                covers=(f"{path}::{'.'.join([module, *names])}",),
                source=text.excerpt(first, number),
            )


def _prompt_above(lines: list[str], number: int) -> int | None:
    """Return the first line of the example that a line belongs to."""
    while number > 1 and lines[number - 1].lstrip().startswith("..."):
        number -= 1
    return number if lines[number - 1].lstrip().startswith(">>>") else None
