import json

import pytest

from bot.conditions import ALWAYS, InCI, VersionCheck
from bot.reasons.debt import classify
from tests.scan.support import lifted, names, off_on, table_of
from tests.support import apply_suggestion, audit_files, found, review_diff, shifts

PATH = "test/sum.test.ts"
BODY = "() => { expect(sum()).toBe(0) }"
VITEST = "import { test, describe } from 'vitest'\n"
NODE = "const { test } = require('node:test')\n"
PLAYWRIGHT = "import { test } from '@playwright/test'\n"


def package(*runners, **more):
    return {"package.json": json.dumps({"devDependencies": dict.fromkeys(runners, "1"), **more})}


def sites(text, runner="jest"):
    return table_of({PATH: text.replace("BODY", BODY), **package(runner)}).sites


def findings(text, runner="jest"):
    result = audit_files({PATH: text.replace("BODY", BODY), **package(runner)})
    return [finding for finding in result.findings if finding.rule != "untracked-skip"]


@pytest.mark.parametrize(
    ("text", "without"),
    [
        ("it.skip('a', BODY)", "it('a', BODY)"),
        ("xit('a', BODY)", "it('a', BODY)"),
        ("test['skip']('a', BODY)", "test('a', BODY)"),
        ("test.concurrent.skip.each([1])('a', BODY)", "test.concurrent.each([1])('a', BODY)"),
        ("it.skip.each`x\n${1}`('a', BODY)", "it.each`x\n${1}`('a', BODY)"),
        ("it.skip('a', BODY).timeout(9)", "it('a', BODY).timeout(9)"),
        ("it\n  .skip('a', BODY)", "it('a', BODY)"),
        (NODE + "test('a', { skip: true }, BODY)", NODE + "test('a', BODY)"),
        (NODE + "test('a', { skip: 'slow', timeout: 1 }, BODY)", NODE + "test('a', { timeout: 1 }, BODY)"),
        (
            "import { test as t } from 'vitest'\nt.skip('a', BODY)",
            "import { test as t } from 'vitest'\nt('a', BODY)",
        ),
        ("it('a', function () {\n  this.skip()\n  f()\n})", "it('a', function () {\n  f()\n})"),
        (
            VITEST + "test('a', ({ skip }) => {\n  skip()\n  f()\n})",
            VITEST + "test('a', ({ skip }) => {\n  f()\n})",
        ),
        (
            NODE + "test('a', (t) => {\n  t.skip()\n  return\n  f()\n})",
            NODE + "test('a', (t) => {\n  f()\n})",
        ),
        (
            PLAYWRIGHT + "test('a', () => {\n  test.fixme()\n  f()\n})",
            PLAYWRIGHT + "test('a', () => {\n  f()\n})",
        ),
    ],
)
def test_an_unconditional_skip_is_debt_and_can_be_lifted(text, without):
    (site,) = sites(text)
    assert (names(site), site.guard, classify(site).is_debt) == (["a"], ALWAYS, True)
    assert lifted(text.replace("BODY", BODY), site) == without.replace("BODY", BODY)


@pytest.mark.parametrize(
    "text",
    [
        "test.skipIf(process.platform === 'win32')('a', BODY)",
        "test.runIf(process.platform !== 'win32')('a', BODY)",
        "const isWin = os.platform() == 'win32'\ntest.skipIf(isWin)('a', BODY)",
        "import { platform } from 'node:os'\nconst skip = platform() === 'win32'\ntest('a', { skip }, BODY)",
        "import { IS_WINDOWS } from '~utils'\ntest('a', { skip: IS_WINDOWS && 'no signals' }, BODY)",
        "(['win32'].includes(process.platform) ? it.skip : it)('a', BODY)",
        "const x = 1\nconst onPosix = isWindows() ? test.skip : test\nonPosix('a', BODY)",
        "const when = (wanted: boolean) => (wanted ? it : it.skip)\nwhen(!isWindows)('a', BODY)",
        "it('a', function (this: Context) { if (isWindows) { return this.skip() } f() })",
        "it('a', () => { if (isWindows) return; expect(1) })",
        "if (!isWindows) { it('a', BODY) }",
        "!isWindows && it('a', BODY)",
        "test.skipIf(process.platform.startsWith('win'))('a', BODY)",
        "test.runIf(os.platform().indexOf('win') !== 0)('a', BODY)",
        PLAYWRIGHT + "test('a', BODY)\ntest.skip(() => process.platform === 'win32', 'no signals')",
        PLAYWRIGHT + "test('a', async ({}, info) => { info.skip(process.platform === 'win32'); f() })",
    ],
)
def test_a_skip_on_one_platform(text):
    (site,) = sites(text)
    assert (names(site), off_on(site)) == (["a"], {"windows"})


