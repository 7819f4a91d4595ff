import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.conditions import ALWAYS
from bot.logic import evaluate
from bot.scan.lit.scanner import SCANNER
from bot.snapshot import Tree
from tests.support import apply_suggestion, review_diff, rule_of, scan_with

CONFIG = {"test/lit.cfg.py": 'config.suffixes = [".mlir"]\nconfig.excludes = ["old"]'}
PATH = "test/a.mlir"
FEATURES = ("a", "gfx90a", "target=x86_64-linux")
# What lit 18 and 23 report for a test that has these lines and a failing command.
PROBES = [
    ("XFAIL: *", "XFAIL"),
    ("XFAIL:*", "XFAIL"),
    ("XFAIL: true", "XFAIL"),
    ("XFAIL: *, b", "XFAIL"),
    ("XFAIL:", "FAIL"),
    ("XFAIL: b, a", "XFAIL"),
    ("XFAIL: * broken", "UNRESOLVED"),
    ("XFAIL: * && a", "UNRESOLVED"),
    ("XFAIL *", "FAIL"),
    ("XFAIL : *", "FAIL"),
    ("xfail: *", "FAIL"),
    ("XFAILS: *", "FAIL"),
    ("X-FAIL: *", "FAIL"),
    ("XFAIL-gfx90a: *", "FAIL"),
    ("UNSUPPORTED: *", "UNRESOLVED"),
    ("REQUIRES: *", "UNRESOLVED"),
    ("UNSUPPORTED: true", "UNSUPPORTED"),
    ("UNSUPPORTED: True", "FAIL"),
    ("UNSUPPORTED: false", "FAIL"),
    ("UNSUPPORTED:", "FAIL"),
    ("UNSUPPORTED: b, a", "UNSUPPORTED"),
    ("UNSUPPORTED: linux", "FAIL"),
    ("UNSUPPORTED: target={{.*}}", "UNSUPPORTED"),
    ("UNSUPPORTED: {{.*}}", "UNSUPPORTED"),
    ("UNSUPPORTED: gfx9", "FAIL"),
    ("UNSUPPORTED: gfx9{{.*}}", "UNSUPPORTED"),
    ("UNSUPPORTED: gfx9*", "UNRESOLVED"),
    ("UNSUPPORTED: gfx9{{[0-9a]{1,2} ?}}", "UNRESOLVED"),
    ("UNSUPPORTED: {{(}}", "UNRESOLVED"),
    ("UNSUPPORTED: broken on main", "UNRESOLVED"),
    ("UNSUPPORTED: a || !a", "UNSUPPORTED"),
    ("UNSUPORTED: a", "FAIL"),
    ("REQUIRES: false", "UNSUPPORTED"),
    ("REQUIRES: disabled", "UNSUPPORTED"),
    ("REQUIRES: true", "FAIL"),
    ("REQUIRES: a, b", "UNSUPPORTED"),
    ("REQUIRES: a || b", "FAIL"),
    ("REQUIRES: a b", "UNRESOLVED"),
    ("REQUIRES: a & b", "UNRESOLVED"),
    ("REQUIRES: A", "UNSUPPORTED"),
    ("REQUIRES: a // why", "UNRESOLVED"),
    ("REQUIRES: a && !a", "UNSUPPORTED"),
    ("REQUIRES: b || \\\nREQUIRES: a", "FAIL"),
    ("REQUIRE: b", "FAIL"),
    ("REQUIRED: b", "FAIL"),
    ("COM: XFAIL: *", "XFAIL"),
    ("TODO drop XFAIL: *", "XFAIL"),
    ("CHECK-UNSUPPORTED: a", "UNSUPPORTED"),
    ("NOT_REQUIRES: b", "UNSUPPORTED"),
    ("RUN: echo XFAIL: *", "FAIL"),
    ("END.\nXFAIL: *", "FAIL"),
    ("END. x\nXFAIL: *", "XFAIL"),
    ("THE BACKEND.\nXFAIL: *", "FAIL"),
    ("XFAIL: *\nREQUIRES: b", "UNSUPPORTED"),
    ("ALLOW_RETRIES: 2", "FAIL"),
]


