import pytest

from bot.conditions import ALWAYS
from bot.logic import evaluate, on
from bot.scan.gtest.scanner import SCANNER
from bot.snapshot import Tree
from bot.vocabulary import load_vocabulary
from tests.support import apply_suggestion, review_diff, scan_with, spelled

PATH = "test/tile_test.cc"


def scan(content):
    tree = Tree.of({PATH: content})
    return scan_with(SCANNER, tree, [PATH])


def names(site):
    return [test.short_name for test in site.tests]


@pytest.mark.parametrize(
    "text",
    [
        "TEST(Tile, DISABLED_Wide) {}",
        "TEST_F(DISABLED_Tile, Wide) {}",
        "TEST(Tile, DISABLED_Wide) NO_LOCK_CHECKS TIMEOUT(5) {}",
        "TEST(Tile, Wide) NO_LOCK_CHECKS { GTEST_SKIP(); }",
        "// TEST(Tile, Wide) {\n//   f();\n// }",
        "/*\nTEST_F(Tile,\n       Wide) {\n}\n*/",
        "XLA_TEST_P(Tile,\n  DISABLED_Wide)\n{}",
        "namespace {\n#ifdef GPU\nTYPED_TEST(Tile, DISABLED_Wide) {}\n#endif\n}",
        "TEST_P(Tile, Wide) {}\nINSTANTIATE_TEST_SUITE_P(DISABLED_All, Tile, Values(1));",
        "#if 0\nTEST(Tile, Wide) { GTEST_SKIP(); }\n#endif",
    ],
)
def test_switched_off_everywhere(text):
    (site,) = scan(text).sites
    assert (names(site), site.guard) == (["Tile::Wide"], ALWAYS)


def test_mentions_are_no_sites():
    text = """// As in TEST(A, DISABLED_B) {}
    TEST(A, DISABLEDC) { f("GTEST_SKIP()", R"(
      TEST(A, DISABLED_D) {})"); /* GTEST_SKIP(); */ }"""
    found = scan(text)
    assert (found.sites, [str(test.id) for test in found.tests]) == ((), [f"{PATH}::A::DISABLEDC"])


@pytest.mark.parametrize(
    "text",
    [
        "#ifdef _WIN32\n#define MAYBE_B DISABLED_B\n#else\n#define MAYBE_B B\n#endif\nTEST(A, MAYBE_B) {}",
        "#if !defined _WIN32\nTEST(A, B) {}\n#else\nTEST(A, DISABLED_B) {}\n#endif\n",
        "#ifdef _WIN32\nTEST(A, DISABLED_B)\n#else\nTEST(A, B)\n#endif\n{ f(); }",
        "#ifdef _WIN32\nTEST(A, DISABLED_B) SLOW {\n#else\nTEST(A, B) SLOW {\n#endif\n f(); }",
        "TEST(A, B) {\n#ifndef _WIN32 // why\n  f();\n#else\n  GTEST_SKIP();\n#endif\n}",
    ],
)
def test_switched_off_on_one_platform(text):
    (site,) = scan(text).sites
    assert (names(site), site.condition) == (["A::B"], "defined(_WIN32)")
    assert [evaluate(site.guard, on({"os": name})) for name in ("windows", "linux")] == [True, False]


@pytest.mark.parametrize(
    ("body", "condition"),
    [
        ("if ( !Has( 1,2 ) ) GTEST_SKIP();", "!Has(1, 2)"),
        ("if (a||b) { if (c) { GTEST_SKIP(); } }", "(a || b) && c"),
        ("if (!a) f(); else if (n<2) { GTEST_SKIP(); }", "a && n < 2"),
        ("if (n<2) f(); else GTEST_SKIP();", "!(n < 2)"),
        ("try { f(); } catch (...) { GTEST_SKIP(); }", "catch (...)"),
        ("if (ok) return;\n GTEST_SKIP();", None),
    ],
)
def test_guarded_skips(body, condition):
    (site,) = scan(f"TEST(A, B) {{ {body} }}").sites
    assert (site.condition, evaluate(site.guard), site.lacks_reason) == (condition, None, False)


