"""A project whose guards test a counter, a build date and a pin, which follow its minimum release."""

PATH = "tests/test_a.py"
COUNTER = "core/abi.h"
CONFIG = {
    ".github/skipwarden.yml": r"""
vocabulary:
  quantities:
    abi:
      scale: counter
      follows:
        project: gears
        minimum: gears_core
        tag: v{version}
        files: [core/abi.h]
        pattern: '^#define ABI (\d+)$'
    build:
      scale: date
      follows: { project: gears, minimum: gears-core, tag: "v{version}" }
    lib:
      follows:
        { project: gears, minimum: gears-core, tag: "v{version}", files: [gone, pins], pattern: 'lib (\S+)' }
  version_values: { core.ABI: abi, core.LIB: lib }
  version_checks:
    core.built_since: { quantity: build, parameters: [year, month, day] }
"""
}
GUARDS = (
    *("ABI < 40", "ABI <= 40", "ABI < 44", "ABI < 46", "ABI > 45", "LIB < (0, 40)", "LIB < (0, 45)"),
    *("not built_since(2026, 3, 18)", "not built_since(2026, 3, 19)"),
    *("ABI < 39 or not built_since(2026, 1, 1)", "is_small() or not built_since(2026, 1, 1)"),
)


def manifest(minimum, name="gears"):
    text = f'[project]\nname = "{name}"\nversion = "1.4.0"\ndependencies = ["gears-core>={minimum}"]\n'
    return {"pyproject.toml": text}


def guarded(*guards):
    tests = (
        f'@pytest.mark.skipif({guard}, reason="too old")\ndef test_{n}():\n    assert turn({n})\n'
        for n, guard in enumerate(guards)
    )
    return {PATH: "\n".join(["import sys, pytest\nfrom core import ABI, LIB, built_since\n", *tests])}
