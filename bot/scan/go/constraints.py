"""Build constraints: `go test` leaves a file out, without a word, where they do not hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tree_sitter import Node

from bot.conditions import NEVER, Condition, Unknown, VersionCheck, When, all_of
from bot.model import Form, Selector, Site
from bot.scan.braces.branches import Branch, Branches
from bot.scan.braces.edits import with_text
from bot.scan.go.outline import GoFile
from bot.syntax.braces import parts
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import on_system, on_unix

_FORM = Form(gate="requirement", is_routine=True, noun="build constraint")
_LINE = re.compile(rb"^//go:build[ \t]+(.+)", re.MULTILINE)
# Go still obeys these where they stand alone.
_OLDER_LINES = re.compile(rb"(?:\n// ?\+build .*)+")
_ARCHITECTURES = (
    *("386", "amd64", "arm", "arm64", "loong64", "mips", "mipsle", "mips64", "mips64le", "ppc64", "ppc64le"),
    *("riscv64", "s390x", "wasm"),
)
# By custom nobody sets these.
_NEVER_SET = ("ignore", "never", "false", "disabled", "skip")


def constraints(file: GoFile, selectors: Sequence[Selector], vocabulary: Vocabulary) -> Iterator[Site]:
    source = file.source
    code = parts(source.root)
    for match in _LINE.finditer(source.data, 0, code[0].start_byte if code else 0):
        guard = _needed(match[1].decode(), match.start(), vocabulary).negated()
        site = file.page.site("go:build", match.span(), [guard], selectors)
        # What stands above it is the licence, and not why it is there.
        remarks = tuple(source.comments(site.line, site.line + 1)[-2:])
        older = _OLDER_LINES.match(source.data, match.end())
        removal = with_text((match.start(), older.end() if older else match.end()), "", source)
        yield replace(site, form=_FORM, comments=remarks, removal=removal)
    *_, before_last, last = ("", "", *file.path.rpartition("/")[2].removesuffix("_test.go").split("_")[1:])
    tags = [last] if last in (*vocabulary.go_systems, *_ARCHITECTURES) else []
    if last in _ARCHITECTURES and before_last in vocabulary.go_systems:
        tags.insert(0, before_last)
    if tags:
        guard = Branch(
            When((" && ".join(tags),), all_of(_tag(each, vocabulary) for each in tags)), 0
        ).negated()
        yield replace(file.page.site("file-suffix", (0, 1), [guard], selectors), form=_FORM, comments=())


def _needed(expression: str, offset: int, vocabulary: Vocabulary) -> Branch:
    """With each tag in quotes it is a Go expression."""
    quoted = re.sub(r"[\w.]+", r'"\g<0>"', expression)
    source = GoFile("", f"var x = ({quoted})\n").source
    text = " ".join(expression.split())
    if source.root.has_error:
        return Branch.unknown(text, offset)

    def meaning(node: Node) -> Condition | None:
        return _tag(source.text(node)[1:-1], vocabulary) if node.type.endswith("string_literal") else None

    value = source.node_at(len("var x = ")).parent or source.root
    return Branch(When((text,), Branches(source, meaning).condition(value)), offset)


def _tag(name: str, vocabulary: Vocabulary) -> Condition:
    if name in vocabulary.go_systems:
        return on_system(name, vocabulary)
    if release := re.fullmatch(r"go1\.(\d{1,4})", name):
        return VersionCheck("go", ">=", (1, int(release[1])))
    if name == "unix":
        return on_unix(vocabulary)
    return NEVER if name in _NEVER_SET else Unknown(name)
