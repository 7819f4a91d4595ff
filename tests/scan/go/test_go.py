import pytest

from bot.conditions import ALWAYS, Unknown
from bot.engine.trial.lifting import lift
from bot.reasons.debt import classify
from bot.snapshot import Tree
from tests.scan.support import names, off_on, table_of
from tests.support import apply_suggestion, audit_files, found, review_diff, shifts

PATH = "sums/sum_test.go"
START = 'package sums\n\nimport "testing"\n\n'


def in_a_test(code):
    return f"{START}func TestA(t *testing.T) {{\n{code}\ncheck(t)\n}}\n"


def sites(text, **others):
    return table_of({PATH: text, **{f"sums/{name}.go": START + code for name, code in others.items()}}).sites


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ('t.Skip("hangs")', "hangs"),
        ('t.Skipf("hangs, see #%d", 7)', "hangs, see #%d"),
        ("t.SkipNow()", None),
        ('const why = "hangs"\nt.Skip(why)', "hangs"),
    ],
)
def test_an_unconditional_skip_is_debt(code, reason):
    (site,) = sites(in_a_test(code))
    assert (names(site), site.guard, site.reason) == (["TestA"], ALWAYS, reason)
    assert classify(site).is_debt


@pytest.mark.parametrize(
    "text",
    [
        in_a_test('if runtime.GOOS == "windows" {\nt.Skip()\n}'),
        in_a_test('if runtime.GOOS != "windows" {\nf()\n} else {\nt.Skip()\n}'),
        in_a_test('switch runtime.GOOS {\ncase "windows", "plan9":\nt.Skip()\n}'),
        in_a_test('if runtime.GOOS == "windows" {\nreturn\n}'),
        in_a_test("if odd() {\nt.Skip()\n}") + 'func odd() bool { return runtime.GOOS == "windows" }',
        in_a_test("if odd() {\nt.Skip()\n}")
        + "func odd() bool {\nswitch runtime.GOOS {\n"
        + 'case "linux", "darwin":\nreturn false\n}\nreturn true\n}',
        in_a_test("if !fine() {\nt.Skip()\n}")
        + "func fine() bool {\nswitch runtime.GOOS {\n"
        + 'case "windows":\nreturn false\ndefault:\nreturn true\n}\n}',
        "//go:build !windows\n\n" + in_a_test(""),
        "//go:build unix\n\n" + in_a_test(""),
    ],
)
def test_a_skip_on_one_platform(text):
    (site,) = sites(text)
    assert (names(site), off_on(site)) == (["TestA"], {"windows"})


def test_a_predicate_that_each_system_defines_for_itself_is_not_followed():
    odd = 'func odd() bool { return runtime.GOOS == "windows" }'
    (site,) = sites(
        in_a_test("if odd() {\nt.Skip()\n}"), one_test=odd, two_test="func odd() bool { return f() }"
    )
    assert site.guard == Unknown("odd()")


def test_a_file_is_named_for_its_system():
    (site,) = table_of({"sum_linux_test.go": in_a_test("")}).sites
    assert off_on(site) == {"macos", "windows"}


@pytest.mark.parametrize(
    "code", ["n := reader.Skip()", "reader.Skip(4)", '// t.Skip("a")', 'log("t.Skip()")', "check(t)\nreturn"]
)
def test_what_only_looks_like_a_skip(code):
    assert sites(in_a_test(code)) == ()


def test_a_return_after_a_wait_is_the_check():
    assert sites(in_a_test("select {\ncase <-done:\nreturn\ncase <-late:\n}")) == ()


def test_a_method_of_the_package_is_followed_and_not_taken_for_a_helper():
    text = in_a_test("rig.skip(t)") + 'func (r *Rig) skip(t *testing.T) { t.Skip("down") }'
    assert [(site.kind, names(site)) for site in sites(text)] == [("Skip", ["TestA"])]


def test_a_subtest_is_skipped_alone():
    code = 't.Run("sub one", func(t *testing.T) { t.Skip("a"); f() })\nt.Run("two", func(t *testing.T) {})'
    assert names(*sites(in_a_test(code))) == ["TestA::sub_one"]


def test_a_helper_in_another_file_skips_its_callers():
    text = in_a_test("needsRoot(t)") + "func TestB(t *testing.T) { check(t) }\n"
    helper = 'func needsRoot(tb testing.TB) {\nif !root() {\ntb.Skip("needs root")\n}\n}\n'
    (site,) = sites(text, util_test=helper)
    assert (site.path, names(site)) == ("sums/util_test.go", ["TestA"])


