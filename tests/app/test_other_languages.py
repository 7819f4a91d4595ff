"""Over the API, the files beside a changed test are fetched as they turn out to be needed."""

import pytest

from tests.app.samples import review_again, summary

pytestmark = pytest.mark.server

JS = "import { isOld } from './util'\ntest.skipIf(%s)('adds', () => f())\n"
GO = "package sums\nfunc TestAdds(t *testing.T) {\n%s\ncheck(t)\n}\n"
JAVA = "import org.junit.jupiter.api.*;\nclass SumTest {\n%s\n@Test void adds() { f(); }\n}\n"
RUST = "%s\nmod tests;\n"


def test_a_pull_request_in_four_languages(app):
    beside = {
        "web/package.json": '{"engines": {"node": ">=20"}, "devDependencies": {"vitest": "4"}}',
        "web/util.ts": "export const isOld = parseInt(process.versions.node) < 18\n",
        "sums/util_test.go": 'package sums\nfunc down(t *testing.T) { t.Skip("down, see #1") }\n',
        "src/test/java/Flaky.java": '@Disabled("see #1")\n@interface Flaky {}\n',
        "src/tests.rs": "#[test]\nfn adds() { f() }\n",
    }
    paths = {
        "web/a.test.ts": JS,
        "sums/a_test.go": GO,
        "src/test/java/SumTest.java": JAVA,
        "src/lib.rs": RUST,
    }
    before, after = ("false", "", "", ""), ("isOld", "down(t)", "@Flaky", "#[cfg(any())]")
    base, head = (
        {path: paths[path] % text for path, text in zip(paths, side, strict=True)} for side in (before, after)
    )
    pull = app.create_repo(files=beside | base).open_pull(head)
    app.settle()

    assert "3 tests no longer run anywhere" in summary(pull).body
    (review,) = pull.reviews
    assert [(each.path, "Node.js 20" in each.body) for each in review.comments] == [("web/a.test.ts", True)]
    assert "not analysed" not in summary(pull).body.lower()
    assert review_again(app, pull) == []
