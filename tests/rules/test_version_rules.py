import ast
from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.conditions import VersionCheck
from bot.versions.order import point, value_at, value_from
from tests.support import apply_suggestion, audit_files, found, review_diff

RULES = ("stale-version", "dead-version-guard", "version-mismatch", "inverted-guard")
PYPROJECT = """\
[project]
name = "meshlib"
version = "0.9.1"
requires-python = ">=3.11"
dependencies = ["numpy>=2.0", "jaxlib>=0.9.0", "scipy>=1.15.0rc1"]
"""
IMPORTS = """\
import importlib.util, sys, unittest
import meshlib, numpy as np, scipy
from jax._src import test_util as jtu
from jax._src.lib import ifrt_version, jaxlib_extension_version
from packaging.version import Version
from support import HAS_ZARR, slow
"""
NUMPY = "Version(np.__version__)"
OWN = "Version(meshlib.__version__)"


def module(guard, reason):
    return f"""{IMPORTS}
class MeshTest(unittest.TestCase):
    def test_load(self):
        if {guard}:
            self.skipTest({reason!r})
        self.assertTrue(meshlib.load())
"""


def findings(guard, reason, *, manifest=PYPROJECT, files=None, **context):
    files = files or {"tests/test_io.py": module(guard, reason)}
    result = audit_files({"pyproject.toml": manifest, **files}, **context)
    assert result.survey.found.sites
    return [finding for finding in result.findings if finding.rule in RULES]


def rules(guard, reason="", **context):
    return [finding.rule for finding in findings(guard, reason, **context)]


@pytest.mark.parametrize(
    "reason",
    [
        "no lowering for meshlib 0.8.0",
        "Not supported in MeshLib v0.8",
        "meshlib 0.9.0 lacks this kernel",
        "ROCm meshlib 0.8.0 has no such kernel",
        "meshlib 0.8.0: no lowering",
        "gives NaN in meshlib 0.8.0",
        "not yet implemented as of meshlib 0.8.0",
        "dropout has no fixed-point lowering (meshlib 0.8.0)",
        "crashes on ROCm meshlib-0.8.0; see #4",
        "not implemented in the current release (0.8.0)",
    ],
)
def test_stale_reasons(reason):
    assert rules("slow()", reason) == ["stale-version"]


@pytest.mark.parametrize(
    "reason",
    [
        "no lowering for meshlib 0.9.1",
        "no lowering for meshlib 0.9",
        "no lowering for meshlib 0.10.0",
        "fails in meshlib 0.8.0 and 0.9.1",
        "requires meshlib 0.8.0",
        "broken since meshlib 0.8.0",
        "meshlib 0.8.0: removed, and not coming back",
        "broken as of meshlib 0.8.0",
        "still broken since meshlib 0.8.0",
        "broken in meshlib 0.8.0 and later",
        "fails on meshlib<0.8",
        "the crash was fixed in meshlib 0.8.0",
        "this interface has been disabled in meshlib 0.8.0",
        "cannot read files saved with meshlib 0.8.0",
        "no lowering in meshlib-extras 0.8.0",
        "no lowering in pymeshlib 0.8.0",
        "no lowering in libtpu 0.0.45",
        "fails, see https://example.com/meshlib-0.8.0",
    ],
)
def test_reasons_that_are_not_stale(reason):
    assert rules("slow()", reason) == []


def test_the_stale_suggestion_clears_the_finding_and_is_never_safe():
    text = module("slow()", "no lowering for meshlib 0.8.0")
    [finding] = findings("", "", files={"tests/test_io.py": text})
    assert "`pyproject.toml:3`" in finding.message
    assert not finding.suggestion.is_safe
    assert apply_suggestion(text, finding.suggestion) == module("slow()", "no lowering for meshlib 0.9.1")


def test_the_last_release_is_current_while_the_next_is_in_development():
    manifest = PYPROJECT.replace("0.9.1", "0.9.0.dev0")
    assert rules("slow()", "fails in meshlib 0.8.2", manifest=manifest) == []
    assert rules("slow()", "fails in meshlib 0.7.0", manifest=manifest) == ["stale-version"]


@pytest.mark.parametrize(
    "guard",
    [
        "sys.version_info < (3, 11)",
        "sys.version_info[:2] <= (3, 10)",
        "sys.version_info.major == 2",
        f"not {NUMPY} >= Version('1.26')",
        f"slow() and {NUMPY} < Version('2.0.0')",
        f"sys.version_info < (3, 9) or {NUMPY} < Version('1.20')",
        "jtu.jaxlib_version() < (0, 9)",
        "jtu.parse_version(meshlib.__version__) == (0, 8, 0)",
    ],
)
def test_dead_guards_are_removed_safely(guard):
    [finding] = findings(guard, "old")
    assert (finding.rule, finding.suggestion.is_safe) == ("dead-version-guard", True)
    fixed = apply_suggestion(module(guard, "old"), finding.suggestion)
    assert "skipTest" not in ast.unparse(ast.parse(fixed))
    assert "meshlib.load()" in fixed