def test_a_suite_is_skipped_by_its_set_up():
    text = f"""{START}type Store struct {{ suite.Suite }}
func TestStore(t *testing.T) {{ suite.Run(t, new(Store)) }}
func (s *Store) SetupTest() {{ s.T().Skip("down") }}
func (s *Store) TestPut() {{ s.Equal(1, put()) }}
"""
    assert names(*sites(text)) == ["TestStore::TestPut"]


@pytest.mark.parametrize(
    ("text", "rule", "mended"),
    [
        (in_a_test('if runtime.GOOS == "macos" {\nt.Skip("no fork")\n}'), "ineffective-skip", '"darwin"'),
        (in_a_test('if runtime.GOOS != "Linux" {\nt.Skip("see #1")\n}'), "overbroad-skip", '"linux"'),
        (in_a_test("").replace("TestA", "testAdds"), "uncollected-test", "func TestAdds"),
    ],
)
def test_mistakes(text, rule, mended):
    (finding,) = audit_files({PATH: text}).findings
    assert finding.rule == rule
    assert mended in apply_suggestion(text, finding.suggestion)


def test_a_lower_case_function_that_another_file_calls_is_a_helper():
    files = {PATH: in_a_test("testAdds(t)"), "sums/b_test.go": START + "func testAdds(t *testing.T) { f(t) }"}
    assert found(audit_files(files)) == []


@pytest.mark.parametrize(("call", "is_asked"), [("t.Skip()", True), ("t.SkipNow()", False)])
def test_only_a_form_with_a_place_for_a_reason_is_asked_for_one(call, is_asked):
    rules = {rule for rule, _, _ in found(audit_files({PATH: in_a_test(call)}))}
    assert ("missing-reason" in rules) == is_asked


def test_a_new_build_constraint_darkens_the_file():
    review = review_diff(
        {PATH: "+//go:build !windows\n+\n" + "\n".join(f" {x}" for x in in_a_test("").split("\n"))}
    )
    assert shifts(review, -1) == {(f"{PATH}::TestA", "windows")}


def test_a_lift_takes_along_the_import_that_only_the_skip_used():
    imports = 'import (\n\t"runtime"\n\t"testing"\n)'
    text = in_a_test('if runtime.GOOS == "linux" {\nt.Skip("hangs")\n}').replace('import "testing"', imports)
    surveyed = audit_files({PATH: text}).survey
    (file,) = lift(Tree.of({PATH: text}), surveyed, surveyed.found.sites).files
    assert (
        file.after.decode()
        == 'package sums\n\nimport (\n\t"testing"\n)\n\nfunc TestA(t *testing.T) {\ncheck(t)\n}\n'
    )


def test_a_keyword_or_a_word_of_the_reason_is_no_variable_that_a_lift_leaves_unused():
    code = "for _, n := range f() {\nif err := g(n); err != nil {\nh()\n}\n"
    code += 'if odd {\nt.Skip("bad for now")\n}\n}'
    (site,) = sites(in_a_test(code))
    assert "Skip" not in apply_suggestion(in_a_test(code), site.removal)


def test_an_example_is_a_test_if_it_states_its_output():
    text = START + "func ExampleSum() {\nf()\n// Output: 3\n}\nfunc ExampleOther() {\nf()\n}\n"
    assert [test.id.last_name for test in table_of({PATH: text}).tests] == ["ExampleSum"]


@pytest.mark.parametrize(
    ("inside", "is_dark"),
    [("// os.Exit(m.Run())", True), ("os.Exit(m.Run())", False), ("rig.Main(m)", False)],
)
def test_a_main_that_runs_no_test(inside, is_dark):
    found_sites = sites(in_a_test("") + f"func TestMain(m *testing.M) {{\n{inside}\n}}\n")
    assert [names(site) for site in found_sites] == [["TestA"]] * is_dark


@pytest.mark.parametrize(("value", "kinds"), [("true", ["skip:", "Skip"]), ("false", ["Skip"])])
def test_a_case_that_its_table_skips(value, kinds):
    table = f'cases := []Case{{{{name: "two", skip: {value}}}}}'
    text = in_a_test(f'{table}\nfor _, tc := range cases {{\nif tc.skip {{\nt.Skip("off")\n}}\n}}')
    assert [site.kind for site in sites(text)] == kinds


def test_what_go_does_not_build_or_run_is_not_collected():
    suite = "type Store struct { suite.Suite }\nfunc (s *Store) TestPut() { s.Equal(1, put()) }\n"
    files = {"a/_sum_test.go": in_a_test(""), "b/store_test.go": START + suite}
    assert [test.is_collected for test in table_of(files).tests] == [False, False]


def test_a_lift_takes_the_older_form_of_a_constraint_along():
    text = "//go:build ignore\n// +build ignore\n\n" + in_a_test("")
    assert "build" not in apply_suggestion(text, sites(text)[0].removal)
