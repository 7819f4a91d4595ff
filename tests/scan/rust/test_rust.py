from textwrap import indent

import pytest

from bot.conditions import ALWAYS
from bot.reasons.debt import classify
from tests.scan.support import lifted, names, off_on, table_of
from tests.support import apply_suggestion, audit_files, found, review_diff, shifts

PATH = "src/sum.rs"


def rust(attributes="", inside=""):
    return f"#[test]\n{attributes}\nfn adds() {{\n{inside}\nassert_eq!(sum(), 0);\n}}\n"


def sites(text):
    return table_of({PATH: text}).sites


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        (rust('#[ignore = "hangs"]'), "adds", "hangs"),
        (rust("#[ignore] // hangs"), "adds", "hangs"),
        (f"#[cfg(test)]\nmod tests {{\n{rust('#[ignore]')}}}", "tests::adds", None),
        ('#[ignore]\n#[tokio::test(flavor = "local")]\npub(crate) async fn adds() { f() }', "adds", None),
        ("each_runtime! {\nmod inner {\n" + rust('#[ignore = "hangs"]') + "}\n}", "inner::adds", "hangs"),
        (
            f"macro_rules! m {{ ($name:ident) => {{\n{rust('#[ignore]').replace('adds', '$name')}}} }}",
            "$name",
            None,
        ),
        ('case!(\n#[ignore]\nadds, "1 + 2");', "adds", None),
        ('cases! {\n#[ignore]\n(adds, "1 + 2"),\n}', "adds", None),
        (rust("#[cfg(any())]"), "adds", None),
    ],
)
def test_an_unconditional_skip_is_debt_and_can_be_lifted(text, name, reason):
    (site,) = sites(text)
    assert (names(site), site.guard, site.reason) == ([name], ALWAYS, reason)
    assert classify(site).is_debt
    assert sites(lifted(text, site)) == ()


@pytest.mark.parametrize(
    "text",
    [
        rust("#[cfg_attr(windows, ignore)]"),
        rust('#[cfg_attr(\n    any(target_os = "windows", miri), // no signals\n    ignore = "x"\n)]'),
        rust("#[cfg(unix)]"),
        '#![cfg(not(target_family = "windows"))]\n' + rust(),
        rust(inside='if cfg!(windows) {\neprintln!("skipped");\nreturn;\n}'),
        rust(inside="#[cfg(windows)]\nreturn;"),
    ],
)
def test_a_skip_on_one_platform(text):
    (site,) = sites(text)
    assert (names(site), off_on(site)) == (["adds"], {"windows"})


def test_a_lift_keeps_the_other_attributes_of_a_condition():
    text = rust("#[cfg_attr(miri, ignore, allow(unused))]")
    assert lifted(text, *sites(text)) == rust("#[cfg_attr(miri, allow(unused))]")


def test_a_macro_of_the_project_that_returns_is_a_gate():
    result = audit_files({PATH: rust(inside="require_capability!(CAP_CHOWN);")})
    (site,) = result.survey.found.sites
    assert (site.effect, classify(site).is_debt, found(result)) == ("silent", False, [])


@pytest.mark.parametrize(
    "text",
    [
        rust("#[should_panic]", 'let source = "#[test] #[ignore] fn a() {}";'),
        "/// ```ignore\n/// #[test]\n/// fn a() {}\n/// ```\n#[cfg(unix)]\nfn helper() {}\n" + rust(),
        "struct A { #[serde(ignore)] b: u8 }\n" + rust(),
        rust(inside="let f = || { return; };"),
    ],
)
def test_what_only_looks_like_a_skip(text):
    assert sites(text) == ()


def test_one_test_for_each_system_is_not_dark():
    assert found(audit_files({PATH: rust("#[cfg(unix)]") + rust("#[cfg(not(unix))]")})) == []


def test_a_system_that_does_not_exist():
    text = rust('#[cfg_attr(target_os = "darwin", ignore)]')
    (finding,) = audit_files({PATH: text}).findings
    assert finding.rule == "ineffective-skip"
    assert apply_suggestion(text, finding.suggestion) == text.replace("darwin", "macos")


@pytest.mark.parametrize(
    ("text", "is_asked"),
    [
        (rust("#[ignore]"), True),
        ("/// Adds nothing up.\n" + rust("#[ignore]"), True),
        ("// Needs a server.\n" + rust("#[ignore]"), False),
        (rust("#[cfg_attr(miri, ignore)]"), False),
    ],
)
def test_a_comment_or_a_condition_is_reason_enough(text, is_asked):
    assert ("missing-reason" in {rule for rule, _, _ in found(audit_files({PATH: text}))}) == is_asked


