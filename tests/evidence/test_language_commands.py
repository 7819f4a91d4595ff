"""What is typed, or added in a trial, to run some tests of Go, JavaScript, Java and Rust."""

import shlex

import pytest

from bot import model
from bot.evidence.runners import RUNNERS, command_for
from bot.evidence.selections import UserCommand
from bot.table import Table

CART = "src/test/java/shop/CartTest.java::CartTest"
SUREFIRE = "-Dsurefire.reportFormat=plain -Dsurefire.useFile=false"


def chosen(runner, home, *names):
    """The tests, and a table in which their first file has one more."""
    tests = [model.TestId(runner, path, tuple(rest)) for path, *rest in (name.split("::") for name in names)]
    every = [*tests, tests[0].file.inner("other")]
    return tests, Table(tests=tuple(model.Test(test, home=home) for test in every))


@pytest.mark.parametrize(
    ("runner", "home", "names", "expected"),
    [
        ("go", "go.mod", ["a_test.go::TestA", "a_test.go::TestA::b"], "go test -v -run '^TestA$' ."),
        (
            "go",
            "svc/go.mod",
            ["svc/cart/a_test.go::TestA::(a|b)/c", "svc/cart/b_test.go::TestB"],
            r"(cd svc && go test -v -run '^TestA$/^\(a\|b\)$/^c$|^TestB$' ./cart)",
        ),
        ("go", "go.mod", ["cart/a_test.go::CartSuite::TestA"], "go test -v ./cart"),
        ("go", "go.mod", [f"a_test.go::Test{n}" for n in range(21)], "go test -v ."),
        (
            "jest",
            "package.json",
            ["a+b.test.js::cart (new)::adds %i"],
            r"npx jest --verbose --testNamePattern='cart \(new\) adds .*$' 'a\+b\.test\.js'",
        ),
        (
            "vitest",
            "my web/package.json",
            ["my web/-a.js::adds", "my web/-a.js::saves"],
            "(cd 'my web' && npx vitest run --reporter=verbose --testNamePattern='(adds|saves)$' ./-a.js)",
        ),
        ("mocha", "package.json", ["a.js::cart::adds"], "npx mocha --reporter=spec --grep='cart adds$' a.js"),
        (
            "playwright",
            "package.json",
            ["a.js::cart::adds"],
            r"npx playwright test --reporter=list --grep='cart( @\S+)* adds( @|$)' 'a\.js'",
        ),
        (
            "node-test",
            "package.json",
            ["a.js::cart::adds"],
            "node --test --test-reporter=spec --test-name-pattern='^adds$' a.js",
        ),
        ("javascript", "web/package.json", ["web/a.js::adds"], "(cd web && npm test)"),
        (
            "junit",
            "server/pom.xml",
            [f"server/{CART}::Empty::isFree"],
            f"mvn test -f server -Dtest='shop.CartTest$Empty#isFree+isFree[*]' {SUREFIRE}",
        ),
        ("cargo", "Cargo.toml", ["src/lib.rs::tests::adds"], "cargo test --no-fail-fast --lib -- adds"),
        (
            "cargo",
            "shop/Cargo.toml",
            ["shop/tests/till.rs::opens", "shop/src/cart.rs::adds"],
            "cargo test --no-fail-fast --manifest-path shop/Cargo.toml --test=till --tests -- opens adds",
        ),
    ],
)
def test_the_command(runner, home, names, expected):
    assert command_for(*chosen(runner, home, *names)).replace("\\\n  ", "") == expected


def test_gradle_is_told_to_name_each_result():
    command = command_for(*chosen("junit", "core/build.gradle.kts", f"core/{CART}::adds"))
    assert "testLogging.events 'passed'" in command
    assert './gradlew -p core -I "$events"' in command
    assert command.endswith("--tests shop.CartTest.adds")


def test_a_title_stays_text_for_the_shell_and_the_filter():
    command = command_for(*chosen("mocha", "", "a.js::'; touch x; `id` .*"))
    assert shlex.split(command.replace("\\\n", ""))[3:] == [r"--grep='; touch x; `id` \.\*$", "a.js"]


@pytest.mark.parametrize(
    ("runner", "home", "name", "typed", "folder", "expected"),
    [
        ("go", "s/go.mod", "s/c/a_test.go::TestA", "go test", "", "-C s -v -count=1 -run=^TestA$ ./c"),
        ("go", "s/go.mod", "s/c/a_test.go::TestA", "go test -race", "s", "-v -count=1 -run=^TestA$ ./c"),
        ("jest", "", "w/a.js::adds", "npx jest", "w", r"--verbose --ci --testNamePattern=adds$ a\.js"),
        ("node-test", "", "a.js::b", "node --test-reporter=tap --test", "", "--test-name-pattern=^b$ a.js"),
        (
            "cargo",
            "s/Cargo.toml",
            "s/tests/till.rs::opens",
            "cargo test",
            "",
            "--manifest-path=s/Cargo.toml --no-fail-fast --test=till -- opens",
        ),
        ("cargo", "Cargo.toml", "src/lib.rs::adds", "cargo test -p shop --lib", "", "--no-fail-fast -- adds"),
        ("cargo", "Cargo.toml", "src/lib.rs::adds", "cargo test -- --nocapture", "", "adds"),
        (
            "junit",
            "pom.xml",
            f"{CART}::adds",
            "./mvnw -B test",
            "",
            f"-Dtest=shop.CartTest#adds+adds[*] {SUREFIRE} -DfailIfNoTests=false "
            "-Dsurefire.failIfNoSpecifiedTests=false",
        ),
        (
            "junit",
            "build.gradle",
            f"{CART}::adds",
            "./gradlew test",
            "",
            "--tests shop.CartTest.adds --init-script /scratch/events.gradle",
        ),
    ],
)
def test_what_a_trial_adds(runner, home, name, typed, folder, expected):
    command = UserCommand(typed.split(), folder, "/scratch")
    assert " ".join(RUNNERS[runner].select(*chosen(runner, home, name), command).arguments) == expected
    assert {name for name, each in RUNNERS.items() if command.names(each.programs)} - {"javascript"} == {
        runner
    }