@pytest.mark.parametrize(
    ("wrapper", "util", "skips"),
    [
        ("wrap", "module.exports = { wrap: (run) => (found ? run : run.skip) }", True),
        ("wrap", "exports.wrap = function (run) { if (found) return run; return run.skip }", True),
        ("ifDocker", "", True),
        ("ifDocker", "exports.ifDocker = (run) => timed(run)", False),
        ("withRetries", "", False),
    ],
)
def test_a_wrapper_that_is_handed_describe(wrapper, util, skips):
    text = f"const {{ {wrapper} }} = require('./util')\n{wrapper}(describe)('s', () => {{ it('a', {BODY}) }})"
    table = table_of({PATH: text, "test/util.js": util})
    assert [test.id.names for test in table.tests] == [("s", "a")]
    assert [(site.condition, len(site.tests)) for site in table.sites] == [
        (f"{wrapper}(describe)", 1)
    ] * skips


def test_a_flag_is_followed_into_another_file():
    files = {
        PATH: f"import {{ odd }} from './util.js'\ntest.skipIf(odd)('a', {BODY})",
        "test/util.ts": "export const odd = process.platform === 'darwin'",
    }
    assert off_on(*table_of(files).sites) == {"macos"}


@pytest.mark.parametrize(
    ("guard", "meaning"),
    [
        ("!!process.env.CI", InCI()),
        ("major < 18", VersionCheck("node", "<", (18,), digits=1)),
        ("18 > parseInt(process.versions.node, 10)", VersionCheck("node", "<", (18,), digits=1)),
        ("semver.lt(process.version, '18.2.0')", VersionCheck("node", "<", (18, 2, 0), digits=3)),
    ],
)
def test_guards(guard, meaning):
    text = f"const [major] = process.versions.node.split('.').map(Number)\ntest.skipIf({guard})('a', BODY)"
    assert sites(text)[0].guard == meaning


@pytest.mark.parametrize(
    "text",
    [
        "it('a', () => { expect(query.skip(10).only(true)).toEqual({ skip: 1, only: true }) })",
        "it('a', ({ cursor }) => { cursor.skip(); assert.fail('it.skip(\"b\", f)') })",
        "function test(input, wanted) { it(input, BODY) }\ntest('a', { skip: true })",
        "class Reader { next() { this.skip() } }\nit('a', BODY)",
        "it('a', () => { expect(1); if (fast) return; expect(2) })",
        "for (const mode of modes) { if (mode.wide) it(mode.name, BODY) }",
        "if (isWindows) { it('a', BODY) } else { it('b', BODY) }",
        "(config.solo ? it.only : it)('a', BODY); it('b', BODY)",
        "/**\n * it('a', () => {\n */\nit('b', () => /it.skip\\('c'/.test(x))",
    ],
)
def test_what_only_looks_like_a_skip(text):
    assert sites(text) == ()


def test_a_skip_reaches_through_suites_hooks_and_helpers():
    text = """
        function needsDatabase(t) { if (!db) t.skip() }
        describe.skip('off', () => { describe(`in ${x}`, () => { it('a' + n, BODY) }) })
        describe('hooked', function () { it('b', BODY); before(function () { if (slow) this.skip() }) })
        it('c', (t) => { needsDatabase(t); f() })
        it('d', BODY)
    """
    assert [names(site) for site in sites(text, "mocha")] == [["c"], ["off::in ${x}::a${n}"], ["hooked::b"]]


def test_two_tests_of_one_name_that_take_turns_are_not_dark():
    assert findings(VITEST + "test.runIf(isBuild)('a', BODY)\ntest.skipIf(isBuild)('a', BODY)") == []


@pytest.mark.parametrize(
    ("files", "runner"),
    [
        ({PATH: VITEST, **package("jest")}, "vitest"),
        ({PATH: "", **package("jest", "mocha", scripts={"test": "c8 mocha"})}, "mocha"),
        ({PATH: "jest.fn();", **package("mocha", "jest")}, "jest"),
        ({PATH: "", **package("@playwright/test", "mocha")}, "mocha"),
        (
            {PATH: "import { test } from './mine'; test.use({});", **package("vitest", "@playwright/test")},
            "playwright",
        ),
        ({PATH: "", "test/package.json": "{}", **package("mocha")}, "mocha"),
        ({PATH: "", "package.json": "[not JSON"}, "javascript"),
    ],
)
def test_the_runner_is_told_by_imports_and_then_by_the_package(files, runner):
    (test,) = table_of(files | {PATH: files[PATH] + "test('a', f)"}).tests
    assert test.id.runner == runner


