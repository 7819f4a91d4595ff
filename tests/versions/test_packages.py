import json

import pytest

from bot.config.model import Config
from bot.snapshot import Tree
from bot.versions.model import Versions
from bot.versions.packages import with_packages
from tests.support import GitRepo, audit_files, found, review_diff, run_json

POM = """<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <parent><version>104</version></parent>
  <artifactId>sums</artifactId>
  {}
</project>"""
COMPILER = """<build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId>
<configuration><release>${jdk}</release></configuration></plugin></plugins></build>"""
OLD_NODE = "test.skipIf(parseInt(process.versions.node) < 18)('a', () => f())\n"


def npm(**fields):
    return json.dumps({"name": "@acme/sums", **fields}, indent=1)


@pytest.mark.parametrize(
    ("path", "files", "numbers"),
    [
        ("a_test.go", {"go.mod": "module example.com/sums/v2\n\ngo 1.22.0\n"}, (None, {"go": "1.22.0"})),
        ("a_test.go", {"go.mod": "module sums\ngo 1.18\n"}, (None, {})),
        (
            "a.test.js",
            {"package.json": npm(version="2.1.0", engines={"node": ">=22.12.0 || ^20.19.0"})},
            ("2.1.0", {"node": "20.19.0"}),
        ),
        ("a.test.js", {"package.json": npm(version="0.0.0", engines={"node": "<20 || >=22"})}, (None, {})),
        (
            "app/a.test.js",
            {
                "app/package.json": npm(version="0.0.1", private=True),
                "package.json": npm(version="3.0.0-next.1", engines={"node": "18.x"}),
            },
            ("3.0.0-next.1", {"node": "18"}),
        ),
        (
            "sums/tests/a.rs",
            {
                "sums/Cargo.toml": '[package]\nversion = "1.4.0"\nrust-version.workspace = true',
                "Cargo.toml": '[workspace.package]\nversion = "9.0.0"\nrust-version = "1.71"',
            },
            ("1.4.0", {"rust": "1.71"}),
        ),
        (
            "core/ATest.java",
            {
                "core/pom.xml": POM.format(""),
                "pom.xml": POM.format(
                    "<version>${revision}</version><properties><revision>2.3.0-SNAPSHOT</revision>"
                    "<maven.compiler.source>1.8</maven.compiler.source></properties>"
                ),
            },
            ("2.3.0-SNAPSHOT", {"java": "8"}),
        ),
        (
            "ATest.java",
            {"pom.xml": POM.format(f"<properties><jdk>17</jdk></properties>{COMPILER}")},
            (None, {"java": "17"}),
        ),
        (
            "ATest.java",
            {
                "build.gradle": "java { sourceCompatibility = JavaVersion.VERSION_1_8 }",
                "gradle.properties": "version=5.1",
            },
            ("5.1", {"java": "8"}),
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_what_a_manifest_declares(path, files, numbers, encoding):
    tree = Tree.of({name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()})
    assert with_packages(Versions(), [path], tree).at(path).numbers == numbers


def test_each_package_has_its_own_minimum():
    files = {
        "new/package.json": npm(engines={"node": ">=20"}),
        "old/package.json": npm(engines={"node": ">=16"}),
        **dict.fromkeys(("new/a.test.js", "old/a.test.js"), OLD_NODE),
    }
    (finding,) = audit_files(files).findings
    assert (finding.rule, finding.path) == ("dead-version-guard", "new/a.test.js")
    assert "new/package.json:4" in finding.message


@pytest.mark.parametrize(("crate", "rules"), [("0.9.0", ["stale-version"]), ("0.3.0", [])])
def test_a_crate_in_a_python_project_keeps_its_own_version(crate, rules):
    files = {
        "pyproject.toml": '[project]\nname = "sums"\nversion = "5.0.0"',
        "router/Cargo.toml": f'[package]\nname = "router"\nversion = "{crate}"',
        "router/tests/a.rs": '#[test]\n#[ignore = "Not supported in router 0.3.0, see #1"]\nfn a() { f() }',
    }
    result = audit_files(files)
    assert ([rule for rule, _, _ in found(result)], result.survey.versions.project.version) == (
        rules,
        "5.0.0",
    )


def test_the_configured_version_is_that_of_a_go_module():
    test = 'package a\nfunc TestA(t *testing.T) {\nt.Skip("not supported in sums 1.1.0, see #1")\nf(t)\n}'
    files = {"go.mod": "module example.com/sums", "a_test.go": test}
    assert found(audit_files(files, config=Config(version="1.2.0"))) == [("stale-version", "warning", 3)]


@pytest.mark.parametrize(("after", "rules"), [(">=20", ["dead-version-guard"]), (">=16.0", [])])
def test_a_bump_names_the_guards_that_it_ends(after, rules):
    manifest = f'-{{"engines": {{"node": ">=16"}}}}\n+{{"engines": {{"node": "{after}"}}}}'
    review = review_diff({"web/package.json": manifest, "web/a.test.js": OLD_NODE})
    assert [(finding.rule, finding.cause) for finding in review.findings] == [
        (rule, "bump") for rule in rules
    ]


def test_a_coming_minimum(tmp_path):
    GitRepo(tmp_path).commit(
        {"package.json": npm(version="1.2.0", engines={"node": ">=16"}), "a.test.js": OLD_NODE}
    )
    report = run_json("audit", "--minimum", "node=18", cwd=tmp_path)
    assert [finding["rule"] for finding in report["findings"]] == ["dead-version-guard"]
    assert report["versions"]["project"]["version"] == "1.2.0"


def test_a_broken_manifest_is_named():
    result = audit_files({"package.json": "{", "a.test.js": OLD_NODE})
    assert [each.path for each in result.survey.found.not_analysed] == ["package.json"]
