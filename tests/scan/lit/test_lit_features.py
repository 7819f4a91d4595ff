"""Requirements that nothing can meet, and lines that nothing reads."""

import pytest

from bot.conditions import ALWAYS
from bot.scan.lit.scanner import SCANNER
from bot.snapshot import Tree
from tests.support import apply_suggestion, audit_files, found, scan_with

TEST = "test/a.mlir"
CONFIG = 'config.suffixes = [".mlir"]\nif config.sim:\n  config.available_features.add("sim")\n'
SITE = """@LIT_SITE_CFG_IN_HEADER@
lit.llvm.initialize(lit_config, config)
lit_config.load_config(config, "@SOURCE@/test/lit.cfg.py")
"""


def requiring(features, config="", site=""):
    files = {"test/lit.cfg.py": CONFIG + config, "test/lit.site.cfg.py.in": SITE + site}
    return audit_files(files | {TEST: f"// REQUIRES: {features}\n// RUN: tool %s"})


def scan(text, path=TEST):
    return scan_with(SCANNER, Tree.of({"test/lit.cfg.py": CONFIG, path: text}), [path])


@pytest.mark.parametrize("features", ["hw-sim", "sim, hw-sim", "a || b"])
def test_a_feature_that_nothing_defines_switches_the_test_off(features):
    result = requiring(features, 'if "sim" in config.available_features: pass')
    assert ("overbroad-skip", "warning", 1) in found(result)
    assert result.survey.found.sites[0].guard == ALWAYS


@pytest.mark.parametrize(
    ("features", "config", "site"),
    [
        ("sim || gpu", "", ""),
        ("!gpu", "", ""),
        ("asan, system-freebsd, host=x86{{.*}}", "", ""),
        ("gpu", "", 'config.available_features.add("gpu")'),
        ("gpu", "", 'config.available_features.add("@DEVICE@")'),
        ("gpu", "for name in devices: config.available_features.add(name)", ""),
        ("gpu", 'config.available_features.add("g" + kind)', ""),
        ("gpu", "features = config.available_features", ""),
        ("gpu", "probe.add_devices(config)", ""),
        ("gpu", "llvm_config.feature_config(pairs)", ""),
        ("gpu", 'lit_config.load_config(config, "../common.cfg")', ""),
    ],
)
def test_a_feature_that_may_be_defined(features, config, site):
    result = requiring(features, config, site)
    assert (found(result), result.survey.found.sites[0].guard == ALWAYS) == ([], False)


def test_a_feature_that_names_a_bug_is_undefined_on_purpose():
    result = requiring("rdar123456")
    assert result.survey.found.sites[0].guard == ALWAYS
    assert "overbroad-skip" not in [finding.rule for finding in result.findings]


def test_lit_never_enters_its_output():
    assert scan("// UNSUPPORTED: *\n// RUN: tool", "test/Output/a.mlir").flaws == ()


def test_an_underscore_makes_a_comment_of_a_check():
    text = "// RUN: tool %s | FileCheck %s\n// CHECK_NEXT: add"
    (flaw,) = scan(text).flaws
    assert apply_suggestion(text, flaw.suggestion) == text.replace("_", "-")


@pytest.mark.parametrize(
    ("text", "flaws", "sites"),
    [
        ("// RUN: tool %s\n// CHECK: add", 1, 0),
        ("// RUN: true\n// CHECK: add", 0, 0),
        ("// RUN: tool -verify-diagnostics %s\n// CHECK-LABEL: func @add\n// CHECK: @add", 0, 0),
        ("// RUN: tool -verify-diagnostics %s\n// CHECK: add %a, %b", 1, 0),
        ("// RUN: tool %s\n// CHECK-LABEL: func @add", 0, 0),
        ("// RUN: %verify %s\n// CHECK: add", 0, 0),
        ("// RUN: FileCheck --check-prefix=CHECK_NOT %s\n// CHECK_NOT: add", 0, 0),
        ("// RUN: FileCheck %s\n// XFAIL-LABEL: a\n// XFAIL-NEXT: b", 0, 1),
        ("// RUN: FileCheck --check-prefix=SKIP %s\n// SKIP-NEXT: a", 0, 0),
        ("// RUN: tool %s\n// RUN-DISABLED: tool -O2 %s", 0, 1),
    ],
)
def test_lines_that_nothing_reads(text, flaws, sites):
    result = scan(text)
    assert (len(result.flaws), [site.effect for site in result.sites]) == (flaws, ["silent"] * sites)
