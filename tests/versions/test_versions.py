from textwrap import dedent

import pytest

from bot.config.model import Config
from bot.snapshot import FetchedBlobs, Snapshot, Tree
from bot.versions.model import Declared
from bot.versions.read import may_bump, read_versions, versions_around
from bot.vocabulary import load_vocabulary

VOCABULARY = load_vocabulary()
DYNAMIC = '[project]\nname = "mesh-lib"\ndynamic = ["version"]\n'
PYPROJECT = """\
[project]
name = "Mesh_Lib"
# version = "1.4.0"
version = "1.4.0"
requires-python = ">= 3.11, <4"
dependencies = [
    "NumPy[extra] >=1.26,!=2.0.0",
    "scipy",
]
"""
SETUP_PY = {
    "setup.py": """
        project = "meshlib"
        about = load_version_module(project)
        _core = about._minimum_meshcore_version
        if about.is_prerelease():
            _core += "rc0"
        BASE = ["numpy>=%s" % "2.1"]
        setup(
            name=project,
            version=about.for_build(),
            python_requires=">=3.12",
            install_requires=BASE + [f"meshcore >={_core}, <={about.newest()}"],
            extras_require={"gpu": ["driver==0.0.44.*"]},
        )
    """,
    "meshlib/version.py": """
        _version = "0.11.1"
        __version__ = _with_date(_version)
        _minimum_meshcore_version = '0.11.0'
    """,
    "meshcore/client.py": "_version = 479\n",
}


def tree_of(files, blobs=None):
    return Tree.of({p: dedent(t).lstrip("\n") if isinstance(t, str) else t for p, t in files.items()}, blobs)


def read(files, config=None, **refs):
    return read_versions(tree_of(files), config or Config(), VOCABULARY, **refs)


def floors(files):
    return {name: floor.version for name, floor in read(files).minimums.items()}


def requiring(*requirements, rest=""):
    return {"pyproject.toml": f"{DYNAMIC}requires-python='>=3.11'\ndependencies={list(requirements)}\n{rest}"}


@pytest.mark.parametrize(
    "saved",
    [PYPROJECT.encode(), PYPROJECT.replace("\n", "\r\n").encode("utf-8-sig"), PYPROJECT.encode("utf-16")],
    ids=["plain", "bom-crlf", "utf-16"],
)
def test_pyproject_gives_each_value_with_its_line(saved):
    versions = read({"pyproject.toml": saved})
    assert versions.names == ("mesh-lib",)
    assert versions.project == Declared("1.4.0", "file", "pyproject.toml", 4)
    assert versions.minimums == {
        "python": Declared("3.11", "file", "pyproject.toml", 5),
        "numpy": Declared("1.26", "file", "pyproject.toml", 7),
    }


def test_setup_py_cites_the_constants_behind_its_values():
    versions = read(SETUP_PY)
    assert versions.project == Declared("0.11.1", "file", "meshlib/version.py", 1)
    assert versions.minimums == {
        "python": Declared("3.12", "file", "setup.py", 10),
        "numpy": Declared("2.1", "file", "setup.py", 6),
        "meshcore": Declared("0.11.0", "file", "meshlib/version.py", 3),
    }


def test_setup_cfg():
    versions = read(
        {
            "setup.cfg": """
                [metadata]
                name = meshlib
                version = attr: meshlib.meta.RELEASE
                [options]
                python_requires = >=3.9
                install_requires =
                    six
                    numpy>=1.22  # for typing
            """,
            "src/meshlib/meta.py": "PARTS = (2, 3, 1)\nRELEASE = '.'.join(map(str, PARTS))\n",
        }
    )
    assert versions.project.version == "2.3.1"
    assert versions.minimums["numpy"] == Declared("1.22", "file", "setup.cfg", 8)
    assert versions.minimums["python"].line == 5


def test_poetry():
    manifest = """
        [tool.poetry]
        name = "meshlib"
        version = "3.0.0"
        [tool.poetry.dependencies]
        python = "^3.10"
        numpy = "~1.24 || ^2.0"
        rich = { version = ">= 13, < 15" }
        attrs = "23.1.*"
        click = "<9"
        torch = { version = "^2.4", optional = true }
    """
    assert floors({"pyproject.toml": manifest}) == {
        "python": "3.10",
        "numpy": "1.24",
        "rich": "13",
        "attrs": "23.1",
    }


