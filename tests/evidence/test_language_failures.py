"""The failures of Go, JavaScript, Java and Rust, as a rerun, `why` and a trial give them."""

import pytest

from bot import model
from bot.engine.lookup import look_up
from bot.engine.trial.last_lines import failure_line
from bot.sandbox.tasks import read_failures
from bot.snapshot import Tree
from bot.table import Table
from tests.evidence.test_languages import SAMPLES, log_of, written


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("go-plain.txt", ["shop/till.TestOpens", "shop/till.TestOpens/by_key", "shop/broken"]),
        ("jest-default.txt", ["jest/cart.test.js › cart › total › has tax", "jest/broken.test.js"]),
        ("vitest4-default.txt", ["vitest/broken.test.mjs", "vitest/cart.test.mjs › cart › total › has tax"]),
        ("mocha.txt", ["cart › total › has tax", 'cart › stock › "before all" hook for "counts"']),
        ("playwright-list.txt", ["[desk] pw/cart.spec.js › cart › has tax"]),
        (
            "node-spec.txt",
            ["/home/dev/shop/node/broken.test.js", "cart › total › has tax", "cart › total › waits"],
        ),
        ("surefire.txt", ["shop.CartTest.totals", "shop.CartTest.opens"]),
        ("gradle.txt", ["shop.CartTest > totals"]),
        ("cargo.txt", ["shop:tests/boom.rs dies", "shop:tests/till.rs opens"]),
    ],
)
def test_the_failures_that_a_rerun_reports(source, names):
    failed, is_whole = read_failures(SAMPLES / source)
    assert ([name.removeprefix("example.com/") for name in failed], is_whole) == (names, True)


@pytest.mark.parametrize(
    ("name", "meant"), [("example.com/shop/till.TestOpens/by_key", 1), ("shop:tests/till.rs opens", 3)]
)
def test_why_takes_the_names_that_a_rerun_reports(name, meant):
    go = (
        "till/a_test.go::TestOpens",
        "till/a_test.go::TestOpens::by_key",
        "cart/a_test.go::TestOpens::by_key",
    )
    tests = [*(written("go", each) for each in go), written("cargo", "tests/till.rs::opens")]
    assert look_up(name, Table(tests=tuple(map(model.Test, tests))), Tree.of({})).tests == [tests[meant]]


@pytest.mark.parametrize(
    ("source", "runner", "name", "expected"),
    [
        ("go-testify.txt", "go", "TestCart::TestTotal", "Error: Not equal:"),
        ("go-plain.txt", "go", "TestBuilds", "broken/broken_test.go:5:33: undefined: missing"),
        ("jest-verbose.txt", "jest", "has %s", "expect(received).toBe(expected) // Object.is equality"),
        (
            "vitest-verbose.txt",
            "vitest",
            "has tax",
            "AssertionError: expected 3 to be 2 // Object.is equality",
        ),
        (
            "playwright-list.txt",
            "playwright",
            "wobbles",
            "Error: expect(received).toBe(expected) // Object.is",
        ),
        ("mocha.txt", "mocha", "has tax", "Error: 3 is not 2"),
        ("node-spec.txt", "node-test", "waits", "'test timed out after 10ms'"),
        (
            "surefire.txt",
            "junit",
            "totals",
            "org.opentest4j.AssertionFailedError: expected: <2> but was: <3>",
        ),
        ("gradle.txt", "junit", "totals", "java.lang.AssertionError at CartTest.java:6"),
        ("cargo.txt", "cargo", "opens", "assertion `left == right` failed: the drawer is stuck"),
    ],
)
def test_a_trial_finds_the_line_that_says_why(source, runner, name, expected):
    assert failure_line(written(runner, f"file::{name}"), log_of(source)).startswith(expected)