@pytest.mark.parametrize(
    ("start", "runner", "level", "said"),
    [
        ("", "jest", "warning", "switches off 2 other tests of this file, and the run stays green"),
        ("", "mocha", "warning", "2 other tests of this file and every other test file of the run"),
        (PLAYWRIGHT, "jest", "warning", "Playwright does not list them"),
        (VITEST, "jest", "warning", "Vitest refuses it in CI"),
        (NODE, "jest", "note", "Under `--test-only`"),
    ],
)
def test_a_focus_says_how_much_it_switches_off(start, runner, level, said):
    (finding,) = findings(start + "test.only('a', BODY)\ntest('b', BODY)\ntest('c', BODY)", runner)
    assert (finding.rule, finding.level) == ("focused-test", level)
    assert said in finding.message
    assert finding.suggestion.text == f"test('a', {BODY})"


@pytest.mark.parametrize(
    ("runner", "dark"), [("jest", ["s::in::c", "d"]), ("mocha", ["s::a", "s::in::c", "d"])]
)
def test_a_focus_inside_another(runner, dark):
    text = "fdescribe('s', () => { it('a', BODY); describe('in', () => { fit('b', BODY); it('c', BODY) }) })"
    assert names(sites(text + "\nit('d', BODY)", runner)[0]) == dark


def test_a_focus_in_a_review_darkens_the_other_tests():
    review = review_diff({PATH: f"-it('a', {BODY})\n+it.only('a', {BODY})\n it('b', {BODY})"})
    assert found(review) == [("focused-test", "warning", 1)]
    assert {test for test, _ in shifts(review, -1)} == {f"{PATH}::b"}


@pytest.mark.parametrize(
    ("text", "rule", "mended"),
    [
        (VITEST + "function odd() {}\ntest.skipIf(odd)('a', BODY)", "overbroad-skip", "skipIf(odd())"),
        (NODE + "const skip = () => x\ntest('a', { skip: skip }, BODY)", "overbroad-skip", None),
        (VITEST + "test.skipIf(() => odd)('a', BODY)", "overbroad-skip", None),
        (VITEST + "test.runIf(() => odd)('a', BODY)", "ineffective-skip", None),
        (NODE + "test('a', { skip: 'false' }, BODY)", "overbroad-skip", None),
        (VITEST + "test.skipIf(process.platform === 'windows')('a', BODY)", "ineffective-skip", "'win32'"),
        (NODE + "test('a', (t) => {\nif (x) t.skip('no')\nf()\n})", "ineffective-skip", "return t.skip"),
        ("it('a', () => {\nif (x) this.skip()\nf()\n})", "ineffective-skip", None),
    ],
)
def test_mistakes(text, rule, mended):
    (finding,) = findings(text, "mocha")
    assert (finding.rule, finding.level) == (rule, "warning")
    assert mended in apply_suggestion(text, finding.suggestion) if mended else not finding.suggestion


@pytest.mark.parametrize(
    "text",
    [
        PLAYWRIGHT + "function odd() { return x }\ntest.skip(odd)\ntest('a', BODY)",
        VITEST + "test('a', (t) => { if (x) t.skip('no'); f() })",
        NODE + "test('a', (t) => { if (x) { t.skip('no'); return } f() })",
        NODE + "test('a', (t) => { if (x) { t.skip('no') } else { f() } })",
        "it('a', function () { return f().then(() => { if (x) this.skip() }) })",
        "it.skip('a', BODY)",
        "it.todo('a')",
        PLAYWRIGHT + "test('a', ({ wide }) => { if (wide) return; expect(1) })",
    ],
)
def test_no_mistakes(text):
    assert sites(text, "mocha")
    assert findings(text, "mocha") == []


def test_only_a_form_with_a_place_for_a_reason_is_asked_for_one():
    assert [each.rule for each in findings(NODE + "test('a', { skip: true }, BODY)")] == ["missing-reason"]
    assert findings(VITEST + "test('a', { skip: true }, BODY)") == []


def test_a_comment_is_the_reason_and_names_the_tracker():
    result = audit_files({PATH: f"// Flaky, see #12\nit.skip('a', {BODY})"})
    assert (classify(*result.survey.found.sites).cause, found(result)) == ("flaky", [])


def test_a_suite_that_is_commented_out():
    text = "describe('s', () => {\n  // describe('t', () => {\n  //   it('a', () => {\n  //   })\n  // })\n})"
    (site,) = sites(text)
    assert (site.kind, names(site)) == ("commented-out", ["s::t::a"])


