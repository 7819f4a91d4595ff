"""What the results of Go, JavaScript, Java and Rust prove of a source test."""

from io import BytesIO
from pathlib import Path

import pytest

from bot import model
from bot.evidence.model import Evidence, Origin, Source
from bot.evidence.narrow import narrow
from bot.evidence.proof import prove, unreported_in_ci
from bot.evidence.read import may_hold_results, read_stream, read_text

SAMPLES = Path(__file__).parent / "samples"
JOB = Source("unit", Origin.CI)


def written(runner, text):
    path, *names = text.split("::")
    return model.TestId(runner, path, tuple(names))


def log_of(source):
    return (SAMPLES / source).read_text() if source.endswith((".txt", ".xml")) else source


def outcome(source, runner, name, *others):
    """It must be the same in a whole log, in one cut down to the test, and in a description."""
    log, test = log_of(source), written(runner, name)
    known = [test, *(written(runner, other) for other in others)]
    readings = [
        read_stream(BytesIO(log.encode()), JOB),
        narrow(read_stream(BytesIO(log.encode()), JOB, keep=[test]), [test], known),
    ]
    if not log.startswith("<"):
        assert may_hold_results(log)
        readings.append(read_text(f"```\n{log}\n```", Source("body", Origin.DESCRIPTION)))
    proofs = [prove([test], Evidence((reading,)), known)[0] for reading in readings]
    (found,) = {f"{proof.outcome}{' in part' * proof.has_skips}" for proof in proofs}
    return found


@pytest.mark.parametrize("source", ["go-verbose.txt", "go-json.txt", "junit-gotestsum.xml"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cart/a_test.go::TestAdds", "passed"),
        ("cart/a_test.go::TestAdd", "not seen"),
        ("cart/a_test.go::TestSaves", "skipped"),
        ("till/a_test.go::TestSaves", "passed"),
        ("stock/a_test.go::TestSaves", "not seen"),
        ("cart/a_test.go::TestShips", "skipped"),
        ("cart/a_test.go::TestTotal", "passed in part"),
        ("cart/a_test.go::TestTotal::with_tax_(20%)", "skipped"),
        ("cart/a_test.go::TestTotal::never_started", "not seen"),
        ("cart/a_test.go::TestSaves::inner", "skipped"),
        ("cart/a_test.go::TestRounds::up", "passed"),
        ("till/a_test.go::TestOpens", "failed"),
        ("till/a_test.go::TestOpens::by_code", "passed"),
        ("till/a_test.go::TestOpens::filtered_out", "not seen"),
        ("server/cart/a_test.go::TestAdds", "passed"),
    ],
)
def test_go(source, name, expected):
    assert outcome(source, "go", name) == expected


def package(path, test="TestA", word="PASS"):
    return f"=== RUN   {test}\n--- {word}: {test} (0.00s)\nPASS\nok  \t{path}\t0.010s\n"


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        ("go-plain.txt", "cart/a_test.go::TestSaves", "not seen"),
        ("go-plain.txt", "broken/a_test.go::TestBuilds", "failed"),
        ("go-no-match.txt", "cart/a_test.go::TestAdds", "not seen"),
        ("go-crashes.txt", "boom/a_test.go::TestDivides", "failed"),
        ("go-crashes.txt", "boom/a_test.go::TestLast", "not run"),
        ("go-crashes.txt", "cart/a_test.go::TestLast", "not seen"),
        ("go-crashes.txt", "slow/a_test.go::TestWaits::long", "failed"),
        ("gotestsum.txt", "cart/a_test.go::TestSaves", "skipped"),
        ("gotestsum.txt", "cart/a_test.go::TestTotal", "not seen"),
        ("=== RUN   TestB\n--- PASS: TestB (0.00s)\n=== RUN   TestA\n", "a_test.go::TestA", "unknown"),
        ("=== RUN   TestA\nFAIL\tk8s.io/api\t0.010s\n", "a_test.go::TestA", "failed"),
        (package("a.io/r").rstrip() + " [no tests to run]", "a_test.go::TestA", "not seen"),
        ("go-testify.txt", "a_test.go::TestCart::TestTotal", "failed"),
        (package("github.com/o/r/v2"), "a_test.go::TestA", "passed"),
        (package("github.com/o/r/v2/cart"), "cart/a_test.go::TestA", "passed"),
        (package("github.com/o/r/cart"), "a_test.go::TestA", "not seen"),
        (package("github.com/o/r"), "cart/a_test.go::TestA", "unknown"),
        (
            package("a.io/r/cart", word="SKIP") + package("a.io/r/old/cart"),
            "cart/a_test.go::TestA",
            "skipped",
        ),
        (package("a.io/r/cart", "TestB") + package("a.io/r/old/cart"), "cart/a_test.go::TestA", "not seen"),
    ],
)
def test_go_packages_and_crashes(source, name, expected):
    assert outcome(source, "go", name) == expected


