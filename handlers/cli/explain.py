"""`skipwarden explain`: list the rules, or describe one."""

import argparse

from bot.errors import InputError
from bot.report.rule_pages import catalogue_lines, rule_lines
from bot.rules.catalogue import RULES_BY_ID
from bot.spelling import did_you_mean
from bot.text import join_words
from handlers.cli.output import print_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a rule's id (default: list them all)")


def run(options: argparse.Namespace) -> int:
    if options.rule is None:
        print_lines(catalogue_lines())
        return 0
    name = options.rule.lower().replace("_", "-")
    rule = RULES_BY_ID.get(name)
    if rule is None:
        longer = [f"`{each}`" for each in RULES_BY_ID if name in each.split("-")]
        hint = f"; did you mean {join_words(longer, 'or')}?" if longer else did_you_mean(name, RULES_BY_ID)
        hint = hint or "; `skipwarden explain` lists them"
        raise InputError(f"unknown rule '{options.rule}'{hint}")
    print_lines(rule_lines(rule))
    return 0