def test_a_skip_that_cannot_be_followed_is_named():
    table = table_of({PATH: f"let maybe = it\nif (slow) maybe = it.skip\nmaybe('a', {BODY})"})
    assert [(each.name, each.line) for each in table.not_understood] == [("it.skip", 2)]


def test_a_helper_of_another_file_still_declares_a_test():
    (site,) = sites("import { itIfDocker } from '@acme/testing'\nitIfDocker('a', BODY)")
    assert (names(site), site.condition, site.is_indirect) == (["a"], "itIfDocker", True)


def test_a_broken_file_with_a_skip_is_not_called_clean():
    table = table_of({PATH: "it.skip('a', () => {{ f( })", "test/fixtures/b.test.js": "it.skip('a', f)"})
    assert ([each.path for each in table.not_analysed], table.sites) == ([PATH], ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(encoding):
    text = f"// Hängt\r\nit.skip('ä', {BODY})\r\n"
    (site,) = table_of({"src/Sum.spec.tsx": text.encode(encoding)}).sites
    assert (names(site), site.line, site.comments) == (["ä"], 2, ("Hängt",))


@pytest.mark.parametrize(
    "text",
    ["describe.skip('a', () => {\n" * 200 + "})\n" * 200, f"test.skipIf({'a ? b : ' * 2000}c)('a', f)"],
    ids=["suites", "condition"],
)
def test_what_is_nested_too_deeply_is_refused(text):
    assert "nested deeper" in table_of({PATH: text}).not_analysed[0].why


def test_names_and_helpers_that_mention_themselves():
    text = """
        const odd = odd || odd || odd
        function first(t) { second(t); second(t) }
        function second(t) { first(t); if (odd) t.skip() }
        it('a', (t) => first(t))
    """
    assert names(*sites(text)) == ["a"]


@pytest.mark.parametrize(
    ("shared", "first", "covered"),
    [
        ("it('a', BODY)", "describe.skip('x', () => { shared() })", ["x::a"]),
        ("it('a', BODY)", "describe.skip('x', shared)", ["x::a"]),
        (
            "it('a', BODY)",
            "const more = () => shared()\ndescribe.skip('x', () => { more(); more() })",
            ["x::a"],
        ),
        ("it('a', BODY)", "describe('x', () => { if (!isWindows) shared() })", ["x::a"]),
        ("it('a', BODY)", "describe('x', () => { if (isWindows) return; shared() })", ["x::a"]),
        ("it.skip('a', BODY)", "describe('x', shared)", ["x::a", "y::a"]),
        ("it('a', function () { this.skip(); f() })", "describe('x', shared)", ["x::a", "y::a"]),
        ("it('a', () => { if (isWindows) return; expect(1) })", "describe('x', shared)", ["x::a", "y::a"]),
        ("it.only('a', BODY)", "describe('x', shared)", ["b", "y::b"]),
        ("before(function () { this.skip() })", "", ["y::b"]),
    ],
)
def test_what_a_function_declares_belongs_to_the_suites_that_call_it(shared, first, covered):
    others = "describe('y', () => { shared(); it('b', BODY) })\nit('b', BODY)"
    (site,) = sites(f"function shared() {{ {shared} }}\n{first}\n{others}", "mocha")
    assert sorted(names(site)) == covered


@pytest.mark.parametrize(
    "calls", ["", "function other() { shared() }", "function other() { shared() }\nother()"]
)
def test_a_function_that_cannot_be_placed_keeps_its_tests(calls):
    (site,) = sites(f"function shared() {{ it.skip('a', BODY); describe('d', () => other()) }}\n{calls}")
    assert names(site) == ["a"]


@pytest.mark.parametrize(
    ("inside", "kinds"), [("it(name, f)", []), ("(db ? it : it.skip)(name, f)", ["itWithDb"])]
)
def test_an_imported_wrapper_declares_a_test(inside, kinds):
    files = {
        PATH: f"import {{ itWithDb }} from '../db'\nitWithDb('a', {BODY})",
        "db.ts": f"export const itWithDb = (name, f) => {inside}",
    }
    table = table_of(files)
    assert ([test.id.short_name for test in table.tests], [site.kind for site in table.sites]) == (
        ["a"],
        kinds,
    )


def test_a_file_that_is_put_aside_by_its_name():
    review = review_diff({"a.test.js": f"-it('a', {BODY})", "a.test.skip.js": f"+it('a', {BODY})"})
    assert {test for test, _ in shifts(review, -1)} == {"a.test.skip.js::a"}