@pytest.mark.parametrize(
    "guard",
    [
        "sys.version_info < (3, 11, 4)",
        "sys.version_info[:2] == (3, 11)",
        "sys.version_info[:2] < (3, 11, 0)",
        "sys.version_info >= (3, 9)",
        "slow() or sys.version_info < (3, 9)",
        f"{NUMPY} <= Version('2.0')",
        f"{NUMPY} < Version('2.10')",
        "Version(scipy.__version__) < Version('1.15')",
        "jtu.jaxlib_version() <= (0, 9, 0)",
        "jtu.jaxlib_version() < (0, 9, 1)",
        "jaxlib_extension_version < 3",
        f"{OWN} >= Version('1.0')",
        f"{OWN} == Version('0.9.1')",
    ],
)
def test_live_guards(guard):
    assert rules(guard, "old") == []


def test_a_tuple_that_cannot_be_equal_is_to_be_mended_not_removed():
    [finding] = findings("sys.version_info == (3, 12)", "hangs")
    assert "different lengths" in finding.message
    assert finding.suggestion is None


def test_a_planned_release_kills_guards_but_not_safely():
    [finding] = findings(f"{OWN} < Version('1.0')", "not ready", release="1.0")
    assert (finding.rule, finding.suggestion.is_safe) == ("dead-version-guard", False)


def test_a_nested_project_has_its_own_minimums():
    files = {"client/setup.py": "setup()", "client/test_io.py": module("sys.version_info < (3, 9)", "old")}
    assert findings("", "", files=files) == []


def test_a_project_in_a_subfolder_speaks_for_the_tests_beside_it_and_not_for_other_packages():
    dead = module("sys.version_info < (3, 9)", "old")
    files = {"python/pyproject.toml": PYPROJECT, "tests/test_io.py": dead, "tests/__init__.py": ""}
    files |= {"other/__init__.py": "", "other/test_io.py": dead}
    assert [finding.path for finding in audit_files(files).findings] == ["tests/test_io.py"]


def test_a_bump_lists_the_untouched_guard_that_it_kills():
    bump = " [project]\n-requires-python = '>=3.11'\n+requires-python = '>=3.12'\n"
    files = {"pyproject.toml": bump, "tests/test_io.py": module("sys.version_info < (3, 12)", "old")}
    assert found(review_diff(files)) == [("dead-version-guard", "note", 11)]


@pytest.mark.parametrize(
    ("guard", "reason"),
    [
        (f"{NUMPY} < Version('2.4')", "requires NumPy 2.2 or newer"),
        (f"{NUMPY} < Version('2.3')", "needs numpy>=2.2"),
        (f"{NUMPY} < Version('2.3')", "requires version 2.2"),
        ("sys.version_info < (3, 13)", "Python 3.14+ required"),
        ("sys.version_info[:2] == (3, 13)", "hangs on Python 3.12"),
        ("sys.version_info >= (3, 14)", "removed in Python 3.13"),
        ("jaxlib_extension_version < 451", "Requires jaxlib >= 450"),
        ("not jtu.is_device_tpu_at_least(5)", "Requires TPUv4+"),
        ("not jtu.is_cuda_compute_capability_at_least('8.0')", "Only works on a GPU with capability >= sm90"),
        ("not jtu.is_cloud_tpu_at_least(2025, 6, 30)", "Requires libtpu built after 2025-06-20"),
        ("not jtu.is_cloud_tpu_at_least(2025, 11, 12)", "Support added on Oct 14, 2025"),
    ],
)
def test_mismatches(guard, reason):
    assert rules(guard, reason) == ["version-mismatch"]


