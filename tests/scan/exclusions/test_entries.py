"""What counts as an exclusion in each kind of file, and which tests it comes to."""

import pytest

from tests.support import audit_files, spelled

TREE = {
    "tests/test_io.py": "def test_read(): ...\ndef test_read_big(): ...\ndef test_write(): ...",
    "tests/gpu/test_dot.py": "class TestDot:\n    def test_wide(self): ...",
}
READ, BIG, WRITE = (f"tests/test_io.py::test_{name}" for name in ("read", "read_big", "write"))
WIDE = "tests/gpu/test_dot.py::TestDot::test_wide"
WORKFLOW = ".github/workflows/ci.yml"


def table(path, text, more=None):
    return audit_files({**TREE, **(more or {}), path: text}).survey.found


def entries(path, text, more=None):
    found = table(path, text, more)
    assert not found.not_analysed
    return [(site.line, site.scope, *spelled(site.tests)) for site in found.sites]


def steps(text):
    return "jobs:\n  unit:\n    steps:\n" + "".join(f"      {line}\n" for line in text.split("\n"))


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("pytest \\\n  --ignore tests/gpu \\\n  tests", [(2, "tests/gpu", WIDE)]),
        (f'"$PY" -m pytest --deselect={READ} 2>&1 | tee log', [(1, READ, READ, BIG)]),
        ("pytest >log --ignore=tests/gpu", [(1, "tests/gpu", WIDE)]),
        ("pytest -k 'not (write or\n WIDE)'", [(1, "write", WRITE), (2, "WIDE", WIDE)]),
        ("pytest tests/gpu -k 'not test_w'", [(1, "test_w", WIDE)]),
        ("cd $ROOT/tests\nrun_pytest --ignore=gpu", [(2, "gpu", WIDE)]),
        ("(cd tests/gpu)\npytest --ignore=tests/gpu", [(2, "tests/gpu", WIDE)]),
        ("docker exec box bash -c 'pytest --ignore-glob=*_dot.py'", [(1, "*_dot.py", WIDE)]),
        ("pytest --ignore=/work/app/tests/gpu", [(1, "/work/app/tests/gpu", WIDE)]),
        ("spin test -- -k 'not write'", [(1, "write", WRITE)]),
        ("FLAGS=(\n  --ignore=tests/gpu\n)", [(2, "tests/gpu", WIDE)]),
        ("export PYTEST_ADDOPTS=\"-q -k 'not write'\"", [(1, "write", WRITE)]),
        ("cd upstream\npytest --ignore=tests/gpu", [(2, "tests/gpu")]),
        ("set -e\n# hangs\n# pytest -q tests/gpu", [(3, "tests/gpu/", WIDE)]),
        ("bazel test -- //... -//tests/gpu/...", [(1, "-//tests/gpu/...", WIDE)]),
    ],
)
def test_a_script_leaves_tests_out(script, expected):
    assert entries("ci/run.sh", script) == expected