def test_go_does_not_say_which_of_two_files_for_different_systems_ran():
    assert outcome(package("a.io/r"), "go", "a_windows_test.go::TestA", "a_unix_test.go::TestA") == "unknown"


JAVASCRIPT = {
    "jest-verbose.txt": ("jest", "jest/cart.test.js"),
    "vitest-verbose.txt": ("vitest", "vitest/cart.test.mjs"),
    "vitest-default.txt": ("vitest", "web/vitest/cart.test.mjs"),
    "vitest-tap.txt": ("vitest", "vitest/cart.test.mjs"),
    "junit-vitest.xml": ("vitest", "vitest/cart.test.mjs"),
    "mocha.txt": ("mocha", "mocha/cart.js"),
    "mocha-tap.txt": ("mocha", "mocha/cart.js"),
    "junit-mocha-xunit.xml": ("mocha", "mocha/cart.js"),
}


@pytest.mark.parametrize("source", JAVASCRIPT)
@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        ("opens", "passed"),
        ("cart::adds", "passed"),
        ("cart::saves", "skipped"),
        ("cart::total::has tax", "failed"),
        ("cart::total::rounds %i (up)", "passed"),
        ("cart::total::rounds ${n + 1} ($way)", "passed"),
        ("cart::total::rounds %i (down)", "not seen"),
        ("cart::total", "not seen"),
        ("basket::adds", "not seen"),
    ],
)
def test_javascript(source, titles, expected):
    runner, path = JAVASCRIPT[source]
    assert outcome(source, runner, f"{path}::{titles}") == expected


@pytest.mark.parametrize("source", ["node-spec.txt", "node-tap.txt", "junit-node.xml"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cart.test.js::cart::adds #1", "passed"),
        ("cart.test.js::cart::saves", "skipped"),
        ("cart.test.js::cart::ships", "skipped"),
        ("cart.test.js::cart::total::waits", "failed"),
        ("cart.test.js::stock::counts", "skipped"),
        ("cart.test.js::opens", "skipped"),
        ("till.test.js::saves", "passed"),
        ("broken.test.js::loads", "failed"),
    ],
)
def test_node(source, name, expected):
    assert outcome(source, "node-test", f"node/{name}") == expected


@pytest.mark.parametrize("source", ["playwright-list.txt", "junit-playwright.xml"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cart.spec.js::cart::saves", "skipped"),
        ("till.spec.js::cart::saves", "passed"),
        ("cart.spec.js::cart::has tax", "failed"),
        ("cart.spec.js::cart::refunds", "unknown"),
        ("cart.spec.js::cart::wobbles", "passed"),
        ("cart.spec.js::opens", "passed in part"),
    ],
)
def test_playwright(source, name, expected):
    assert outcome(source, "playwright", f"pw/{name}") == expected


ONE_PASS = "  cart\n    ✔ saves\n\n  1 passing (3ms)\n"
JEST_FILE = "PASS src/a.test.js\nTests:       {}1 passed, 2 total\n"


