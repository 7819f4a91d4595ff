"""`skipwarden why`: whether a test runs on each lane, and which lines stop it."""

import argparse
from datetime import UTC, datetime

from bot.config.model import Config
from bot.config_file.parse import config_in
from bot.engine.audit import survey
from bot.engine.why import why
from bot.git.audited import collect_tree
from handlers.cli import output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "test", nargs="+", metavar="TEST", help="a test as any runner prints it, a class or a file"
    )
    parser.add_argument("--repo", default=".", metavar="DIR", help="a repository or any folder (default: .)")
    parser.add_argument("--rev", help="read this commit (default: the files on disk)")
    output.add_format(parser, ("text", "json"))
    output.add_fail_on(parser)


def run(options: argparse.Namespace) -> int:
    with collect_tree(options.repo, options.rev) as audited:
        config = output.with_fail_on(config_in(audited.tree) or Config(), options)
        output.warn_of_problems(config)
        surveyed = survey(audited.tree, config, branch=audited.branch, tags=audited.tags)
        answer = why(" ".join(options.test), audited.tree, surveyed, datetime.now(UTC).date())
    if options.format == "json":
        from bot.report.why.json_report import why_json

        output.print_json(why_json(answer))
    else:
        from bot.report.why.text_report import why_lines

        output.print_lines(why_lines(answer))
    return int(answer.ledger.audit.fails)
