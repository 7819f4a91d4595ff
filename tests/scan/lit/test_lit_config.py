import pytest

from bot.config.model import Config
from bot.engine.audit import survey
from bot.snapshot import FetchedBlobs, Tree
from tests.support import apply_suggestion, review_diff, rule_of, spelled

LOCAL = "test/e2e/lit.local.cfg"
CONV, POOL = "test/e2e/conv.mlir", "test/e2e/deep/pool.mlir"
FILES = {
    "test/lit.cfg.py": 'config.suffixes = [".mlir"]',
    "test/other.mlir": "// RUN: other",
    "test/e2e/helper.mlir": "func @helper()",
    CONV: "// RUN: conv",
    POOL: "// RUN: pool",
}


def scan(text, more=None):
    return survey(Tree.of(FILES | {LOCAL: text} | (more or {})), Config()).found


def states(files):
    rows = review_diff(FILES | files).comparison.coverage.rows
    return {str(row.test): (row.before, row.after) for row in rows if row.platform == "linux"}


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("config.unsupported = True", [None]),
        ("config.unsupported = False", []),
        ("config.unsupported = []", []),
        ("config.unsupported = not config.gpu", ["not config.gpu"]),
        ("if a:\n  if (b and c): config.unsupported = True", ["a and b and c"]),
        ("if not a: pass\nelif b: config.unsupported = 1", ["a and b"]),
        ("config.unsupported = True\nif a: config.unsupported = False", ["not a"]),
        ("if a: config.unsupported = True\nelse: config.unsupported = False", ["a"]),
        ("if a: config.unsupported = True\nconfig.unsupported = False", []),
        ("try: import x\nexcept ImportError: config.unsupported = True", ["<except ImportError>"]),
    ],
)
def test_conditions(text, conditions):
    found = scan(text)
    assert [site.condition for site in found.sites] == conditions
    assert all(spelled(site.tests) == (CONV, POOL) for site in found.sites)
    assert found.flaws == ()


def test_a_subfolder_can_switch_itself_back_on():
    (site,) = scan(
        "config.unsupported = True", {"test/e2e/deep/lit.local.cfg": "config.unsupported = False"}
    ).sites
    assert spelled(site.tests) == (CONV,)


def test_only_excluded_tests_are_sites():
    found = scan('config.excludes = ["Inputs", "helper.mlir", "deep"]\nconfig.excludes.append("conv.mlir")')
    assert [(site.covers, spelled(site.tests)) for site in found.sites] == [
        (("test/e2e/deep",), (POOL,)),
        ((CONV,), (CONV,)),
    ]


@pytest.mark.parametrize(
    "text",
    ['config.excludes = ["conv*"]', 'config.excludes.add("deep/pool.mlir")', "config.unsuported = True"],
)
def test_gates_that_do_nothing(text):
    found = scan(text)
    assert (found.sites, [rule_of(flaw) for flaw in found.flaws]) == ((), ["ineffective-skip"])


def test_a_list_switches_off_the_folder_and_the_repair_only_the_file():
    text = 'if old:\n    config.unsupported = ["conv.mlir"]'
    (flaw,) = scan(text).flaws
    mended = scan(apply_suggestion(text, flaw.suggestion))
    assert rule_of(flaw) == "overbroad-skip"
    assert (mended.flaws, [spelled(site.tests) for site in mended.sites]) == ((), [(CONV,)])


def test_deleting_a_gate_enables_the_untouched_tests():
    assert states({LOCAL: "-config.unsupported = True"}) == dict.fromkeys((CONV, POOL), ("skipped", "runs"))


def test_a_gate_on_one_system():
    gate = '+if "system-linux" not in config.available_features:\n+    config.unsupported = True'
    assert states({LOCAL: gate})[CONV] == ("runs", "runs")


def test_an_untouched_gate_still_holds_a_test():
    files = {LOCAL: "config.unsupported = True", CONV: " // RUN: conv\n-// REQUIRES: gpu"}
    assert states(files) == {CONV: ("skipped", "skipped")}


def test_the_gate_of_a_generated_folder():
    files = {"test/gen/Gemm.toml": "size = 1", "test/gen/Gemm.cfg": "+config.unsupported = True"}
    review = review_diff(FILES | files | {"test/gen/tool.cfg": "+[section"})
    assert [change.site.covers for change in review.comparison.changes] == [("test/gen/Gemm.toml",)]
    assert review.comparison.not_analysed == ()


def test_a_broken_configuration_is_not_analysed():
    assert [item.path for item in scan("if x\n").not_analysed] == [LOCAL]


def test_files_that_cannot_be_tests_are_not_read():
    blobs = FetchedBlobs()
    tree = Tree.of(FILES | {"test/data.json": "[1]", "src/a.mlir": "[2]"}, blobs)
    for path in ("test/data.json", "src/a.mlir"):
        del blobs.contents[tree.entries[path].oid]
    assert len(survey(tree, Config()).found.tests) == 3
    assert blobs.wanted == set()
