"""pytest itself says what a command leaves out. `ORACLE_SEED` and `ORACLE_COMMANDS` vary the commands."""

import json
import os
import random
import shlex
import subprocess
import sys

from tests.support import audit_files

SOURCE = """\
def test_add(): ...
def test_add_big(): ...
class TestSum:
    def test_add(self): ...
    def test_wide(self): ...
"""
FILES = ("tests/test_one.py", "tests/gpu/test_two.py", "tests/gpu_more/test_three.py")
NAMES = ("test_add", "test_add_big", "TestSum::test_add", "TestSum::test_wide")
TREE = {"pytest.ini": "[pytest]", **dict.fromkeys(FILES, SOURCE)}
EVERY = {f"{path}::{name}" for path in FILES for name in NAMES}

# One process serves all the commands, since starting pytest costs more than collecting.
COLLECT = """
import gc, json, os, sys
gc.disable()
import pytest
gc.collect = lambda: 0  # pytest collects garbage after each run, which takes most of its time.
class Record:
    def pytest_collection_finish(self, session):
        found.append([item.nodeid for item in session.items])
root, found = os.getcwd(), []
for folder, arguments in json.load(sys.stdin):
    os.chdir(os.path.join(root, folder))
    pytest.main(["--collect-only", "--assert=plain", "-s", "-p", "no:cacheprovider", *arguments], [Record()])
print(json.dumps(found))
"""


def options(pick, prefix):
    """`prefix` leads from the working folder to `tests/`."""
    file = pick(FILES)
    near = prefix + file.removeprefix("tests/")
    a, b = (pick(["add", "BIG", "Sum", "gpu", "test_two", "wide"]) for _ in "ab")
    return [
        ["--ignore", pick([near, f"{prefix}gpu", f"./{prefix}gpu/", f"{near}::test_add", f"{prefix}gpu*"])],
        [f"--ignore-glob={pick(['*_two.py', 'test_t*.py', '*/gpu', f'{prefix}gpu*', '*/test_o?e.py'])}"],
        ["--deselect", f"{pick([file, file, near, f'./{file}'])}::{pick([*NAMES, 'test_wide', 'TestS'])}"],
        [f"--deselect={pick([file, 'tests/gpu', 'tests/gpu/', 'tests/test_o', 'tests/*', 'test_add'])}"],
        ["-k", pick([f"not {a}", f"not {a} and not {b}", f"not ({a} or {b})", f"not ({a} and {b})"])],
        ["-k", pick([f"not {a} or not {b}", "not test_one.py::test_add"])],
    ]


def commands():
    generator = random.Random(os.environ.get("ORACLE_SEED", "1"))
    for _ in range(int(os.environ.get("ORACLE_COMMANDS", "10"))):
        folder, prefix = generator.choice([(".", "tests/"), ("tests", "")])
        chosen = generator.sample(options(generator.choice, prefix), 3)
        yield folder, [word for option in chosen for word in option]
    yield "tests", ["--deselect=tests/test_o"]
    yield ".", ["tests/test_one.py", "tests/gpu", "tests/gpu_more", "--ignore=tests/test_one.py"]
    yield ".", ["tests/test_one.py", "tests/gpu", "tests/gpu_more", "--ignore=tests/gpu"]


def test_we_leave_out_what_pytest_leaves_out(tmp_path):
    for path, text in TREE.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    runs = list(commands())
    clean = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    output = subprocess.check_output(
        [sys.executable, "-c", COLLECT],
        input=json.dumps(runs),
        cwd=tmp_path,
        env=clean | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        text=True,
    )
    scripts = [f"cd {folder}; pytest {shlex.join(arguments)}" for folder, arguments in runs]
    workflows = {f".github/workflows/{n}.yml": f"run: {json.dumps(text)}" for n, text in enumerate(scripts)}
    sites = audit_files(TREE | workflows).survey.found.sites
    for path, script, collected in zip(workflows, scripts, json.loads(output.splitlines()[-1]), strict=True):
        ours = {str(test) for site in sites if site.path == path for test in site.tests}
        assert ours == EVERY - set(collected), script