@pytest.mark.parametrize(
    "body",
    [
        "for (auto d : devices) GTEST_SKIP();",
        "switch (n) { case 1: GTEST_SKIP(); }",
        "Run([&] { GTEST_SKIP(); });",
        "ON_OLD_GPU(device) { GTEST_SKIP(); }",
        "if (auto s = Open(); !s.ok()) GTEST_SKIP();",
    ],
)
def test_a_skip_that_may_not_be_reached(body):
    (site,) = scan(f"TEST(A, B) {{ {body} }}").sites
    assert evaluate(site.guard) is None


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ('GTEST_SKIP() << "needs " \n "the \\"new\\" " << unit.name();', 'needs the "new" {unit.name()}'),
        ('return GTEST_SKIP_("old");', "old"),
        ("GTEST_SKIP();", None),
    ],
)
def test_reasons(statement, reason):
    (site,) = scan(f"TEST(A, B) {{ {statement} }}").sites
    assert (site.reason, site.lacks_reason, site.guard) == (reason, reason is None, ALWAYS)


@pytest.mark.parametrize(
    "fixture",
    [
        "class Base : public ::testing::Test { void SetUp() override { GTEST_SKIP(); } };",
        "class Base : public Test { void SetUp() override; };\nvoid Base::SetUp() { GTEST_SKIP(); }",
    ],
)
def test_set_up_reaches_the_fixtures_that_run_it(fixture):
    text = f"""{fixture}
    class Keeps : public Base {{}};
    class Calls : public Keeps {{ void SetUp() override {{ Keeps::SetUp(); }} }};
    class Replaces : public Base {{ void SetUp() override {{}} }};
    using Alias = Base;
    """ + "".join(
        f"TEST_F({name}, T) {{}}\n" for name in ("Base", "Keeps", "Calls", "Replaces", "Alias", "Other")
    )
    (site,) = scan(text).sites
    assert (site.scope, names(site)) == ("Base::SetUp", ["Base::T", "Keeps::T", "Calls::T", "Alias::T"])


@pytest.mark.parametrize(
    "helper",
    ['void Need() { GTEST_SKIP() << "no"; }', '#define Need() \\\n  if (!gpu) GTEST_SKIP() << "no"'],
)
def test_helpers_and_macros_reach_their_users(helper):
    (site,) = scan(f"{helper}\nTEST(A, B) {{ Need(); }}\nTEST(A, C) {{}}").sites
    assert (names(site), site.reason, evaluate(site.guard)) == (["A::B"], "no", None)


def test_comments_on_the_site_and_its_guard():
    text = """// far

    /* first
     * second */
    TEST(A, DISABLED_B) {  // beside
      // guard
      if (f("http://x")) {
        GTEST_SKIP();  // skip
      }
    }"""
    assert [site.comments for site in scan(text).sites] == [("first", "second", "beside"), ("guard", "skip")]


def test_enabling_keeps_the_identity():
    text = "TEST(A, DISABLED_B) { f(); }"
    enabled = apply_suggestion(text, scan(text).sites[0].removal)
    assert spelled(review_diff({PATH: f"-{text}\n+{enabled}"}).comparison.coverage.enabled) == (
        f"{PATH}::A::B",
    )


def test_a_commented_out_test_is_not_enabled():
    comparison = review_diff({PATH: " int x;\n-TEST(A, DISABLED_B) {}\n+// TEST(A, B) {}"}).comparison
    changes = {(change.change, change.site.kind) for change in comparison.changes}
    assert changes == {("removed", "DISABLED_"), ("added", "commented-out")}
    assert comparison.coverage.enabled == ()


def test_reformatting_changes_nothing():
    diff = '-TEST(A,B){if(a&&!b)GTEST_SKIP()<<"x y";}\n'
    diff += '+TEST(A, B) {\n+  if (a) if (!b) {\n+GTEST_SKIP() << "x " "y";}}'
    assert review_diff({PATH: diff}).comparison.changes == ()


@pytest.mark.parametrize("body", ["{" * 5000, "\n#if A" * 500 + "\n", "if (" + "!" * 5000 + "a)"])
def test_deep_nesting_is_not_analysed(body):
    (item,) = scan(f"TEST(A, B) {{ {body} GTEST_SKIP(); }}").not_analysed
    assert "nested deeper" in item.why


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_and_line_end(encoding):
    text = '// café\nTEST(A, DISABLED_B) {\n#if A \\\n  && B\n GTEST_SKIP() << "é";\n#endif\n}\n'
    assert scan(text.replace("\n", "\r\n").encode(encoding)) == scan(text)


@pytest.mark.parametrize("name", ["DISABLEDWide", "DISABLE_Wide"])
def test_a_misspelt_prefix_disables_nothing(name):
    text = f"TEST(Tile, {name}) {{}}"
    [finding] = review_diff({PATH: f"+{text}"}).findings
    assert (finding.rule, finding.level) == ("ineffective-skip", "warning")
    assert apply_suggestion(text, finding.suggestion) == "TEST(Tile, DISABLED_Wide) {}"


