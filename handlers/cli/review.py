"""`skipwarden review`: collect a change, judge it, and print the review."""

import argparse
from datetime import UTC, datetime

from bot.engine.compare import compare
from bot.engine.review import judge
from bot.git import Repository
from bot.git.branches import collect_change
from bot.report.json_report import dumps, review_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", default=".")
    for name in ("--base", "--head", "--target-branch", "--body"):
        parser.add_argument(name)
    parser.add_argument("--format", choices=["json"], default="json")


def run(options: argparse.Namespace) -> int:
    with Repository(options.repo) as repository:
        change = collect_change(repository, options.base, options.head, target_branch=options.target_branch)
        review = judge(compare(change.snapshot), today=datetime.now(UTC).date())
    print(dumps(review_json(review)))
    return int(review.fails)
