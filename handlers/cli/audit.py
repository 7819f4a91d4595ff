"""`skipwarden audit`: list every skip of a tree, and what is due."""

import argparse
from contextlib import nullcontext
from datetime import UTC, datetime

from bot.config.model import Config
from bot.config.parse import config_in
from bot.engine.audit import audit, survey
from bot.engine.ledger import build_ledger
from bot.folder import folder_tree
from bot.git import Repository
from bot.report.json_report import dumps
from bot.report.ledger.json_report import ledger_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="DIR")
    parser.add_argument("--rev")
    parser.add_argument("--format", choices=["json"], default="json")


def run(options: argparse.Namespace) -> int:
    today = datetime.now(UTC).date()
    repository = Repository(options.folder) if options.rev else Repository.find(options.folder)
    with repository or nullcontext():
        if repository:
            rev = options.rev or "HEAD"
            is_committed = options.rev or repository.is_bare
            tree = repository.tree(repository.resolve(rev)) if is_committed else repository.working_tree()
            surveyed = survey(
                tree,
                config_in(tree) or Config(),
                folder=repository.prefix,
                branch=repository.branch_name(rev),
                tags=repository.tags(repository.commit_of(rev)),
            )
        else:
            tree = folder_tree(options.folder)
            surveyed = survey(tree, config_in(tree) or Config())
    result = audit(surveyed, today=today)
    print(dumps(ledger_json(build_ledger(result, today=today))))
    return int(result.fails)
