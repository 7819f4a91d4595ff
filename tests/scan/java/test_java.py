import pytest

from bot.conditions import ALWAYS, InCI, VersionCheck
from bot.engine.trial.lifting import lift
from bot.reasons.debt import classify
from bot.snapshot import Tree
from tests.scan.support import lifted, names, off_on, table_of
from tests.support import audit_files, review_diff

PATH = "src/test/java/sums/SumTest.java"
JUNIT_5 = "import org.junit.jupiter.api.*;\nimport static org.junit.jupiter.api.Assumptions.*;\n"
JUNIT_4 = "import org.junit.*;\nimport static org.junit.Assume.*;\n"
TESTNG = "import org.testng.annotations.*;\n"


def java(above="", inside="", imports=JUNIT_5, over_class="", more=""):
    method = f"{above}\n@Test public void adds() {{\n{inside}\nassertEquals(0, sum());\n}}"
    return f"{imports}{over_class}\nclass SumTest {{\n{method}\n{more}\n}}\n"


def sites(text):
    return table_of({PATH: text}).sites


def warnings(text):
    return [finding for finding in audit_files({PATH: text}).findings if finding.level != "note"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (java('@Disabled("hangs " +\n"on exit")'), "hangs on exit"),
        (java("@org.junit.jupiter.api.Disabled(WHY)", more='static final String WHY = "hangs";'), "hangs"),
        (java(over_class='@Ignore(value = "hangs")', imports=JUNIT_4), "hangs"),
        (java(inside='assumeTrue(false, () -> "hangs");'), "hangs"),
        (java(inside='assumeFalse("hangs", true);', imports=JUNIT_4), "hangs"),
        (java(inside='abort("hangs");'), "hangs"),
        (java(inside='throw new SkipException("hangs");', imports=TESTNG), "hangs"),
        (java(imports=TESTNG).replace("@Test", "@Test(enabled = false, timeOut = 9)"), None),
    ],
)
def test_an_unconditional_skip_is_debt_and_can_be_lifted(text, reason):
    (site,) = sites(text)
    assert (names(site), site.guard, site.reason) == (["SumTest::adds"], ALWAYS, reason)
    assert classify(site).is_debt
    after = table_of({PATH: lifted(text, site)})
    assert (after.sites, len(after.tests)) == ((), 1)


@pytest.mark.parametrize(
    "text",
    [
        java("@DisabledOnOs(OS.WINDOWS)"),
        java('@EnabledOnOs(value = {LINUX, MAC}, disabledReason = "no signals")'),
        java(inside="assumeFalse(SystemUtils.IS_OS_WINDOWS);"),
        java(inside='Assumptions.assumeTrue(!System.getProperty("os.name").startsWith("Windows"));'),
        java(inside="if (isWindows()) { return; }"),
        java(more="@BeforeEach void start() { assumeFalse(isWindows()); }"),
        java(inside="needsSignals();", more="void needsSignals() { assumeFalse(isWindows()); }"),
    ],
)
def test_a_skip_on_one_platform(text):
    (site,) = sites(text)
    assert (names(site), off_on(site), warnings(text)) == (["SumTest::adds"], {"windows"}, [])


@pytest.mark.parametrize(
    ("text", "guard"),
    [
        (java("@DisabledForJreRange(max = JRE.JAVA_11)"), VersionCheck("java", "<=", (11,), digits=1)),
        (java("@DisabledOnJre(JAVA_8)"), VersionCheck("java", "==", (8,), digits=1)),
        (java('@DisabledIfEnvironmentVariable(named = "CI", matches = "true")'), InCI()),
    ],
)
def test_guards(text, guard):
    assert sites(text)[0].guard == guard


def test_a_class_takes_its_nested_tests_along_and_not_its_static_ones():
    more = "@Nested class In { @Test void a() { f(); } }\nstatic class Apart { @Test void b() { f(); } }"
    assert names(*sites(java(over_class='@Disabled("x")', more=more))) == ["SumTest::adds", "SumTest::In::a"]


def test_a_class_that_only_inherits_stands_for_its_tests():
    assert names(*sites(JUNIT_5 + '@Disabled("x") class SumTest extends Base {}')) == ["SumTest"]


def test_in_testng_a_method_wins_over_its_class():
    text = java(imports=TESTNG, over_class="@Test(enabled = false)", more="public void other() { f(); }")
    assert names(*sites(text)) == ["SumTest::other"]


@pytest.mark.parametrize(
    "text",
    [
        java(inside='request.abort();\nlog("@Disabled assumeTrue(x)");'),
        java("// @Disabled"),
        java(inside="try { sum(null); } catch (Exception e) { return; }\n// It must throw.\nfail();"),
        java(more="@Ignore int count;\n@Ignore int count() { return 1; }"),
        java(imports=TESTNG).replace("@Test", "@Test(enabled = true)"),
    ],
)
def test_what_only_looks_like_a_skip(text):
    assert sites(text) == ()


