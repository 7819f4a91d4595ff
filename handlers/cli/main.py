"""Parse the command line and run one subcommand.

A subcommand is a module with `add_arguments(parser)` and `run(options) -> int`. Only the one that
is asked for is imported, so that `review` does not pay for the server's libraries. For the
pre-commit hook's sake, this module itself imports next to nothing.
"""

import argparse
import gc
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from bot.errors import InputError

SUBCOMMANDS = {
    "review": "review the skips that a branch or a pull request changes",
    "audit": "list every skip of a tree, and what is due",
    "why": "say where a test runs, and which lines stop it",
    "trial": "lift the skips that are debt, and find those whose tests pass by now",
    "results": "read a test log, a JUnit file or a description",
    "explain": "describe the rules, or one of them",
    "serve": "run the GitHub App",
    "doctor": "check the App's set-up",
}
COULD_NOT_RUN = 2
INTERRUPTED = 130
_HOOK = re.compile(r"review --staged(?: --fail-on[ =](?:note|warning|error|never))?")
# A scan makes little garbage, and at the default of 700 a tenth of its time goes to looking for it.
_ALLOCATIONS_PER_COLLECTION = 2_000_000


class _ArgumentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")

    def print_help(self, file: Any = None) -> None:
        _write(self.format_help())


def main(argv: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else list(argv)
    if arguments[:1] != ["serve"]:
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    try:
        status = _run(arguments)
    except InputError as error:
        _warn(str(error))
        return COULD_NOT_RUN
    except BrokenPipeError:
        return COULD_NOT_RUN
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("SKIPWARDEN_DEBUG"):
            raise
        from bot.text import one_line

        # Python would exit with 1, which a script takes for a finding.
        cause = one_line(f"{type(error).__name__}: {error}", 300)
        _warn(f"internal error ({cause}); SKIPWARDEN_DEBUG=1 shows where")
        return COULD_NOT_RUN
    gc.freeze()  # Spares the last collection, at exit.
    return status


def _write(text: str) -> None:
    from handlers.cli.output import write

    write(text)


def _warn(message: str) -> None:
    from handlers.cli.output import warn

    warn(message)


def _is_idle_hook(argv: list[str]) -> bool:
    if not _HOOK.fullmatch(" ".join(argv)) or os.environ.get("PRE_COMMIT_TO_REF"):
        return False
    from bot.git.prose import only_prose_is_staged

    return only_prose_is_staged()


def _run(argv: list[str]) -> int:
    if _is_idle_hook(argv):
        with suppress(OSError):  # The commit need not fail for want of this line.
            os.write(1, b"Nothing to review: only documents, styles and images are staged.\n")
        return 0
    if argv == ["--version"]:
        from importlib.metadata import version

        _write(f"skipwarden {version('skipwarden')}\n")
        return 0
    parser = _ArgumentParser(prog="skipwarden", description="No test goes dark unnoticed.")
    parser.add_argument("--version", action="store_true", help="print the version")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in SUBCOMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if argv[:1] == [name]:
            module = import_module(f"handlers.cli.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    # What follows `--` is another program's command line, of which argparse would read parts.
    end = argv.index("--") if argv[:1] == ["trial"] and "--" in argv else len(argv)
    options = parser.parse_args(argv[:end], argparse.Namespace(command=argv[end + 1 :]))
    return int(options.run(options))
