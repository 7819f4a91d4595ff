"""The pre-commit hook's short cut, which must never hide what a full review would report."""

import subprocess
import sys

import pytest

from bot.git.prose import SUFFIXES, is_prose
from bot.scan.base import ScanRequest
from bot.scan.scanners import SCANNERS, also_affected
from bot.snapshot import Snapshot, Tree
from bot.versions.read import may_bump
from bot.vocabulary import load_vocabulary
from tests.ledgers import skipped
from tests.support import GitRepo, run_installed

IDLE = "Nothing to review"
CONFIG = ".github/skipwarden.yml"
FOLDERS = (
    *("", "test/", "tests/unit/", "ci/", "scripts/"),
    *(".github/workflows/", "src/test/java/", "__tests__/"),
)
STEMS = (
    *("README", "test_a", "a_test", "a.test", "a.spec", "ATest", "skip_list", "requirements", "BUILD"),
    *("VERSION", "__about__", "meta", "metadata", "RELEASE", "pkginfo", "CHANGELOG"),
)


@pytest.fixture
def repo(tmp_path):
    made = GitRepo(tmp_path)
    made.commit({"README.md": "old\n", "test_a.py": "def test_1(): run(1)\n", "docs/lit.md": "lit\n"})
    return made


def hook(repo, files, folder="", env=None):
    repo.write(files)
    repo.git("add", "-A")
    return run_installed("review", "--staged", "--fail-on", "warning", cwd=repo.path / folder, env=env)


def test_no_scanner_reads_a_file_that_the_hook_passes_over():
    paths = [f"{folder}{stem}{suffix}" for folder in FOLDERS for stem in STEMS for suffix in SUFFIXES]
    paths = list(filter(is_prose, paths))
    assert "tests/unit/test_a.md" in paths
    others = dict.fromkeys(("tests/test_b.py", "pyproject.toml", "go.mod", "package.json", "Cargo.toml"), "")
    base, head = (Tree.of(others | dict.fromkeys(paths, text)) for text in ("", "tests/test_b.py"))
    vocabulary = load_vocabulary()
    request = ScanRequest(head, paths, vocabulary, head)
    assert [path for scanner in SCANNERS for path in scanner.wants(request)] == []
    snapshot = Snapshot(base, head, base)
    assert also_affected(snapshot, vocabulary) == (set(), [])
    assert not may_bump(snapshot, vocabulary)


def test_a_commit_of_documents_loads_no_engine(repo):
    repo.commit({CONFIG: "fail_on: warning\n", "test/lit.cfg.py": ""})
    done = hook(repo, {"README.md": "new\n", "docs/a.png": b"\x89PNG", "docs/lit.md": None})
    assert (done.returncode, IDLE in done.stdout) == (0, True)
    script = (
        "import sys; from handlers.cli.main import main; main(['review', '--staged']); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=repo.path, text=True).split()
    assert "bot.git.prose" in loaded
    assert not {"bot.model", "yaml", "tree_sitter"}.intersection(loaded)


@pytest.mark.parametrize("folder", ["", "docs"])
def test_a_skip_beside_a_document_is_reviewed(repo, folder):
    done = hook(repo, {"docs/lit.md": "new\n", "test_a.py": skipped("")}, folder)
    assert (done.returncode, "missing-reason" in done.stdout) == (1, True)


@pytest.mark.parametrize("suite", ["", "test/"])
def test_a_document_that_is_a_lit_test_is_reviewed(repo, suite):
    repo.commit({f"{suite}lit.cfg.py": "config.suffixes = ['.md']\n"})
    done = hook(repo, {f"{suite}a.md": "RUN: true\nXFAIL: (\n"})
    assert (done.returncode, "broken-directive" in done.stdout) == (1, True)


@pytest.mark.parametrize("config", ["version_file: README.md\n", "fail_on_unread: true\n"])
def test_a_config_can_make_a_document_matter(repo, config):
    repo.commit({CONFIG: config})
    assert "the index against HEAD" in hook(repo, {"README.md": "2.0\n"}).stdout


def test_a_merge_and_a_range_of_commits_are_reviewed_in_full(repo):
    repo.git("checkout", "-q", "-b", "work")
    repo.commit({"test_a.py": skipped("")})
    refs = {"PRE_COMMIT_FROM_REF": "main", "PRE_COMMIT_TO_REF": "work"}
    assert hook(repo, {"README.md": "new\n"}, env=refs).returncode == 1
    repo.git("checkout", "-q", "main")
    repo.commit({})
    repo.git("checkout", "-q", "work")
    repo.git("merge", "-q", "--no-commit", "main")
    assert hook(repo, {}).returncode == 1


def test_a_review_of_python_loads_no_grammar_of_another_language(repo):
    repo.commit({"a_test.go": "package a\n", "a.test.ts": "it('a', f)\n", "ATest.java": "", "a.rs": ""})
    assert "missing-reason" in hook(repo, {"test_a.py": skipped("")}).stdout
    script = (
        "import sys; from handlers.cli.main import main; main(['review', '--staged']); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=repo.path, text=True).split()
    others = {f"tree_sitter_{name}" for name in ("go", "java", "javascript", "typescript", "rust")}
    assert ("tree_sitter_python" in loaded, others.intersection(loaded)) == (True, set())