@pytest.mark.parametrize(
    ("text", "rule", "said"),
    [
        (
            java('@Ignore("x")', imports=JUNIT_5 + "import org.junit.Ignore;"),
            "ineffective-skip",
            "still runs",
        ),
        (
            java(over_class="@Disabled", imports=JUNIT_4 + "import org.junit.jupiter.api.Disabled;"),
            "ineffective-skip",
            "JUnit 4 does not heed",
        ),
        (
            java(inside="org.junit.jupiter.api.Assumptions.assumeTrue(x);", imports="import org.junit.Test;"),
            "ineffective-skip",
            "fails the test",
        ),
        (java().replace("public", "private"), "uncollected-test", "it is private"),
        (java().replace("void", "int"), "uncollected-test", "returns a value"),
        (java(more="class In { @Test void a() {} @Test void b() {} }"), "uncollected-test", "`@Nested`"),
        (java("@Disabled"), "missing-reason", "`@Disabled`"),
    ],
)
def test_mistakes(text, rule, said):
    (finding,) = warnings(text)
    assert finding.rule == rule
    assert said in finding.message


@pytest.mark.parametrize(
    "text",
    [
        java('@org.junit.Ignore("x")', over_class="@EnableJUnit4MigrationSupport"),
        java('@org.junit.Ignore @Disabled("x")'),
        java(inside="org.junit.Assume.assumeTrue(x);"),
        java(imports=JUNIT_4).replace("public", "private"),
        JUNIT_5 + "@Disabled class SumTest { static void main() { f(); } }",
        java(over_class="@Ignore abstract", imports=JUNIT_4),
    ],
)
def test_no_mistakes(text):
    assert warnings(text) == []


def test_javadoc_describes_the_test_and_a_comment_the_skip():
    text = java('/** Tests #7. */\n// Until #9 is mended.\n@Timeout(1)\n@Disabled("x")')
    assert sites(text)[0].comments == ("Until #9 is mended.",)


def test_a_test_whose_annotation_is_commented_out():
    (site,) = sites(java().replace("@Test", "// @Test\n"))
    assert (site.kind, names(site)) == ("commented-out", ["SumTest::adds"])


def test_a_lift_takes_along_the_import_that_only_the_skip_used():
    imports = "import org.junit.jupiter.api.Test;\n"
    text = java('@Disabled("hangs")', imports="import org.junit.jupiter.api.Disabled;\n" + imports)
    surveyed = audit_files({PATH: text}).survey
    (file,) = lift(Tree.of({PATH: text}), surveyed, surveyed.found.sites).files
    assert file.after.decode() == java(imports=imports).replace("{\n\n@Test", "{\n@Test")


@pytest.mark.parametrize(
    ("inherited", "body", "tests", "rules"),
    [
        ("@org.junit.jupiter.api.Test", "assertEquals(0, sum());", [False], ["uncollected-test"]),
        ("@org.junit.jupiter.api.Test", "", [True], []),
        ("@org.junit.Test", "assertEquals(0, sum());", [True], []),
        ("", "assertEquals(0, sum());", [], []),
    ],
)
def test_an_override_without_its_annotation(inherited, body, tests, rules):
    files = {
        "src/test/Base.java": f"abstract class Base {{ {inherited} public void testSum() {{ f(); }} }}",
        "src/test/Middle.java": "abstract class Middle<T> extends Base {}",
        "src/test/SumTest.java": "class SumTest extends Middle<Long> {\n"
        f"@Override public void testSum() {{ {body} }}\n@Test void other() {{ f(); }}\n}}",
    }
    result = audit_files(files)
    assert [
        t.is_collected for t in result.survey.found.tests if t.id.names == ("SumTest", "testSum")
    ] == tests
    assert [finding.rule for finding in result.findings if finding.level == "warning"] == rules


def test_a_stand_in_inside_a_test_class_is_no_test():
    text = "class SumTest {\nstatic class TestReader extends Reader {}\n@Test void adds() { f(); }\n}"
    assert [test.id.last_name for test in table_of({"src/test/SumTest.java": text}).tests] == ["adds"]


def test_a_lift_leaves_no_space_at_the_end_of_a_line():
    text = 'class SumTest {\n  @Test @Disabled("slow")\n  void adds() { f(); }\n}'
    (site,) = table_of({"src/test/SumTest.java": text}).sites
    assert site.removal.text == "  @Test"


def test_a_move_to_junit_5_that_leaves_an_ignore_behind():
    rest = ' import org.junit.Ignore;\n class SumTest { @Ignore("#1") @Test void adds() { f(); } }'
    review = review_diff({PATH: f"-import org.junit.Test;\n+import org.junit.jupiter.api.Test;\n{rest}"})
    assert [finding.rule for finding in review.findings] == ["ineffective-skip"]


@pytest.mark.parametrize(
    ("over", "always"),
    [('@Disabled("quarantined")', [True]), ("@EnabledOnOs(LINUX)", [False]), ('@Tag("a")', [])],
)
def test_an_annotation_of_the_project_brings_its_switch_along(over, always):
    files = {PATH: java("@Flaky"), "src/test/java/sums/Flaky.java": f"{over}\npublic @interface Flaky {{}}"}
    assert [site.guard == ALWAYS for site in table_of(files).sites] == always


def test_testcontainers_may_disable_a_class():
    assert names(*sites(java(over_class="@Testcontainers(disabledWithoutDocker = true)"))) == [
        "SumTest::adds"
    ]