@pytest.mark.parametrize(
    ("table", "path", "content"),
    [
        ("[tool.hatch.version]\npath = 'a/b.py'", "a/b.py", "VERSION = '2.5.0'"),
        ("[tool.pdm.version]\nsource = 'file'\npath = 'a/b.py'", "a/b.py", "__version__: str = '2.5.0'"),
        ("[tool.setuptools.dynamic]\nversion = {file = ['RELEASE']}", "RELEASE", "v2.5.0\n"),
        ("[tool.setuptools.dynamic]\nversion = {attr = 'm.V'}", "m/__init__.py", "V = '2.5.0'"),
        ("[tool.flit.module]\nname = 'mesh'", "mesh.py", "__version__ = '2.5.0'"),
        ("", "src/mesh_lib/__init__.py", "__version__ = '2.5.0'"),
        ("", "mesh_lib/_src/version.py", "A, B = 1, 2\nMINOR = 5\n_version = f'2.{MINOR}.0'"),
        ("", "version.txt", "2.5.0"),
    ],
)
def test_dynamic_versions(table, path, content):
    project = read({"pyproject.toml": DYNAMIC + table, path: content}).project
    assert (project.version, project.path) == ("2.5.0", path)


@pytest.mark.parametrize(
    "content",
    [
        "try:\n    from ._built import __version__\nexcept ImportError:\n    __version__ = '1.0.0'",
        "__version__ = '0.0.0.dev0'",
        "_version = 479",
        "__version__ = __version__ + __version__",
        "__version__ = '1.0",
    ],
    ids=["fallback", "placeholder", "counter", "circular", "syntax-error"],
)
def test_what_is_not_the_version(content):
    assert read({"pyproject.toml": DYNAMIC, "mesh_lib/version.py": content}).project is None


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": "[project"},
        {"pyproject.toml": "project = 3\ntool = [1]"},
        {"pyproject.toml": "[project]\nversion = 1.4\ndependencies = [1, {a = 2}, '>>']"},
        {"setup.cfg": "version = 1.0"},
        {"setup.py": b"setup(\0"},
        {"setup.py": "a = [a, a, a]\nsetup(install_requires=a)"},
    ],
)
def test_a_broken_manifest_declares_nothing(files):
    versions = read(files)
    assert (versions.project, versions.minimums) == (None, {})


@pytest.mark.parametrize(
    ("files", "floor"),
    [
        (requiring("numpy~=2.1"), "2.1"),
        (requiring("numpy==2.1.*"), "2.1"),
        (requiring("numpy<3,!=2.0"), None),
        (requiring('numpy>=2.1; sys_platform != "plan9"'), None),
        (requiring('numpy>=2.1; python_version >= "3.13"'), None),
        (requiring('numpy>=2.3; python_version >= "3.14"', 'numpy>=1.26; python_version < "3.14"'), "1.26"),
        (requiring(rest="[project.optional-dependencies]\nfast = ['numpy>=2.1']"), None),
        (requiring(rest="[project.optional-dependencies]\ntest = ['numpy>=2.1']"), "2.1"),
        (requiring() | {"requirements.txt": "numpy==2.1"}, None),
        (requiring("numpy==2.3") | {"pyproject_npu.toml": DYNAMIC}, None),
        (requiring("numpy==2.3") | {"pyproject_npu.toml": DYNAMIC + "dependencies=['numpy>=2']"}, "2"),
        ({"requirements.txt": "-r deps/base.txt\n-e .\n", "deps/base.txt": "numpy \\\n >=2.1 # why"}, "2.1"),
        ({"requirements.txt": "-r requirements.txt"}, None),
        ({"requirements.txt": "numpy==2.1\n    # via scipy\n"}, None),
        ({"docs/requirements.txt": "numpy>=2.1"}, None),
        ({"setup.py": "setup(install_requires=lines('deps.txt'))", "deps.txt": "numpy>=2.1"}, "2.1"),
        ({"setup.py": "r = ['numpy>=2']\nif old:\n    r = []\nsetup(install_requires=r)"}, None),
    ],
)
def test_only_real_floors_count(files, floor):
    assert floors(files).get("numpy") == floor