@pytest.mark.parametrize(
    "script",
    [
        "ruff check tests --ignore=tests/gpu",
        "pylint --ignore=tests src",
        "pip install pytest --ignore-installed --ignore=tests",
        "echo pytest --ignore=tests/gpu",
        "grep -k 'not test' notes.txt",
        "./run_tests.sh --ignore=E501",
        "pytest -m 'not slow' -k write",
        'pytest --ignore="$file" --ignore tests/$name -k "not $word"',
        "# pytest tests/gpu\nset -e",
        "set -e\n# Usage:\n#   pytest tests/gpu",
        "set -e\n# pytest finds no tests in here",
        "set -e\n# pytest -x tests/gpu\npytest tests/gpu",
        "bazel build -- //... -//tests/gpu/...",
        'OFF=(-//tests/gpu/...)\nbazel build -- //... "${OFF[@]}"',
    ],
)
def test_a_script_leaves_nothing_out(script):
    assert entries("ci/run.sh", script) == []


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "pytest.ini",
            "[pytest]\naddopts = -q\n  ; --ignore=tests\n  --ignore=tests/gpu",
            (4, "tests/gpu", WIDE),
        ),
        (
            "setup.cfg",
            "[flake8]\naddopts = --ignore=E1\n[tool:pytest]\naddopts = -k 'not big'",
            (4, "big", BIG),
        ),
        ("pyproject.toml", '[tool.pytest]\naddopts = [\n  "-k",\n  "not big",\n]', (4, "big", BIG)),
        ("pixi.toml", "[tasks]\na = 'pytest -k big'\nb = \"pytest -k 'not big'\"", (3, "big", BIG)),
        ("tox.ini", "[testenv]\ncommands =\n  pypy: pytest {posargs:tests/gpu} -k 'not w'", (3, "w", WIDE)),
        ("Makefile", "a:\n\tcd tests/gpu\n\t@$(PYTEST) \\\n\t--ignore=tests/gpu", (4, "tests/gpu", WIDE)),
        ("Makefile", "TEST_FLAGS += --ignore=tests/gpu", (1, "tests/gpu", WIDE)),
        (
            WORKFLOW,
            steps("- run: >\n    pytest ${{ a || 'é' }}\n    --ignore=tests/gpu"),
            (6, "tests/gpu", WIDE),
        ),
        (WORKFLOW, steps("- working-directory: tests\n  run: pytest --ignore=gpu"), (5, "gpu", WIDE)),
        (WORKFLOW, steps("- name: GPU\n  if: ${{ false }}\n  run: pytest tests/gpu"), (5, "GPU", WIDE)),
        (WORKFLOW, "jobs:\n  unit:\n    if: false\n    steps:\n      - run: make test", (3, "unit")),
        (WORKFLOW, steps("- if: false\n  run: python test/run_all.py"), (4, "python test/run_all.py")),
        (WORKFLOW, steps("- run: make\n# - run: make check"), (5, "make check")),
        (WORKFLOW, steps("- run: |\n    pip install tox\n    # tox -e py"), (6, "tox -e py")),
        (WORKFLOW, steps("- run: |\n    make\n    # pytest"), (6, "pytest", WIDE, READ, BIG, WRITE)),
        ("ci/run.sh", "set -e\n# python -m unittest -v", (2, "python -m unittest -v")),
        (WORKFLOW, steps("- run: |\n    pytest `\n      --ignore=tests/gpu"), (6, "tests/gpu", WIDE)),
        (WORKFLOW, "include:\n  - args: -k 'not big'", (2, "big", BIG)),
        (WORKFLOW, "skip_tests:\n  - tests/gpu/test_dot.py", (2, "tests/gpu/test_dot.py", WIDE)),
        (".buildkite/a.yml", "- commands:\n  - cd tests\n  - pytest --ignore gpu", (3, "gpu", WIDE)),
        (".buildkite/a.yml", "- label: GPU\n  skip: hangs\n  command: pytest tests/gpu", (2, "GPU", WIDE)),
        ("ci/skiplist/arc.txt", f"# {WRITE}\n{READ}", (2, READ, READ)),
        ("ci/skips.txt", "gpu/test_dot.py", (1, "gpu/test_dot.py", WIDE)),
    ],
)
def test_other_files_leave_tests_out(path, text, expected):
    assert entries(path, text) == [expected]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (WORKFLOW, steps("- if: false\n  run: pip install pytest")),
        (WORKFLOW, steps("- if: false\n  run: uv sync --group test && twine check dist")),
        (WORKFLOW, steps("- run: tox -e py\n# - run: tox -e py311")),
        (WORKFLOW, steps("- if: false\n  run: codecov -f pytest.xml")),
        (WORKFLOW, steps("- if: false\n  run: twine upload -r testpypi dist/*")),
        (WORKFLOW, steps("- if: false\n  run: docker push org/tests && junit2html test-results/")),
        (WORKFLOW, "needs:\n  - lint\n  # - pytest"),
        ("tox.ini", "[testenv]\ndeps =\n  # pytest"),
        ("ci/run.sh", "set -e\n# pytest\n./run_tests.sh"),
        ("ci/run.sh", "set -e\n# pytest -v\npytest -q"),
        ("ci/run.sh", "set -e\n# tox -e would be too slow here"),
        (WORKFLOW, steps("- if: inputs.quick == false\n  run: pytest")),
        (WORKFLOW, steps("- if: false && a || b\n  run: pytest")),
        (WORKFLOW, steps("- name: pytest --ignore=tests/gpu\n  run: make")),
        (WORKFLOW, "on:\n  push:\n    paths-ignore:\n      - tests/test_io.py"),
        ("ci/mypy_exclude.txt", "tests/test_io.py"),
        ("ci/ignore.txt", "tests/test_io.py\nsrc/io.py"),
        ("ci/targets.txt", READ),
        (
            "tests/BUILD",
            'py_library(name = "a", tags = ["manual"])\npy_test(name = "b", tags = ["no-sandbox"])',
        ),
    ],
)
def test_other_files_leave_nothing_out(path, text):
    assert entries(path, text) == []


def test_a_checkout_in_a_folder_is_still_this_tree():
    checkout = "- uses: actions/checkout@v4\n  with: {path: main}\n"
    text = steps(f"{checkout}- working-directory: main/tests\n  run: pytest --ignore=gpu")
    assert entries(WORKFLOW, text) == [(7, "gpu", WIDE)]


def test_addopts_deselects_the_tests_that_carry_a_mark():
    marked = "import pytest\n@pytest.mark.slow\ndef test_a(): ...\n@pytest.mark.slower\ndef test_b(): ..."
    found = entries("pytest.ini", "[pytest]\naddopts = -m 'not slow'", {"tests/test_m.py": marked})
    assert found == [(2, "slow", "tests/test_m.py::test_a")]


BUILD = """\
multi_test(
    name = "dot_test",
    srcs = ["test_dot.py"],
    backend_tags = {"cpu": ["notsan"]},  # Times out.
    disable_configs = ["gpu_b200"],
    enable_backends = [
        "cpu",
        # "gpu",  # crashes
    ],
    enable_configs = ["tpu_v5"],
    tags = ["manual", "exclusive"],
)
"""


