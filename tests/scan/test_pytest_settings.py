import pytest

from bot.scan.pytest_settings import settings_for
from bot.snapshot import FetchedBlobs, Tree

INI = "[pytest]\npython_files = a.py\n  # old.py\n  'b c.py'\n"
PYPROJECT = '[tool.pytest.ini_options]\npython_files = ["a.py", "b c.py"]\n'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pytest.ini", INI),
        (".pytest.ini", "\ufeff" + INI.replace("\n", "\r\n")),
        ("tox.ini", "[tox]\nenvlist = py%\n" + INI),
        ("setup.cfg", INI.replace("pytest", "tool:pytest")),
        ("pyproject.toml", PYPROJECT),
        ("pyproject.toml", "[tool.pytest.ini_options]\npython_files = \"a.py 'b c.py'\"\n"),
        ("pyproject.toml", PYPROJECT.replace(".ini_options", "")),
        ("pytest.toml", PYPROJECT.replace("tool.pytest.ini_options", "pytest")),
    ],
)
def test_each_format_is_read(name, text):
    settings = settings_for(Tree.of({f"kit/{name}": text}), "kit/tests/test_a.py")
    assert (settings.folder, settings.words("python_files")) == ("kit/", ("a.py", "b c.py"))


@pytest.mark.parametrize(
    ("files", "governing"),
    [
        ({"pytest.ini": "", "pyproject.toml": PYPROJECT}, "pytest.ini"),
        ({"tox.ini": INI, "pyproject.toml": PYPROJECT}, "pyproject.toml"),
        ({"pytest.ini": INI, "kit/tox.ini": INI}, "kit/tox.ini"),
        ({"tox.ini": INI, "kit/pyproject.toml": '[project]\ndependencies = ["pytest"]\n'}, "tox.ini"),
        ({"other/pytest.ini": INI, "setup.cfg": "[flake8]\n"}, ""),
    ],
)
def test_the_nearest_file_with_a_section_governs(files, governing):
    assert settings_for(Tree.of(files), "kit/test_a.py").path == governing


def test_a_broken_file_is_unknown_and_not_the_defaults():
    assert settings_for(Tree.of({"pyproject.toml": "[tool.pytest"}), "test_a.py").unread


def test_one_pass_asks_for_every_file_that_may_govern():
    entries = Tree.of({"kit/pyproject.toml": "[project]\n", "tox.ini": INI}).entries
    blobs = FetchedBlobs()
    assert settings_for(Tree(entries, blobs), "kit/test_a.py").unread
    assert len(blobs.wanted) == 2


def test_a_key_in_another_letter_case_is_passed_over_as_pytest_does():
    tree = Tree.of({"pytest.ini": INI.replace("python_files", "Python_Files")})
    assert settings_for(tree, "test_a.py").words("python_files") == ()
