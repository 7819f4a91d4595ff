"""Draw the README's picture from what the server really posts: `python -m examples.demo.picture [FILE]`.

It needs Chromium and ChromeDriver on PATH, and the font Liberation Sans or Arial.
"""

import argparse
import re
from base64 import b64decode, b64encode
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from examples.demo import posts, project
from examples.demo.stage import stage
from tests.browser import open_browser
from tests.fake_github import PullRequest

_HERE = Path(__file__).parent
_WIDTH = 900
_SCALE = 1.4  # Sharp on a dense screen, and still under 200 KB.
_TASK = re.compile(r"<li>\[([ x])\] ")


def page(pull: PullRequest) -> str:
    comment = posts.inline_comment(pull, "stale-version")
    suggestion = posts.expect(posts.SUGGESTION.search(comment.body), "a suggestion")
    diff = next(each for each in pull.diff() if each.path == comment.path)
    patch = diff.patch.split("\n")
    commented = posts.commented_lines(comment)
    template = (_HERE / "picture.html.j2").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True, undefined=StrictUndefined)
        .from_string(template)
        .render(
            pull=pull,
            path=comment.path,
            rows=[(r.new, patch[r.position]) for r in diff.rows if r.new in (*commented, commented.stop)],
            before=as_html(comment.body[: suggestion.start()]),
            replaced=[patch[r.position][1:] for r in diff.rows if r.new in commented],
            suggested=suggestion[1].splitlines(),
            after=as_html(comment.body[suggestion.end() :]),
            summary=as_html(posts.summary(pull, "ROCm").body),
        )
    )


def as_html(markdown: str) -> Markup:
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    return Markup(_TASK.sub(lambda box: f'<li class="task{" done" * (box[1] == "x")}">', html))


def capture(html: str) -> bytes:
    with TemporaryDirectory() as profile, open_browser(profile) as browser:
        metrics = {"width": _WIDTH, "height": 1, "deviceScaleFactor": _SCALE, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.get(f"data:text/html;base64,{b64encode(html.encode()).decode()}")
        height = browser.execute_script("return document.documentElement.scrollHeight")
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics | {"height": height})
        return b64decode(browser.execute_cdp_cmd("Page.captureScreenshot", {"format": "png"})["data"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m examples.demo.picture", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=_HERE.parents[1] / "docs/images/review.png")
    file = parser.parse_args().file
    with stage() as (app, repo):
        pull = project.STALE_SKIP.open(repo)
        app.settle()
        html = page(pull)
    size = file.write_bytes(capture(html))
    print(f"Wrote {file} ({size / 1000:.0f} KB)")


if __name__ == "__main__":
    main()
