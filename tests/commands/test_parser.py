import pytest

from handlers.commands.parser import command_lines


@pytest.mark.parametrize(
    "body",
    [
        "/go",
        "  /go  \r\n",
        "\u200b/g\u2060o\ufeff",
        "Flaky again.\r\n/go\r\nThanks",
        "Flaky again.  \n/go",
        "> /stop\n\n/go",
        "```\n/stop\n```\n/go",
        "- fixed the build\n/go",
        "/go\n---",
        "/go\n/go",
        "<details>\n\nlog\n\n</details>\n/go",
        "<pre>\n/stop\n</pre>\n\n/go",
        "Use <code>x</code>\n/go",
        "An odd ` backtick\n/go",
    ],
)
def test_a_command_is_found(body):
    assert command_lines(body) == ["/go"]


@pytest.mark.parametrize(
    "body",
    [
        "",
        "Please /go",
        "`/go`",
        "`a\n/go\nb`",
        "\\/go",
        "&#47;go",
        "```\n/go\n```",
        "~~~sh\n/go",
        "````\n```\n/go\n````",
        "    /go",
        "> /go",
        "> He wrote\n/go",
        "- > /go",
        "- a\n  ```\n  /go\n  ```",
        "- /go",
        "# /go",
        "<!--\n/go\n-->",
        "Text <!--\n/go\n-->",
        "<pre>\n\n/go\n\n</pre>",
        "<blockquote>\n\n/go\n\n</blockquote>",
        "See <code>\n/go\n</code>",
        "[/go](https://example.com)",
    ],
)
def test_code_quotes_and_mentions_are_no_commands(body):
    assert command_lines(body) == []


def test_arguments_keep_their_spelling():
    line = "/go *soon* `a_b` [x](y) &amp; \\# <b>"
    assert command_lines(f"{line}\n/stop\u00a0now") == [line, "/stop now"]