@pytest.mark.parametrize(
    ("source", "runner", "names", "expected"),
    [
        ("jest-verbose.txt", "jest", ["jest/till.test.js::cart::saves"], "passed"),
        ("jest-verbose.txt", "jest", ["jest/till.test.js::cart::adds"], "not seen"),
        ("jest-default.txt", "jest", ["jest/broken.test.js::loads"], "failed"),
        ("jest-default.txt", "jest", ["jest/cart.test.js::cart::total::has tax"], "failed"),
        (JEST_FILE.format("1 skipped, "), "jest", ["src/a.test.js::adds"], "not seen"),
        (JEST_FILE.format(""), "jest", ["src/a.test.js::adds"], "passed"),
        (JEST_FILE.format("1 skipped, ") + JEST_FILE.format(""), "jest", ["a/src/a.test.js::x"], "not seen"),
        ("vitest4-default.txt", "vitest", ["vitest/till.test.mjs::cart::saves"], "passed"),
        ("vitest4-default.txt", "vitest", ["vitest/cart.test.mjs::adds"], "not seen"),
        (" ↓ a.js > a 1ms [no disk]\n      Tests  1 skipped (1)", "vitest", ["a.js::a"], "skipped"),
        (" ↓ a.js > a [b]\n      Tests  1 skipped (1)", "vitest", ["a.js::a [b]"], "skipped"),
        (" ✓ a.js > a 8ms (retry x1)\n      Tests  1 passed (1)", "vitest", ["a.js::a"], "passed"),
        ("junit-jest.xml", "jest", ["jest/cart.test.js::cart::adds"], "passed"),
        ("junit-jest.xml", "jest", ["jest/cart.test.js::cart::saves"], "unknown"),
        ("mocha.txt", "mocha", ["a.js::cart::stock::counts"], "failed"),
        ("node-filter.txt", "node-test", ["a.js::cart::saves"], "not seen"),
        (ONE_PASS, "mocha", ["a.js::cart::saves"], "passed"),
        (ONE_PASS, "javascript", ["a.js::cart::saves"], "passed"),
        (ONE_PASS, "jest", ["a.js::cart::saves"], "not seen"),
        (ONE_PASS, "mocha", ["a.js::cart::saves", "b.js::cart::saves"], "unknown"),
        (ONE_PASS, "mocha", ["a.js::saves"], "unknown"),
        (ONE_PASS, "mocha", ["a.js::${suite}::${name}"], "unknown"),
        (f"  cart\n    - saves\n{ONE_PASS}  1 pending\n", "mocha", ["a.js::cart::saves"], "unknown"),
        (ONE_PASS.replace("\n", "\n{\n  id: 1\n}\n", 1), "mocha", ["a.js::cart::saves"], "passed"),
        (ONE_PASS, "mocha", ["a.js::cart::s%s", "a.js::cart::saves"], "not seen"),
        ("jest-verbose.txt", "jest", ["jest/cart.test.js::adds"], "passed"),
        (
            "jest-verbose.txt",
            "jest",
            ["jest/cart.test.js::adds", "jest/cart.test.js::cart::adds"],
            "not seen",
        ),
        ("ok 1 - test_adds\n1..1\n", "pytest", ["test_a.py::test_adds"], "not seen"),
    ],
)
def test_a_title_gets_no_other_tests_result(source, runner, names, expected):
    assert outcome(source, runner, *names) == expected


CART = "src/test/java/shop/CartTest.java::CartTest"
TILL = "src/test/java/shop/TillTest.java::TillTest"


@pytest.mark.parametrize("source", ["surefire-plain.txt", "junit-surefire.xml"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (f"{CART}::adds", "passed"),
        (f"server/{CART}::rounds", "passed"),
        (f"{CART}::saves", "skipped"),
        (f"{CART}::totals", "failed"),
        (f"{CART}::Empty::isFree", "passed"),
        (f"{CART}::add", "not seen"),
        (f"{CART.replace('shop', 'depot')}::adds", "not seen"),
    ],
)
def test_java(source, name, expected):
    assert outcome(source, "junit", name) == expected


RERUN = """
[ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0 s <<< FAILURE! -- in shop.CartTest
[ERROR] shop.CartTest.adds -- Time elapsed: 0.1 s <<< FAILURE!
[WARNING] Flakes:
[WARNING] shop.CartTest.adds
[WARNING] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Flakes: 1
"""