@pytest.mark.parametrize(
    ("guard", "reason"),
    [
        (f"{NUMPY} < Version('2.2.3')", "requires NumPy 2.2"),
        (f"{NUMPY} < Version('2.4')", "requires SciPy 2.2 or newer"),
        (f"{NUMPY} < Version('3')", "broken on NumPy 2.7 and older"),
        (f"{NUMPY} >= Version('2.1')", "fails on NumPy 2.3"),
        (f"{NUMPY} >= Version('2.1') and slow()", "NumPy 2.1+ requires a faster machine"),
        ("sys.version_info < (3, 14)", "not available in Python 3.13"),
        ("sys.version_info[:2] <= (3, 11)", "needs py312"),
        ("sys.version_info >= (3, 13)", "requires Python 3.12"),
        ("sys.version_info >= (3, 13)", "requires Python < 3.13"),
        ("sys.version_info >= (3, 13)", "does not need Python 3.13 workarounds"),
        ("jaxlib_extension_version < 452", "Requires jaxlib 0.10.1"),
        ("ifrt_version < 37", "Requires jaxlib_extension_version >= 38"),
        ("jtu.jaxlib_version() < (0, 9, 1)", "not supported in jaxlib 0.9.0"),
        ("not jtu.is_device_tpu_at_least(4)", "not supported on TPU generations <= 3"),
        ("jtu.is_device_tpu_at_least(7) and slow()", "Requires a newer libtpu on TPU v7+"),
        ("not jtu.is_cuda_compute_capability_at_least('9.0')", "Requires sm90a"),
        ("not jtu.is_cuda_compute_capability_at_least('10.0')", "Requires SM10x"),
        ("not jtu.is_cuda_compute_capability_at_least('12.0')", "Requires CUDA 12.8"),
        ("jtu.is_cuda_compute_capability_equal('8.0')", "Precision issues after CUDA 12.8.1"),
        ("not jtu.is_cloud_tpu_at_least(2025, 11, 1)", "Requires libtpu built after 2025-10-31"),
        ("not jtu.is_cloud_tpu_at_least(2026, 3, 15)", "Requires libtpu >= 0.0.38"),
        ("sys.platform != 'win32'", "requires Windows"),
        ("sys.platform == 'win32'", "not supported on Windows"),
        ("sys.platform == 'win32'", "requires Windows developer mode"),
        ("sys.platform == 'win32'", "fails only on Windows"),
        ("sys.platform == 'win32' and slow()", "requires Windows"),
        ("jtu.test_device_matches(['rocm'])", "requires an NVIDIA GPU"),
        ("not HAS_ZARR", "requires zarr"),
        ("HAS_ZARR", "requires zarr to be absent"),
    ],
)
def test_guards_that_agree_with_their_reason(guard, reason):
    assert rules(guard, reason) == []


@pytest.mark.parametrize(
    ("guard", "reason"),
    [
        (f"{NUMPY} >= Version('2.3')", "requires NumPy 2.3 or newer"),
        (f"{NUMPY} >= Version('2.1')", "requires NumPy 2.3"),
        (f"{NUMPY} < Version('2.3')", "needs numpy<2.3"),
        ("sys.version_info >= (3, 13)", "not supported before Python 3.13"),
        ("jtu.is_cloud_tpu_at_least(2025, 11, 7)", "Requires libtpu built after 2025-11-6"),
        ("jtu.is_libtpu_at_least('0.0.45')", "Needs a newer libTPU"),
        ("jtu.is_device_tpu_at_least(5)", "TPU v5+ required."),
        ("sys.platform == 'win32'", "requires Windows"),
        ("sys.platform == 'linux'", "Linux-only test"),
        ("sys.platform != 'darwin'", "Not supported on macOS."),
        ("jtu.test_device_matches(['gpu'])", "Test requires a GPU"),
        ("HAS_ZARR", "requires zarr"),
        ("importlib.util.find_spec('zarr') is not None", "zarr is not installed"),
    ],
)
def test_inverted_guards(guard, reason):
    assert rules(guard, reason) == ["inverted-guard"]


@pytest.mark.parametrize(
    ("guard", "reason", "is_inverted"),
    [
        ("jtu.test_device_matches(['gpu'])", "requires CUDA", True),
        ("jtu.test_device_matches(['gpu'])", "CUDA is not available", True),
        ("jtu.test_device_matches(['gpu'])", "No GPU found", True),
        ("sys.platform == 'darwin'", "requires macOS, see #12", True),
        ("sys.platform != 'darwin'", "does not work on macOS (#12)", True),
        ("sys.platform != 'darwin'", "doesn't work on macOS", True),
        ("sys.platform != 'win32'", "Windows is not supported", True),
        ("sys.platform != 'win32'", "Skip on Windows", True),
        ("sys.platform == 'win32'", "Skip on Windows", False),
        ("sys.platform == 'win32'", "requires Windows developer mode, see #12", False),
        ("hasattr(np, 'trapezoid')", "requires np.trapezoid", True),
        ("not hasattr(np, 'trapezoid')", "requires np.trapezoid", False),
        ("not jtu.test_device_matches(['gpu'])", "CUDA is not available", False),
        ("jtu.is_device_rocm()", "requires CUDA", False),
        ("not jtu.test_device_matches(['tpu'])", "the fallback requires CPU", False),
        ("sys.version_info >= (3, 13)", "needs Python 3.13 support in numba", False),
        ("sys.version_info >= (3, 13)", "needs a Python 3.13 wheel of numba", False),
    ],
)
def test_only_a_need_for_the_very_thing_that_is_skipped_is_inverted(guard, reason, is_inverted):
    assert rules(guard, reason) == ["inverted-guard"] * is_inverted


