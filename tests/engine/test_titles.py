import pytest

from bot.engine.lookup import look_up
from bot.errors import InputError
from bot.snapshot import Tree
from tests.scan.support import table_of

FILES = {
    "oven/oven_test.go": 'package a\nfunc TestFire(t *testing.T) { t.Run("very hot", hot) }',
    "web/oven.test.js": """
        describe('the oven', () => {
          it('fires: at once', f); it.each(rows)('holds %i pots', f); it('holds no pots', f)
        })
    """,
    "src/test/java/com/acme/OvenTest.java": "class OvenTest { @Test void fires() {} @Test void cools() {} }",
    "src/oven.rs": "mod tests { #[test] fn fires() {} }",
    "test_oven.py": "def test_fire(): pass\ndef test_oven(): pass",
}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("    --- SKIP: TestFire/very_hot (0.00s)", ["TestFire::very_hot"]),
        ("TestFire", ["TestFire", "TestFire::very_hot"]),
        ("web/oven.test.js::the oven::fires: at once", ["the oven::fires: at once"]),
        ("○ skipped fires: at once", ["the oven::fires: at once"]),
        (" ✓ web/oven.test.js > the oven > holds 3 pots 2ms", ["the oven::holds %i pots"]),
        ("1) [chromium] › oven.test.js:2:3 › the oven › holds no pots", ["the oven::holds no pots"]),
        ("ok 2 - holds no pots # SKIP", ["the oven::holds no pots"]),
        ("[ERROR] com.acme.OvenTest.fires -- Time elapsed: 0.1 s <<< FAILURE!", ["OvenTest::fires"]),
        ("OvenTest#cools", ["OvenTest::cools"]),
        ("com.acme.OvenTest", ["OvenTest::fires", "OvenTest::cools"]),
        ("test oven::tests::fires ... ignored, slow", ["tests::fires"]),
        ("fires", ["OvenTest::fires", "tests::fires"]),
        ("src/oven.rs", ["tests::fires"]),
        ("src/oven.rs:1", ["tests::fires"]),
        ("FAILED test_oven.py::test_fire - the oven", ["test_fire"]),
    ],
)
def test_a_name_as_its_runner_prints_it(typed, meant):
    assert [test.short_name for test in look_up(typed, table_of(FILES), Tree.of(FILES)).tests] == meant


@pytest.mark.parametrize("typed", ["KilnTest#cools", "at once", "TestFires"])
def test_a_name_that_no_test_has(typed):
    with pytest.raises(InputError, match="no test is named"):
        look_up(typed, table_of(FILES), Tree.of(FILES))
