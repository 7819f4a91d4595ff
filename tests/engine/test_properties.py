"""Reformatting or moving code changes nothing, and a suggestion mends what it is for."""

import ast
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.engine.compare import compare
from bot.engine.review import judge
from bot.snapshot import FetchedBlobs, Snapshot, Tree
from tests.support import TODAY, apply_suggestion, audit_files

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)

PROJECT = {"pyproject.toml": '[project]\nname = "kit"\nversion = "2.0.0"\nrequires-python = ">=3.11"\n'}
IMPORTS = "import sys\nimport unittest\nimport pytest\nfrom jax._src import test_util as jtu\n"
GUARDS = [
    "True",
    "sys.version_info < (3, 9)",
    "jtu.is_device_rocm",
    "jtu.is_device_rocm() and size > 2",
    "sys.platform == 'win32' or size",
    "not jtu.is_cuda_compute_capability_at_least('8.0')",
]
REASONS = ["", "flaky", "no lowering in kit 1.0.0", "crashes on TPU", "it's #12", "needs Python 3.9"]
FORMS = [
    "@pytest.mark.skipif({guard}, reason={reason!r})\ndef {name}(self):\n",
    "@unittest.skip({reason!r})\ndef {name}(self):\n",
    "def {name}(self):\n  if {guard}:\n    self.skipTest({reason!r})\n",
    "def {name}(self):\n  if {guard}:\n    raise unittest.SkipTest({reason!r})\n",
    "def {name}(self):\n  if {guard}:\n    unittest.SkipTest({reason!r})\n",
    "def {name}(self):\n  if {guard}:\n    return\n",
]
# A dead guard, an uncalled predicate, a stale version, and an exception that is not raised.
MENDABLE = [
    (FORMS[0], GUARDS[1], REASONS[5]),
    (FORMS[2], GUARDS[2], REASONS[4]),
    (FORMS[1], GUARDS[0], REASONS[2]),
    (FORMS[4], GUARDS[4], REASONS[1]),
]
suites = st.lists(st.tuples(*map(st.sampled_from, (FORMS, GUARDS, REASONS))), min_size=1, max_size=5).map(
    lambda tests: list(enumerate(tests))
)


def write(tests, cls="T", prefix="test"):
    methods = "".join(
        form.format(guard=guard, reason=reason, name=f"{prefix}_{number}") + f"  assert f({number})\n"
        for number, (form, guard, reason) in tests
    )
    body = "".join(f"  {line}\n" for line in methods.splitlines())
    return f"{IMPORTS}class {cls}(unittest.TestCase):\n{body}" if tests else IMPORTS


@st.composite
def reformatted(draw, code):
    code = ast.unparse(ast.parse(code)) + "\n"
    if draw(st.booleans()):
        code = code.replace("skipTest(", "skipTest(\n").replace(", reason=", ",\n        reason = ")
    if draw(st.booleans()):
        code = code.replace("    ", "\t")
    code = "# A licence.\n\n" * draw(st.integers(0, 2)) + code
    return code.replace("\n", draw(st.sampled_from(["\n", "\r\n"]))).encode(
        draw(st.sampled_from(["utf-8", "utf-8-sig"]))
    )


def review(before, after):
    blobs = FetchedBlobs()
    base, head = (Tree.of(PROJECT | files, blobs) for files in (before, after))
    result = judge(compare(Snapshot(base, head, base)), today=TODAY)
    comparison = result.comparison
    return comparison.changes, comparison.coverage.rows, result.findings, comparison.not_analysed


def seen_in(files):
    """Count the tests that a scan finds, and its sites and flaws."""
    found = audit_files(PROJECT | files).survey.found
    return len(found.tests), len(found.sites) + len(found.flaws)


def rules_in(code):
    return Counter(finding.rule for finding in audit_files(PROJECT | {"test_x.py": code}).findings)


@seeded
@given(suites, st.data())
def test_reformatting_changes_nothing(tests, data):
    code = write(tests)
    other = data.draw(reformatted(code))
    assert review({"test_x.py": code}, {"test_x.py": other}) == ((), (), (), ())
    assert rules_in(other) == rules_in(code)
    # Each test is written with one skip, or one mistake.
    assert seen_in({"test_x.py": other}) == (len(tests), len(tests))


@seeded
@given(suites, st.data())
def test_moving_and_renaming_changes_nothing(tests, data):
    shuffled = data.draw(st.permutations(tests))
    cut = data.draw(st.integers(0, len(tests)))
    cls, prefix = data.draw(st.sampled_from([("T", "test"), ("U", "test"), ("U", "test_new")]))
    after = {"test_x.py": write(shuffled[:cut]), "more/test_y.py": write(shuffled[cut:], cls, prefix)}
    assert review({"test_x.py": write(tests)}, after) == ((), (), (), ())
    assert seen_in(after) == (len(tests), len(tests))


@seeded
@given(suites, st.sampled_from(MENDABLE))
def test_an_applied_suggestion_parses_and_clears_its_finding(tests, mendable):
    code = write([*tests, (len(tests), mendable)])
    findings = [
        finding for finding in audit_files(PROJECT | {"test_x.py": code}).findings if finding.suggestion
    ]
    assert findings
    for finding in findings:
        mended = apply_suggestion(code, finding.suggestion)
        ast.parse(mended)
        left = audit_files(PROJECT | {"test_x.py": mended}).findings
        assert finding.fingerprint not in [other.fingerprint for other in left]