def text_of(lines):
    return "".join(f"// {line}\n" for line in ["RUN: false", *lines.split("\n")])


def scan(content, path=PATH):
    tree = Tree.of(CONFIG | {path: content})
    return scan_with(SCANNER, tree, [path])


def outcome(found):
    def has_feature(atom):
        return any(re.fullmatch(atom.text.replace("{{", "(").replace("}}", ")"), name) for name in FEATURES)

    if any(rule_of(flaw) == "broken-directive" for flaw in found.flaws):
        return "UNRESOLVED"
    effects = {site.effect for site in found.sites if evaluate(site.guard, has_feature)}
    return "UNSUPPORTED" if "skip" in effects else "XFAIL" if effects else "FAIL"


@pytest.mark.parametrize(("lines", "expected"), PROBES)
def test_agrees_with_lit(lines, expected):
    assert outcome(scan(text_of(lines))) == expected


@pytest.mark.parametrize(
    ("lines", "rule", "mended"),
    [
        ("UNSUPPORTED: *", "broken-directive", "UNSUPPORTED: true"),
        ("UNSUPPORTED: gfx9*", "broken-directive", "UNSUPPORTED: gfx9{{.*}}"),
        ("REQUIRES: a & b or c", "broken-directive", "REQUIRES: a && b || c"),
        ("REQUIRES: a // why", "broken-directive", "REQUIRES: a\nwhy"),
        ("XFAIL: * #12", "broken-directive", "XFAIL: *\n#12"),
        ("XFAIL: * is broken", "broken-directive", "XFAIL: *\nis broken"),
        ("XFAIL: * // see END.", "broken-directive", None),
        ("UNSUPPORTED: broken on main", "broken-directive", None),
        ("REQUIRES: *", "broken-directive", None),
        ("REQUIRES: a \\", "broken-directive", None),
        ("REQUIRES: a \\\nREQUIRES:\nREQUIRES: b", "broken-directive", None),
        ("REQUIRES: {{a{99999999999999999999}x}}", "broken-directive", None),
        ("CHECK-UNSUPPORTED: error: no", "broken-directive", None),
        ("RUN: echo \\", "broken-directive", None),
        ("ALLOW_RETRIES: twice", "broken-directive", None),
        ("XFAIL *", "ineffective-skip", "XFAIL: *"),
        ("XFAIL : *", "ineffective-skip", "XFAIL: *"),
        ("XFAIL ,True", "ineffective-skip", "XFAIL: true"),
        ("UNSUPORTED: a, *", "ineffective-skip", "UNSUPPORTED: true"),
        ("XFAIL: True // why", "broken-directive", "XFAIL: true\nwhy"),
        ("xfail: *", "ineffective-skip", "XFAIL: *"),
        ("X-FAIL: *", "ineffective-skip", "XFAIL: *"),
        ("REQUIRED: b", "ineffective-skip", "REQUIRES: b"),
        ("REQUIRES asserts", "ineffective-skip", "REQUIRES: asserts"),
        ("UNSUPORTED: a", "ineffective-skip", "UNSUPPORTED: a"),
        ("UNSUPPORTED: True", "ineffective-skip", "UNSUPPORTED: true"),
        ("XFAIL-gfx90a: *", "ineffective-skip", None),
        ("XFAIL:", "ineffective-skip", None),
        ("END.\nXFAIL: *", "ineffective-skip", None),
    ],
)
def test_mistakes_and_their_repairs(lines, rule, mended):
    text = text_of(lines)
    (flaw,) = scan(text).flaws
    assert rule_of(flaw) == rule
    assert (flaw.suggestion and apply_suggestion(text, flaw.suggestion)) == (mended and text_of(mended))


