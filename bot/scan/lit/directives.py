"""One lit test's directives, as sites and flaws."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import get_close_matches

from bot.conditions import ALWAYS, Atom, Constant, Unknown, When, every, signed_atoms
from bot.evidence.runners import LIT
from bot.logic import evaluate
from bot.model import Flaw, FlawKind, Form, Selector, Site, Suggestion, Test, TestId
from bot.scan.lit.checks import unread_checks
from bot.scan.lit.expression import (
    ExpressionError,
    Meaning,
    either,
    is_valid,
    opposite,
    parse,
)
from bot.scan.lit.script import GATES, LEADER, Directive, Line, LitScript, split_items
from bot.syntax.c_conditions import spell
from bot.table import Scan
from bot.text import join_words, quote

BROKEN, INEFFECTIVE = FlawKind.UNPARSABLE, FlawKind.SKIPS_NOTHING

_LOOKALIKE = re.compile(rf"{LEADER.pattern}\s*(?P<word>[XRUxru][\w-]{{3,30}})(?P<colon>\s*:|\s)(?P<rest>.*)")
_REMARK = re.compile(r"(?<=\S)\s+(?://+\s*|;\s*|#\s+|--?\s+|(?=#\d|https?://|\())")
_GLOB = re.compile(r"(?<=[\w=-])\*|\*(?=[\w-])")
_SINGLE_OPERATOR = re.compile(r"(?<![&|])([&|])(?![&|])")
_WORDS_FOR_OPERATORS = {"and": "&&", "or": "||"}
# Such a feature is left undefined on purpose, and says why: `rdar123456`, `fixme-linker`.
_AN_EXCUSE = re.compile(r"\d{4}|disable|broken|fixme|todo|never|issue|bug|flaky", re.IGNORECASE)
_NEAR_MISS = 0.87
# Repairs are tried only on lines that a person could have written.
_LONGEST_LINE = 500


class LitTest:
    def __init__(
        self, path: str, script: LitScript, meaning: Meaning, is_undefined: Callable[[str], bool]
    ) -> None:
        self._is_undefined = is_undefined
        self._path, self._script, self._meaning = path, script, meaning

    def scan(self) -> Scan:
        found = [*map(self._read, self._script.gates()), *self._other_errors()]
        found += [*self._unread(), *self._lookalikes(), *unread_checks(self._path, self._script)]
        return Scan(
            sites=tuple(item for item in found if isinstance(item, Site)),
            flaws=tuple(item for item in found if isinstance(item, Flaw)),
            tests=(Test(TestId(LIT.name, self._path), self._script.digest()),),
        )

    def _read(self, directive: Directive) -> Site | Flaw | None:
        first = directive.lines[0]
        keyword = first.keyword
        if not directive.items:
            if not first.is_deliberate or keyword in self._script.command_words:
                return None
            message = f"An empty `{keyword}:` does nothing."
            return self._flaw(INEFFECTIVE, first.number, message, "Name a feature, or remove the line.")
        try:
            parts = self._parts(directive)
        except ExpressionError as error:
            return self._broken(directive, error)
        if keyword != "REQUIRES" and directive.items in (["True"], ["TRUE"]):
            message = f"lit knows only `true`, in lower case, so this `{keyword}:` never applies."
            return self._flaw(INEFFECTIVE, first.number, message, "Write `true`.", _with(first, "true"))
        if keyword == "REQUIRES":
            return self._with_undefined(self._site(directive, opposite(every(parts))))
        return self._site(directive, either(parts))

    def _with_undefined(self, site: Site) -> Site:
        """A requirement that no configuration can meet switches the test off everywhere."""
        undefined: dict[Atom, bool] = {
            atom: False
            for atom, positive in signed_atoms(site.guard)
            if isinstance(atom, Unknown)
            and not positive
            and "{{" not in atom.text
            and self._is_undefined(atom.text)
        }
        if not undefined or not evaluate(site.guard, undefined.get):
            return site
        names = [atom.text for atom in undefined if isinstance(atom, Unknown)]
        flaw = Flaw(
            FlawKind.SKIPS_TOO_MUCH,
            " ".join(names),
            f"No lit configuration of this suite defines {join_words([quote(name) for name in names])}, "
            "so this test never runs.",
            "Correct the name, or add it to `config.available_features`.",
        )
        is_meant = any(map(_AN_EXCUSE.search, names))
        return replace(
            site, guard=ALWAYS, form=site.form._replace(gate=None), flaws=() if is_meant else (flaw,)
        )

    def _parts(self, directive: Directive) -> list[When]:
        keyword = directive.lines[0].keyword
        if directive.is_open:
            raise ExpressionError(f"it ends in a backslash, and no `{keyword}:` continues it")
        if "*" in directive.items and keyword != "XFAIL":
            raise ExpressionError("`*` works only in `XFAIL:`")
        parts = [parse("true" if item == "*" else item, self._meaning) for item in directive.items]
        return sorted(parts, key=spell)

    def _site(self, directive: Directive, expression: When) -> Site:
        first, last = directive.lines[0], directive.lines[-1]
        value = evaluate(expression.meaning)
        guard = expression.meaning if value is None else Constant(value)
        stands_alone = first.is_deliberate and last.number - first.number < len(directive.lines)
        # An ordinary requirement needs no excuse, so one nearby is another directive's.
        is_requirement = first.keyword == "REQUIRES" and guard != ALWAYS
        return Site(
            path=self._path,
            line=first.number,
            end_line=last.number,
            kind=f"lit.{first.keyword}",
            form=Form("requirement" if first.keyword == "REQUIRES" else None, takes_no_remark=True),
            effect="xfail" if first.keyword == "XFAIL" else "skip",
            condition=None if guard == ALWAYS else spell(expression).removeprefix("!!"),
            guard=guard,
            selectors=(Selector(TestId(LIT.name, self._path)),),
            comments=self._script.comments(first.number, last.number, yields=is_requirement),
            source=self._script.excerpt(first.number, last.number),
            removal=Suggestion(first.number, last.number, "") if stands_alone else None,
        )

    def _broken(self, directive: Directive, error: ExpressionError) -> Flaw:
        line = directive.lines[0]
        message = f"lit cannot parse this `{line.keyword}:` directive: {error}."
        if not line.is_deliberate:
            advice = f"lit reads `{line.keyword}:` anywhere on a line. Reword the text, or rename the prefix."
            return self._flaw(BROKEN, line.number, message, advice)
        advice = "Write only features, `!`, `&&`, `||` and `{{regex}}` here; put any remark on the next line."
        repair = _repair(line) if len(directive.lines) == 1 else None
        if directive.items == ["*"] and line.keyword == "UNSUPPORTED":
            advice, repair = "Write `true` to switch the test off everywhere.", _with(line, "true")
        return self._flaw(BROKEN, line.number, message, advice, repair)

    def _other_errors(self) -> Iterator[Flaw]:
        last_run = self._script.with_keyword("RUN")[-1]
        if last_run.rest.rstrip().endswith("\\"):
            message = (
                "lit cannot parse this `RUN:` directive: it ends in a backslash, and nothing continues it."
            )
            yield self._flaw(
                BROKEN, last_run.number, message, "Remove the backslash, or add the next `RUN:`."
            )
        for index, line in enumerate(self._script.with_keyword("ALLOW_RETRIES")):
            if index or not re.fullmatch(r"\s*[-+]?\d[\d_]*\s*", line.rest):
                message = "lit accepts one `ALLOW_RETRIES:` in a test, with one whole number."
                yield self._flaw(BROKEN, line.number, message, "Keep one such line, with only the number.")

    def _unread(self) -> Iterator[Flaw]:
        for line in self._script.unread:
            is_gate = line.keyword in GATES and line.keyword not in self._script.command_words
            if is_gate and line.is_deliberate and _is_list(line.rest):
                message = f"lit stops reading at `END.` on line {self._script.end}, so it never sees this."
                yield self._flaw(INEFFECTIVE, line.number, message, "Move the directive above that line.")

    def _lookalikes(self) -> Iterator[Flaw]:
        script = self._script
        for number, text in enumerate(script.lines[: script.end], 1):
            match = _LOOKALIKE.match(text) if len(text) < _LONGEST_LINE else None
            if not match or number in script.keywords or not (keyword := self._meant(match, number)):
                continue
            rest = match["rest"].strip()
            if rest.strip(", ").lower() == "true" or ("*" in split_items(rest) and keyword != "XFAIL"):
                rest = "true"
            is_clear = len(match["word"]) <= len(keyword) + 1 and (keyword, rest) != ("REQUIRES", "true")
            written = text[match.start("word") : match.end("colon")].strip()
            yield self._flaw(
                INEFFECTIVE,
                number,
                f"lit does not read {quote(written)} as a directive, so this line does nothing.",
                f"Write exactly `{keyword}:`, with the colon straight after it.",
                Suggestion(number, number, f"{text[: match.start('word')]}{keyword}: {rest}")
                if is_clear
                else None,
            )

    def _meant(self, match: re.Match[str], number: int) -> str | None:
        """Return the keyword that a comment was surely meant to start with."""
        word, rest = match["word"], match["rest"].strip()
        stem = word.partition("-")[0]
        is_wildcard = rest in ("*", "true")
        if not (word.isupper() or is_wildcard) or {word, stem} & self._script.command_words:
            return None
        if is_wildcard and stem in GATES:
            return stem
        if ":" not in match["colon"] and not is_wildcard:
            # Without a colon, a heading such as "UNSUPPORTED ops" would parse too.
            is_among_directives = number - 1 in self._script.keywords or number + 1 in self._script.keywords
            if word not in GATES or not (is_among_directives or re.search(r"\w[-=]\S|[&|{]", rest)):
                return None
        if not _is_list(rest) or re.search(r"\d", word):
            return None
        return next(iter(get_close_matches(word.upper(), GATES, 1, _NEAR_MISS)), None)

    def _flaw(
        self, kind: FlawKind, line: int, message: str, advice: str, suggestion: Suggestion | None = None
    ) -> Flaw:
        source = self._script.excerpt(line, line)
        leader = LEADER.match(source)
        key = "".join(source[leader.end() if leader else 0 :].split())
        return Flaw(kind, key, message, advice, suggestion).at(self._path, self._script, line, line)


def _is_list(text: str) -> bool:
    items = split_items(text)
    return bool(items) and all(item == "*" or is_valid(item) for item in items)


def _with(line: Line, *texts: str) -> Suggestion:
    """Give the directive other text; any further texts go on lines of their own."""
    return Suggestion(
        line.number, line.number, f"{line.before}{line.keyword}: " + f"\n{line.before}".join(texts)
    )


def _repair(line: Line) -> Suggestion | None:
    """Mend the usual slips: a remark after the expression, a glob, and another language's operators."""
    if len(line.rest) > _LONGEST_LINE or "{{" in line.rest or "/*" in line.before:
        return None
    text, *remark = _REMARK.split(line.rest.strip(), maxsplit=1)
    if text.startswith("* ") and not re.search("[&|,]", text) and not remark:
        text, remark = "*", [text[2:].strip()]
    text = _SINGLE_OPERATOR.sub(r"\1\1", _GLOB.sub("{{.*}}", text))
    text = " ".join(_WORDS_FOR_OPERATORS.get(word, word) for word in text.split())
    if text == "*" and line.keyword == "UNSUPPORTED":
        text = "true"
    text = "true" if text.strip(", ").lower() == "true" else text
    if not _is_list(text) or ("*" in split_items(text) and line.keyword != "XFAIL"):
        return None
    # A remark that looks like a directive would become one on its own line.
    return None if any(LitScript(each).live for each in remark) else _with(line, text, *remark)