@pytest.mark.parametrize(
    ("source", "names", "expected"),
    [
        ("surefire.txt", [f"{TILL}::saves", f"{TILL}::counts"], "passed"),
        ("surefire.txt", [f"{TILL}::saves", f"{TILL}::counts", f"{TILL}::filteredOut"], "not seen"),
        ("surefire.txt", [f"{CART}::saves"], "not seen"),
        ("surefire.txt", [f"{CART}::opens"], "failed"),
        ("surefire-plain.txt", ["src/test/java/shop/StockTest.java::StockTest::counts"], "skipped"),
        (RERUN, [f"{CART}::adds"], "passed"),
        ("gradle.txt", [f"{CART}::adds"], "passed"),
        ("gradle.txt", [f"{CART}::saves"], "skipped"),
    ],
)
def test_a_class_speaks_for_its_tests_only_if_all_of_them_ran(source, names, expected):
    assert outcome(source, "junit", *names) == expected


@pytest.mark.parametrize("source", ["cargo.txt", "nextest.txt"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("src/lib.rs::tests::adds", "passed"),
        ("src/cart/mod.rs::tests::adds", "skipped"),
        ("crates/shop/src/cart.rs::tests::refuses", "passed"),
        ("src/lib.rs::tests::refuses", "not seen"),
        ("src/lib.rs::refuses", "not seen"),
        ("src/lib.rs::tests::saves", "skipped"),
        ("tests/till.rs::saves", "passed"),
        ("tests/stock.rs::saves", "not seen"),
        ("tests/till.rs::opens", "failed"),
        ("tests/till.rs::counts", "passed"),
        ("tests/boom.rs::dies", "failed"),
    ],
)
def test_rust(source, name, expected):
    assert outcome(source, "cargo", name) == expected


def crate(name, word):
    return (
        f"Running unittests src/lib.rs (target/debug/deps/{name}-0123456789abcdef)\nrunning 1 test\n"
        f"test tests::works ... {word}\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured\n"
    )


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        ("cargo.txt", "tests/boom.rs::saves", "not run"),
        ("cargo-nocapture.txt", "tests/till.rs::saves", "passed"),
        ("cargo-quiet.txt", "tests/till.rs::opens", "failed"),
        ("cargo-no-match.txt", "src/lib.rs::tests::adds", "not seen"),
        ("junit-nextest.xml", "tests/till.rs::counts", "passed"),
        (
            crate("shop_cart", "ignored") + crate("shop_till", "ok"),
            "cart/src/lib.rs::tests::works",
            "skipped",
        ),
        (crate("shop_cart", "ignored") + crate("shop_till", "ok"), "src/lib.rs::tests::works", "unknown"),
    ],
)
def test_rust_programs(source, name, expected):
    assert outcome(source, "cargo", name) == expected


@pytest.mark.parametrize(("source", "jobs"), [("go-verbose.txt", ["unit"]), ("go-plain.txt", [])])
def test_only_a_verbose_package_shows_that_a_new_test_was_left_out(source, jobs):
    new, old = (written("go", f"till/a_test.go::{name}") for name in ("TestNew", "TestOpens"))
    reading = narrow(read_stream(BytesIO(log_of(source).encode()), JOB), [new], [new, old])
    assert list(unreported_in_ci([new], Evidence((reading,)), [new, old])) == jobs


def test_a_tree_is_read_across_the_blocks_of_a_long_log():
    noise = "npm notice\n" * (256 * 1024 // 11 - 1)
    log = f"{noise}  cart\n    total\n      ✔ has tax\n\n  1 passing (3ms)\n"
    (run,) = read_stream(BytesIO(log.encode()), JOB).runs
    assert [test.name for test in run.tests] == ["cart › total › has tax"]


@pytest.mark.parametrize("text", ["ok 2 more to go", "FAIL test_a.py 0.5s", "- saves\n1) opens\n2 pending"])
def test_prose_is_no_runners_output(text):
    assert set(read_text(text, Source("body")).runners) <= {"table"}