@pytest.mark.parametrize("name", ["DisabledCache", "DISABLE_CACHE", "DISABLED_Wide"])
def test_a_name_about_disabling_is_no_misspelling(name):
    assert not scan(f"TEST(Tile, {name}) {{}}").flaws


def test_each_macro_pattern_stands_alone():
    tree = Tree.of({PATH: "GPU_CASE(Tile, DISABLED_Wide) {}"})
    vocabulary = load_vocabulary({"gtest_macros": ["(?P<a>x)", "(?i)(?P<a>gpu)_case"]})
    assert len(scan_with(SCANNER, tree, [PATH], vocabulary).sites) == 1


@pytest.mark.parametrize(
    "macros",
    [
        'OPTION(int, heat, 1, "a");\nOPTION(std::string, tag, "x", "b");\nOLD(bool, fan, false, "c");',
        "BEGIN_NAMESPACE\nDECLARE(unsigned long, size);",
    ],
)
def test_macros_at_file_level_hide_no_skip(macros):
    found = scan(f"""{macros}
    namespace {{
    class Oven : public testing::Test {{
     protected:
      void SetUp() override {{
    #if NO_TAGS
        GTEST_SKIP() << "needs tags";
    #endif
      }}
    }};
    TEST_F(Oven, Fires) {{ f(); }}
    }}""")
    assert [(names(s), s.condition, s.reason) for s in found.sites] == [
        (["Oven::Fires"], "NO_TAGS", "needs tags")
    ]
    assert found.not_understood == ()


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        ("CASE(Tile, DISABLED_Wide, 3) { f(); }\nTEST(A, B) {}", ["CASE"]),
        ("TEST(Tile, DISABLED_ON_CPU(Wide)) { f(); }", ["DISABLED_ON_CPU"]),
        ("#define OFF(name) DISABLED_##name\nTEST(Tile, OFF(Wide)) { f(); }", ["OFF"]),
        ("auto skip = [] { GTEST_SKIP(); };", ["GTEST_SKIP"]),
        ("TEST(A, B) {\n#if X\n if (a) { GTEST_SKIP();\n#else\n if (b) {\n#endif\n } }", ["GTEST_SKIP"]),
        ("TEST(A, B) { SKIP_IF_NO_GPU(); }", ["SKIP_IF_NO_GPU"]),
        ("TEST(A, B) { EXPECT_EQ(mode, DISABLED_BY_USER); int n = SKIP_BYTES(2); mode = SKIP; }", []),
        ("TYPED_TEST_P(A, DISABLED_B) {}\nREGISTER_TYPED_TEST_SUITE_P(A, DISABLED_B);", []),
        ("#define SKIP_OLD() GTEST_SKIP()\nTEST(A, B) { SKIP_OLD(); }", []),
    ],
)
def test_what_cannot_be_placed_is_listed(text, listed):
    assert [use.name for use in scan(text).not_understood] == listed


def test_the_vocabulary_makes_a_site_of_a_macro_from_another_file():
    tree = Tree.of({PATH: "TEST(A, B) { SKIP_IF_NO_GPU(); }"})
    found = scan_with(SCANNER, tree, [PATH], load_vocabulary({"gtest_skip_macros": ["SKIP_IF_NO_GPU"]}))
    assert ([names(site) for site in found.sites], found.not_understood) == ([["A::B"]], ())


@pytest.mark.parametrize(
    ("body", "conditions"),
    [
        ("if (!gpu) return;", ["!gpu"]),
        ('if (!gpu) { std::cerr << "no"; /* later */ return; }', ["!gpu"]),
        ("\n#ifdef _WIN32\n return;\n#endif\n", ["defined(_WIN32)"]),
        ("return;", [None]),
        ("ASSERT_TRUE(a); if (!gpu) return;", []),
        ("if (!gpu) { RunOnHost(); return; }", []),
        ("if (!gpu) { GTEST_SKIP(); return; }", []),
        ("Run([] { if (done) return; });", []),
    ],
)
def test_a_return_before_any_check_is_a_silent_skip(body, conditions):
    sites = scan(f"TEST(A, B) {{ {body} EXPECT_TRUE(f()); }}").sites
    assert [site.condition for site in sites if site.effect == "silent"] == conditions


@pytest.mark.parametrize("text", ["// TEST(A, B) {}\nTEST(A, B) {}", "// Use it so:\n//   TEST(A, B) {}"])
def test_an_old_version_or_an_example_is_no_commented_out_test(text):
    assert scan(text).sites == ()