def test_a_project_in_a_subfolder():
    files = {"pyproject.toml": "[tool.ruff]", "python/pyproject.toml": PYPROJECT, "router/setup.py": ""}
    assert read(files).project.path == "python/pyproject.toml"


def test_a_package_with_no_manifest():
    versions = read({"meshlib/version.py": SETUP_PY["meshlib/version.py"]})
    assert (versions.names, versions.project.version) == (("meshlib",), "0.11.1")
    assert versions.minimums["meshcore"].version == "0.11.0"


def test_the_config_comes_first():
    files = {"pyproject.toml": PYPROJECT, "meta/release.yml": "name: x\nversion: '7.1'\n"}
    assert read(files, Config(version="9.0")).project == Declared("9.0", "config")
    assert read(files, Config(version_file="./meta/release.yml")).project.version == "7.1"
    assert read(files, Config(names=("The Mesh",))).names == ("mesh-lib", "the-mesh")


@pytest.mark.parametrize(
    ("branch", "version"),
    [
        ("release/2.1", "2.1"),
        ("origin/2.1.x", "2.1"),
        ("amd-mesh-lib-v2.1.3", "2.1.3"),
        ("main", "1.9.0"),
        ("python-3.12", "1.9.0"),
        ("release/rocm-rel-6.4", "1.9.0"),
    ],
)
def test_the_branch_then_the_newest_tag(branch, version):
    tags = iter(["nightly", "plugin-v4.0.0", "v1.9.0", "v1.8.0"])
    assert read({"pyproject.toml": DYNAMIC}, branch=branch, tags=tags).project.version == version


def test_a_tag_does_not_stand_in_for_a_manifest_that_does_not_parse():
    assert read({"pyproject.toml": "[project"}, tags=["v1.9.0"]).project is None


def snapshot_of(base, head, tip):
    blobs = FetchedBlobs()
    return Snapshot(*(tree_of(files, blobs) for files in (base, head, tip)))


def test_a_value_that_the_pull_request_changes_wins_and_the_others_are_the_tips():
    texts = (PYPROJECT, PYPROJECT.replace("1.26", "2.2"), PYPROJECT.replace("1.4.0", "1.5.0"))
    before, after = versions_around(snapshot_of(*({"pyproject.toml": text} for text in texts)), VOCABULARY)
    assert (before.project.version, before.minimums["numpy"].version) == ("1.5.0", "1.26")
    assert (after.project.version, after.minimums["numpy"].version) == ("1.5.0", "2.2")


def test_two_passes_read_two_files_and_no_tag():
    def tags():
        raise AssertionError("tags were listed")
        yield

    stored, fetched = tree_of(SETUP_PY), FetchedBlobs()
    tree = Tree(stored.entries, fetched)
    for _ in range(2):
        assert read_versions(tree, Config(), VOCABULARY, tags=tags()).project is None
        fetched.contents.update({oid: stored.blobs.read(oid) for oid in fetched.wanted})
    assert read_versions(tree, Config(), VOCABULARY, tags=tags()) == read(SETUP_PY)
    assert len(fetched.wanted) == 2


def test_an_unread_side_is_no_bump():
    old, new = ({"pyproject.toml": PYPROJECT + tail} for tail in ("", "# reworded\n"))
    snapshot = snapshot_of(old, new, old)
    del snapshot.head.blobs.contents[snapshot.head.entries["pyproject.toml"].oid]
    before, after = versions_around(snapshot, VOCABULARY)
    assert before == after


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("setup.py", True),
        ("python/pyproject.toml", True),
        ("src/meshlib/_version.py", True),
        ("meshlib/__init__.py", True),
        ("requirements/base.txt", True),
        ("meshlib/io/__init__.py", False),
        ("tests/version.py", False),
        ("docs/requirements.txt", False),
        ("meshlib/ops.py", False),
    ],
)
def test_which_paths_may_bump(path, expected):
    assert may_bump(snapshot_of({}, {path: "x"}, {}), VOCABULARY) is expected
