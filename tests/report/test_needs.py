"""What a `depends` is said to depend on."""

import pytest

from bot.config.model import Config
from bot.engine.audit import survey
from bot.report.needs import needs
from bot.snapshot import Tree
from tests.support import audit_files

HEADER = "import os, shutil, sys, jax, numpy, pytest, torch\nfrom kiln.checks import ovens\nIS_WET = rain()\n"


def phrases(*guards):
    marks = "".join(f"@pytest.mark.skipif({guard}, reason='no')\n" for guard in guards)
    found = survey(Tree.of({"test_a.py": f"{HEADER}{marks}def test_a(): assert 1\n"}), Config()).found
    return [phrase for site in found.sites for phrase in needs(site.guard, Config().full_vocabulary)]


@pytest.mark.parametrize(
    ("guard", "said"),
    [
        ("jax.device_count() < 8", ["needs 8 devices"]),
        ("len(jax.local_devices()) <= 1", ["needs 2 local devices"]),
        ("torch.cuda.device_count() < 1", ["needs 1 device"]),
        ("not jax.process_count() >= 2", ["needs 2 processes"]),
        ("os.cpu_count() != 4", ["needs exactly 4 cpus"]),
        ("jax.device_count() > 2", ["needs at most 2 devices"]),
        ("jax.device_count() == 3", ["off if `jax.device_count() == 3`"]),
        ("len(shape) < 2", ["off if `len(shape) < 2`"]),
        ("sys.version_info < (3, 12)", ["needs Python ≥ 3.12"]),
        ("sys.version_info >= (3, 14)", ["needs Python below 3.14"]),
        ("shutil.which('crane') is None", ["needs `shutil.which('crane')`"]),
        ("not ovens.gas.is_lit()", ["needs `gas.is_lit()`"]),
        ("mode != 'fast'", ["off if `mode != 'fast'`"]),
        ("sys.platform == 'win32' and slow", ["off on Windows and `slow`"]),
        ("sys.platform != 'linux'", ["needs Linux"]),
        ("not (a and b)", ["needs `a`", "needs `b`"]),
        ("not (a or b)", ["needs `a` or `b`"]),
        ("a and (b or c or d)", ["off if `a` and (`b` or `c` or …)"]),
        ("a and (not a or b)", ["off if `a` and `b`"]),
        ("a or (a and b)", ["off if `a`"]),
        ("IS_WET", ["off if `IS_WET`"]),
        ("a or not b", ["needs `b`", "off if `a`"]),
        ("a and b and c and d", ["off if `a`, `b` and 2 more"]),
        ("url == 'a.b.c.d @octocat'", ["off if `url == 'a.b.c.d @octocat'`"]),
        ("True", []),
    ],
)
def test_a_guard_is_put_in_a_few_words(guard, said):
    assert phrases(guard) == said


def test_what_is_no_guard_in_the_code_is_told_in_words():
    source = """
        import pytest
        @pytest.mark.parametrize("n", [1, pytest.param(2, marks=pytest.mark.skip("slow"))])
        def test_a(n):
            try:
                load()
            except OSError:
                if n > 1:
                    pytest.skip("no file")
    """
    sites = audit_files({"test_a.py": source}).survey.found.sites
    assert [needs(site.guard, Config().full_vocabulary) for site in sites] == [
        ["off for some parameters"],
        ["off in `except OSError`, if `n > 1`"],
    ]