NUMBERS = st.lists(st.integers(0, 2), min_size=3, max_size=3).map(tuple)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(NUMBERS, NUMBERS, NUMBERS, st.sampled_from(["<", "<=", "==", "!=", ">=", ">"]), st.data())
def test_checks_mean_what_python_computes(first, second, bound, operator, data):
    floor, version = sorted([first, second])
    bound = bound[: data.draw(st.integers(1, 3))]
    digits = data.draw(st.sampled_from([None, 1, 2, 3]))
    check = VersionCheck("python", operator, bound, digits=digits, is_tuple=True)
    actual = eval(f"{(*version, 'final', 0)[:digits]} {operator} {bound}")
    assert value_at(check, point(version)) == actual
    assert value_from(check, point(floor)) in (None, actual)


def rules_on(guard, reason="broken"):
    files = {
        "pyproject.toml": PYPROJECT.replace("numpy>=2.0", "numpy>=2.10"),
        "test_a.py": module(guard, reason),
    }
    return [finding.rule for finding in audit_files(files).findings if finding.level == "warning"]


@pytest.mark.parametrize(
    ("guard", "rules"),
    [
        ("np.__version__ < '2.7'", ["overbroad-skip"]),
        ("sys.version < '3.8'", ["overbroad-skip"]),
        ("np.__version__ >= '2.7'", []),
        ("np.__version__ < '2.12'", []),
        ("np.__version__ < '1.7'", ["dead-version-guard"]),
        (f"{NUMPY} < Version('2.7')", ["dead-version-guard"]),
        ("sys.version_info >= (3, 11)", ["never-runs"]),
        ("slow or not sys.version_info < (3, 9)", ["never-runs"]),
        ("slow and sys.version_info >= (3, 9)", []),
        ("sys.version_info >= (3, 12)", []),
        (f"{OWN} >= Version('0.9')", []),
    ],
)
def test_what_the_minimums_make_of_a_guard(guard, rules):
    assert rules_on(guard) == rules


@pytest.mark.parametrize(("bound", "rules"), [(91000, ["version-mismatch"]), (90100, [])])
def test_a_packed_release_is_compared_with_its_reason(bound, rules):
    assert rules_on(f"cudnn_version < {bound}", "Requires cuDNN 9.1.0") == rules


def test_a_guard_that_a_file_repeats_is_warned_of_once():
    mark = '@unittest.skipIf(sys.version_info >= (3,), "not ported")'
    tests = "".join(f"{mark}\ndef test_{name}(): assert {name}\n" for name in "abc")
    findings = audit_files({"pyproject.toml": PYPROJECT, "test_a.py": IMPORTS + tests}).findings
    assert [f.level for f in findings if f.rule == "never-runs"] == ["warning", "note", "note"]


def test_raising_a_minimum_names_the_tests_that_it_ends():
    manifest = ' [project]\n name = "a"\n-requires-python = ">=3.10"\n+requires-python = ">=3.11"'
    tests = indent(module("sys.version_info >= (3, 11)", "broken"), " ")
    review = review_diff({"pyproject.toml": manifest, "test_a.py": tests})
    assert [(finding.rule, finding.level) for finding in review.findings] == [("never-runs", "note")]


@pytest.mark.parametrize(
    ("outer", "inner", "rules"),
    [
        ("< (3, 13)", ">= (3, 13)", ["never-runs"]),
        (">= (3, 12)", "[:2] == (3, 11)", ["never-runs"]),
        ("< (3, 12)", ">= (3, 13)", []),
    ],
)
def test_two_guards_that_leave_no_version(outer, inner, rules):
    code = module(f"sys.version_info{inner}", "broken")
    code = code.replace("class ", f"@unittest.skipIf(sys.version_info {outer}, 'slow')\nclass ")
    findings = audit_files({"pyproject.toml": PYPROJECT, "test_a.py": code}).findings
    assert [finding.rule for finding in findings if finding.level == "warning"] == rules


@pytest.mark.parametrize(
    ("guard", "reason", "rules"),
    [
        ("True", "requires NumPy 2.12 or newer", []),
        ("batched", "Requires numpy >= 2.12.", ["overbroad-skip"]),
        ("too_old", "requires NumPy 2.12 or newer", []),
        ("slow", "requires NumPy 2.12 or newer", []),
        ("batched", "needs NumPy 2.12+ wheels for the build machine", []),
        ("batched", "requires sm90 or newer", []),
    ],
)
def test_a_version_that_only_the_reason_asks_for(guard, reason, rules):
    assert rules_on(guard, reason) == rules