def test_a_test_that_is_commented_out():
    (site,) = sites("mod tests {\n    // #[test]\n    // fn adds() {\n    // }\n}")
    assert (site.kind, names(site)) == ("commented-out", ["tests::adds"])


@pytest.mark.parametrize(
    ("parent", "attribute", "child"),
    [
        ("src/lib.rs", "", "src/pipes.rs"),
        ("src/io.rs", "", "src/io/pipes/mod.rs"),
        ("tests/all.rs", "", "tests/pipes.rs"),
        ("src/lib.rs", '#[path = "unix/p.rs"]', "src/unix/p.rs"),
    ],
)
def test_a_condition_on_a_module_covers_its_file(parent, attribute, child):
    (site,) = table_of({parent: f"#[cfg(unix)]\n{attribute}\npub mod pipes;", child: rust()}).sites
    assert (site.path, site.covers, names(site), off_on(site)) == (parent, (child,), ["adds"], {"windows"})


@pytest.mark.parametrize(
    ("parent", "child"),
    [
        ("#[cfg(unix)]\nfeature! { pub mod pipes; }", "src/pipes.rs"),
        ("cfg_if! { if #[cfg(unix)] { mod pipes; } else { mod other; } }", "src/pipes.rs"),
        ("#[cfg(unix)]\nmod io { mod pipes; }", "src/io/pipes.rs"),
        ("#![cfg(unix)]\nmod pipes;", "src/pipes.rs"),
    ],
)
def test_a_condition_around_a_module_covers_its_file(parent, child):
    (site,) = table_of({"src/lib.rs": parent, child: rust()}).sites
    assert (names(site), off_on(site)) == (["adds"], {"windows"})


@pytest.mark.parametrize(
    ("parent", "child"),
    [
        ("#[cfg(unix)]\nmod pipes;", "fn open() {}"),
        ("#[cfg(test)]\nmod pipes;", rust()),
        ("#[cfg(unix)]\nmod pipes;\n#[cfg(not(unix))]\npub mod pipes;", rust()),
    ],
)
def test_a_condition_on_a_module_that_holds_no_test_back(parent, child):
    assert table_of({"src/lib.rs": parent, "src/pipes.rs": child}).sites == ()


def test_a_review_reads_the_files_of_a_module_that_is_switched_off():
    untouched = {"src/pipes.rs": " mod ends;", "src/pipes/ends.rs": indent(rust(), " ")}
    result = review_diff({"src/lib.rs": "+#[cfg(any())]\n mod pipes;", **untouched})
    assert {(str(row.test), row.before, row.after) for row in result.comparison.coverage.rows} == {
        ("src/pipes/ends.rs::adds", "runs", "skipped")
    }


def test_a_review_knows_the_condition_of_the_module_around_a_file():
    files = {"src/lib.rs": " #[cfg(unix)]\n mod pipes;", "src/pipes.rs": "-#[ignore]\n" + indent(rust(), " ")}
    gains = {platform for _, platform in shifts(review_diff(files), 1)}
    assert gains & {"linux", "windows"} == {"linux"}


@pytest.mark.parametrize(
    "code",
    [
        'let Ok(url) = var("DB") else { return; };',
        'let url = match var("DB") { Ok(url) => url, Err(_) => return, };',
        'let url = match var("DB") { Ok(url) => url, Err(_) => { eprintln!("no"); return; } };',
    ],
)
def test_a_return_for_want_of_a_value_is_conditional_and_takes_a_person(code):
    (site,) = sites(rust(inside=code))
    assert ('var("DB")' in site.condition, site.guard == ALWAYS, site.removal) == (True, False, None)


def test_in_rstest_an_ignore_is_for_the_case_below_it():
    (site,) = sites('#[rstest]\n#[case(1)]\n#[ignore = "slow"]\n#[case(2)]\nfn adds(#[case] n: u8) { f(n) }')
    assert site.guard != ALWAYS


def test_a_module_that_is_commented_out():
    review = review_diff({"src/lib.rs": "-mod tests;\n+// mod tests;", "src/tests.rs": rust()})
    assert {test for test, _ in shifts(review, -1)} == {"src/tests.rs::adds"}
