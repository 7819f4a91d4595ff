"""`#[ignore]`, `#[cfg]` and early returns in Rust tests."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from tree_sitter import Node

from bot.conditions import ALWAYS, NEVER, When, negate
from bot.errors import UnreadableError
from bot.model import Form, Selector, Site, Suggestion, Test
from bot.scan.base import ScanRequest
from bot.scan.braces.branches import Branch, Branches
from bot.scan.braces.edits import with_text, without_statement
from bot.scan.braces.files import scan_each
from bot.scan.braces.silent import TestTalk, commented_test
from bot.scan.braces.sites import Span
from bot.scan.braces.systems import Systems
from bot.scan.rust.guards import RustMeaning
from bot.scan.rust.modules import MAY_GATE_A_MODULE, commented_modules, declarers, gated_modules
from bot.scan.rust.outline import MAY_HOLD_TESTS, Attribute, Meta, RustFile, RustItem, given_by
from bot.scan.silent_forms import EARLY_RETURN
from bot.snapshot import Tree
from bot.syntax.braces import around, digest_of, is_text, parts, spelled, written_text
from bot.table import Scan
from bot.text import decode
from bot.versions.packages import CARGO, home_of

_CFG = Form(gate="requirement", is_routine=True, noun="`cfg` attribute")
_COMMENTED_MODULE = Form(harm="This module is commented out, so no report will mention its tests.")
_MACRO = re.compile(rb"\b\w++(?=!\s*\()")
_TALK = TestTalk(
    check=re.compile(rb"assert|panic!|check|verify"),
    talk=re.compile(rb"(?:\w+::)?(?:e?println|warn|info|debug)!|#\["),
    bare_return=re.compile(rb"\breturn(?: Ok\(\(\)\))?[ \t]*[,;}\n]"),
)
_COMMENTED = re.compile(
    rb"^[ \t]*(?://|/\*)?[ \t]*(#\[(?:\w+::)?test\b)[^;{]{0,300}?\bfn\s+(\w+)\(", re.MULTILINE
)


def scan_files(request: ScanRequest) -> Scan:
    found = scan_each(request, lambda path: _scan_file(path, request))
    holders, context = {test.id.path for test in found.tests}, list[Site]()
    above = {each for path in holders for each in declarers(path, request.tree)}
    for path in sorted(above.difference(request.paths)):
        with suppress(UnreadableError):
            if MAY_GATE_A_MODULE.search(text := decode(request.tree.read(path))):
                sites = _sites_of(RustFile(path, text, request.vocabulary), request.tree)
                context += (s for s in sites if any(each.place.path in holders for each in s.selectors))
    return replace(found, context=tuple(context))


def _sites_of(file: RustFile, tree: Tree) -> Iterator[Site]:
    elsewhere = gated_modules(file, tree)
    for item in file.root.inside():
        paths = elsewhere.get(item, [])
        files = [Selector(file.id_of(file.root)._replace(path=path)) for path in paths]
        for site in _RustSites(file, item).find() if paths or item.tests() else ():
            covers = (*site.covers, *paths) if site.covers else ()
            yield replace(site, selectors=(*site.selectors, *files), covers=covers)
    for span, paths in commented_modules(file, tree).items():
        files = [Selector(file.id_of(file.root)._replace(path=path)) for path in paths]
        yield replace(
            file.page.site("commented-out", span, (), files), effect="silent", form=_COMMENTED_MODULE
        )


def _scan_file(path: str, request: ScanRequest) -> Scan:
    text = decode(request.tree.read(path))
    if not (MAY_HOLD_TESTS.search(text) or MAY_GATE_A_MODULE.search(text)):
        return Scan()
    file = RustFile(path, text, request.vocabulary)
    source, home = file.source, home_of(path, CARGO, request.tree)
    tests = tuple(
        Test(
            test,
            digest_of(first.body or first.start, source),
            line=source.line_of(first.start.start_byte),
            home=home,
        )
        for test, (first, *_) in file.tests.by_id.items()
    )
    return Scan.join([Scan(tuple(_sites_of(file, request.tree)), tests=tests), *_commented_tests(file)])


class _RustSites:
    """The sites of one item."""

    def __init__(self, file: RustFile, item: RustItem) -> None:
        self._file, self._source, self._item = file, file.source, item

    def find(self) -> Iterator[Site]:
        for attribute in self._item.attributes:
            meta = attribute.meta
            if meta.name == "cfg" and meta.inner:
                yield from self._cfg(attribute)
            for given in given_by(meta) if self._item.is_test else ():
                if given.name == "ignore":
                    yield self._ignore(attribute, given)
        if self._item.is_test and (body := self._item.body) and body.type == "block":
            yield from self._early_ends(body)

    def _site(self, kind: str, span: Span, guards: Sequence[Branch], meaning: RustMeaning) -> Site:
        file, item = self._file, self._item
        site = file.page.site(kind, span, guards, file.tests.selectors(item.tests()), "::".join(item.names))
        systems = Systems("target_os", file.vocabulary.rust_systems, file.vocabulary)
        flaws = tuple(systems.flaw(each, site, self._source) for each in meaning.mistaken)
        # A macro is no place that a runner knows.
        is_place = item.is_test or item.body is not None
        return replace(site, covers=(str(file.id_of(item)),) if is_place else (), flaws=flaws)

    def _cfg(self, attribute: Attribute) -> Iterator[Site]:
        meaning, needed = RustMeaning(self._file), attribute.meta.inner[0]
        branch = meaning.branch(needed)
        text = (
            meaning.spelled(needed.inner[0])
            if needed.name == "not" and needed.inner
            else f"not({branch.when.terms[0]})"
        )
        guard = Branch(When((text,), negate(branch.when.meaning)), attribute.span[0])
        if guard.when.meaning != NEVER or meaning.mistaken:
            site = self._site("cfg", attribute.span, [guard], meaning)
            # Without `test` in it, the code would be built into the program.
            removal = None if re.search(r"\btest\b", text) else with_text(attribute.span, "", self._source)
            # At the top of a file, what stands above it is the licence.
            above = self._source.comments(site.line, site.line - 1) if self._item == self._file.root else []
            comments = tuple(each for each in site.comments if each not in above)
            yield replace(site, form=_CFG, removal=removal, comments=comments)

    def _ignore(self, attribute: Attribute, ignore: Meta) -> Site:
        meaning, meta = RustMeaning(self._file), attribute.meta
        guards = [meaning.branch(meta.inner[0])._replace(offset=attribute.span[0])] if meta != ignore else []
        # In rstest an attribute belongs to the case below it.
        later = self._item.attributes[self._item.attributes.index(attribute) :]
        if case := next((each for each in later if each.meta.name.partition("::")[0] == "case"), None):
            guards.append(
                Branch.doubt(
                    " ".join(self._source.data[slice(*case.span)].decode().split()), attribute.span[0]
                )
            )
        site = self._site("ignore", attribute.span, guards, meaning)
        comments = tuple(dict.fromkeys([*self._source.comments_above(self._item.start), *site.comments]))
        after = self._source.data[attribute.span[1] :].partition(b"\n")[0].decode().partition("//")[2].strip()
        reason = written_text(ignore.value, self._source) if ignore.value else after
        return replace(
            site,
            reason=" ".join(reason.split()) or None,
            comments=comments,
            lacks_reason=not (reason or comments or self._item.is_empty) and site.guard == ALWAYS,
            is_placeholder=self._item.is_empty,
            removal=self._without(attribute, ignore),
        )

    def _without(self, attribute: Attribute, ignore: Meta) -> Suggestion:
        listed = attribute.meta.inner
        if len(listed) <= 2:
            return with_text(attribute.span, "", self._source)
        return with_text((listed[listed.index(ignore) - 1].span[1], ignore.span[1]), "", self._source)

    def _early_ends(self, body: Node) -> Iterator[Site]:
        for end in _TALK.early_returns(body, self._source):
            yield self._early_end("early-return", end, body)
        for match in self._source.find(_MACRO, body):
            name, call = match[0].decode(), self._source.node_at(match.start()).parent
            is_known = any(re.fullmatch(each, name) for each in self._file.vocabulary.rust_skip_macros)
            if is_known and call and call.parent and call.parent.type == "expression_statement":
                given = parts(parts(call)[-1])
                own = [] if name == "skip" else [Branch.unknown(spelled(call, self._source), call.start_byte)]
                reason = (
                    written_text(given[0], self._source) if given and not own and is_text(given[0]) else None
                )
                site = self._early_end(f"{name}!", call.parent, body, *own)
                # The project has chosen this way, and its macro says why.
                form = EARLY_RETURN._replace(gate="requirement")
                yield replace(site, reason=reason, is_indirect=True, form=form, comments=())

    def _early_end(self, kind: str, end: Node, body: Node, *own: Branch) -> Site:
        meaning = RustMeaning(self._file)
        built_if = [meaning.branch(meta) for meta in self._statement_conditions(end, body)]
        guards = [*built_if, *Branches(self._source, meaning).reached(end, body), *own]
        site = self._site(kind, end.byte_range, guards, meaning)
        removal = None if built_if else without_statement(end, self._source)
        return replace(site, effect="silent", form=EARLY_RETURN, removal=removal)

    def _statement_conditions(self, end: Node, body: Node) -> Iterator[Meta]:
        """A statement can have a `#[cfg]` of its own."""
        for node in takewhile(lambda each: each != body, (end, *around(end))):
            if (before := node.prev_named_sibling) and before.type == "attribute_item":
                metas = self._file.metas(parts(before)[0].children)
                yield from (meta.inner[0] for meta in metas if meta.name == "cfg" and meta.inner)


def _commented_tests(file: RustFile) -> Iterator[Scan]:
    source = file.source
    for match in _COMMENTED.finditer(source.data):
        start = match.start(1)
        if source.in_comment(start) and not source.text(source.node_at(start)).startswith(("/**", "/*!")):
            holders = (
                e for e in file.root.inside() if e.body and e.body.start_byte <= start < e.body.end_byte
            )
            *_, holder = file.root, *holders
            test = file.id_of(holder).inner(match[2].decode())
            if test not in file.tests.by_id and not holder.is_test:
                yield commented_test(file.page, match.span(1), test)