@pytest.mark.parametrize(
    "lines",
    [
        "requires asserts",
        "Required: b",
        "REQUIRED for the next pass",
        "\nUNSUPPORTED ops",
        "UNSUPPORTED-TYPE: error",
        "SUPPORTED: a",
        "RUN: FileCheck --check-prefix=REQUIRED\nREQUIRED: b",
        "END.\nCHECK-UNSUPPORTED: a",
    ],
)
def test_ordinary_comments_are_left_alone(lines):
    found = scan(text_of(lines))
    assert (found.sites, found.flaws) == ((), ())


@pytest.mark.parametrize(
    "lines",
    ["XFAIL: *", "UNSUPPORTED: target={{.*}}", "REQUIRES: false", "REQUIRES: a, !a", "UNSUPPORTED: b, true"],
)
def test_unconditional_forms(lines):
    (site,) = scan(text_of(lines)).sites
    assert (site.guard, site.condition) == (ALWAYS, None)


def test_comments_beside_the_block_belong_to_it():
    text = "// far\n\n// above\n" + text_of("XFAIL: *\nREQUIRES: a\nbelow\nCHECK: #1\nfar")
    assert scan(text).sites[0].comments == ("above", "below")


@pytest.mark.parametrize(
    "path", ["test/a.md", "test/Inputs/a.mlir", "test/old/a.mlir", "docs/a.mlir", "test/external/a.mlir"]
)
def test_only_files_that_lit_runs_are_judged(path):
    assert scan(text_of("UNSUPPORTED: *"), path).flaws == ()


def test_a_requirement_does_not_borrow_an_excuse():
    sites = scan(text_of("REQUIRES: a\ncrashes there\nUNSUPPORTED: b")).sites
    assert [site.comments for site in sites] == [(), ("crashes there",)]


def test_a_file_without_a_command_is_no_test():
    assert scan("// UNSUPPORTED: *\n").flaws == ()


def test_respelling_changes_nothing():
    diff = " // RUN: x\n-// REQUIRES: (b&&c),a\n+; REQUIRES: a, b && \\\n+; REQUIRES: c"
    assert review_diff(CONFIG | {PATH: diff}).comparison.changes == ()


def test_a_system_feature_is_a_platform():
    review = review_diff(CONFIG | {PATH: " // RUN: x\n+// UNSUPPORTED: system-windows"})
    after = {row.platform: row.after for row in review.comparison.coverage.rows}
    assert after == {"linux": "runs", "macos": "runs", "windows": "skipped"}


@pytest.mark.parametrize("expression", ["(" * 500 + "a" + ")" * 500, "!" * 5000 + "a"])
def test_deep_nesting_is_not_analysed(expression):
    (item,) = scan(text_of(f"REQUIRES: {expression}")).not_analysed
    assert "nested deeper" in item.why


def test_endless_continuations_are_not_analysed():
    (item,) = scan(text_of("REQUIRES: a\\\n" * 2000)).not_analysed
    assert "1,000 lit directives" in item.why


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_and_line_end(encoding):
    text = text_of("XFAIL: *\ncafé\nREQUIRES: a b")
    assert scan(text.replace("\n", "\r\n").encode(encoding)) == scan(text)


WORDS = [
    "XFAIL:",
    "REQUIRES:",
    "UNSUPPORTED:",
    "XFAIL",
    "END.",
    "\n// ",
    "{{",
    "}}",
    "&&",
    "||",
    "True",
    "//",
]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from([*WORDS, *"a*!(),&\\ #"]), max_size=10))
def test_a_repair_leaves_no_mistake_on_its_line(words):
    text = text_of("XFAIL: " + "".join(words))
    for flaw in scan(text).flaws:
        if flaw.suggestion:
            mended = scan(apply_suggestion(text, flaw.suggestion))
            assert flaw.line not in [other.line for other in mended.flaws]