def test_attributes_of_a_test_rule():
    sites = table("tests/gpu/BUILD", BUILD).sites
    assert [(site.line, site.scope, site.condition, site.reason) for site in sites] == [
        (4, "dot_test::cpu::notsan", "cpu and tsan", "Times out."),
        (5, "dot_test::gpu_b200", "gpu_b200", None),
        (8, "dot_test::gpu", "gpu", "crashes"),
        (11, "dot_test::manual", None, None),
    ]
    assert {spelled(site.tests) for site in sites} == {(WIDE,)}


def test_a_negative_target_finds_the_rule_behind_a_macros_suffix():
    ours, theirs = "-//tests/gpu:dot_test_gpu", "-@other//tests/gpu:dot_test"
    rule = {"tests/gpu/BUILD": 'multi_test(name = "dot_test", srcs = ["test_dot.py"])'}
    assert entries("ci/targets.txt", f"//tests:all\n{ours}\n{theirs}", rule) == [(2, ours, WIDE), (3, theirs)]


def test_a_comment_in_a_list_stands_for_its_paragraph():
    text = f"\ufeff# Wrong sign\r\n{READ}\r\n{BIG}[a #1]\r\n{WIDE}  # hangs\r\n\r\n{WRITE}\r\n"
    found = table("xfails.txt", text.encode()).sites
    assert [site.reason for site in found] == ["Wrong sign", "Wrong sign", "hangs", None]
    assert [bool(site.reached_when) for site in found] == [False, True, False, False]
    assert {(site.effect, site.left_out_of) for site in found} == {("xfail", "xfails.txt")}


def test_an_entry_has_the_conditions_and_the_comment_of_its_command():
    script = (
        "if [ $A ]; then :\nelif [ $B ]; then :\nelse\n  # No GPU here\n  pytest \\\n --ignore=tests/gpu\nfi"
    )
    (site,) = table("ci/run.sh", script).sites
    assert (site.condition, site.reason) == ("! [ $A ] and ! [ $B ]", "No GPU here")


def test_a_comment_that_says_what_a_command_runs_is_no_reason():
    (site,) = table("ci/run.sh", "# Run the suite in parallel\npytest --ignore=tests/gpu").sites
    assert site.reason is None


def test_a_row_of_a_matrix_counts_where_it_was_excluded_for_breakage():
    rows = "      - os: mac  # Hangs.\n      - os: windows  # Covered by the nightly job.\n"
    job = f"unit:\n  strategy:\n    matrix:\n      exclude:\n{rows}  steps:\n  - run: "
    assert entries(WORKFLOW, f"{job}pytest tests/gpu") == [(5, "unit::os is mac", WIDE)]
    assert entries(WORKFLOW, f"{job}make wheels") == []


def test_tests_that_the_next_command_runs_are_not_certain_to_be_left_out():
    (site,) = table("ci/run.sh", "pytest -n 4 --ignore=tests/gpu\npytest tests/gpu").sites
    assert spelled(site.reached_when) == (WIDE,)


@pytest.mark.parametrize(
    ("path", "text", "why"),
    [
        (WORKFLOW, "a: [\nrun: pytest --ignore=tests", "not valid YAML"),
        (WORKFLOW, "- " * 50_000 + "pytest --ignore=tests", "nested deeper"),
        ("ci/run.sh", "( " * 200 + "pytest --ignore=tests" + " )" * 200, "nested deeper"),
        ("pixi.toml", "a = pytest --ignore=tests", "not valid TOML on line 1"),
        ("BUILD", 'py_test(tags = ["manual"]', "a syntax error"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_read_is_listed(path, text, why):
    (item,) = table(path, text).not_analysed
    assert (item.path, item.why[: len(why)]) == (path, why)


@pytest.mark.parametrize(
    ("path", "text", "count"),
    [
        (WORKFLOW, steps("- if: False\n  run: pytest tests/gpu"), 1),
        (WORKFLOW, steps("- if: ${{ FALSE }}\n  run: pytest tests/gpu"), 1),
        ("tox.ini", "[testenv]\nCommands = pytest --ignore=tests/gpu", 1),
        ("tox.ini", "[pytest]\nAddOpts = --ignore=tests/gpu", 0),
    ],
)
def test_letter_case_counts_only_where_it_does_for_the_files_own_program(path, text, count):
    assert [entry[2:] for entry in entries(path, text)] == [(WIDE,)] * count


def test_our_own_config_is_no_pipeline():
    assert entries(".github/skipwarden.yml", "exclude:\n\t- vendor/") == []


def test_a_reason_to_skip_a_step_may_start_like_false():
    text = "steps:\n  - command: pytest tests/gpu\n    skip: flaky\n"
    assert [entry[2:] for entry in entries(".buildkite/pipeline.yml", text)] == [(WIDE,)]
