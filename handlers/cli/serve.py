"""`skipwarden serve`: run the GitHub App."""

import argparse
import asyncio
import logging
import os

from handlers.settings import read_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Settings come from the environment. Required: APP_ID, PRIVATE_KEY or PRIVATE_KEY_PATH, and "
        "WEBHOOK_SECRET. Optional: HOST (127.0.0.1), PORT (3000), GITHUB_API_URL, and DATABASE_URL "
        "(sqlite:///skipwarden.sqlite)."
    )


def run(options: argparse.Namespace) -> int:
    settings = read_settings(os.environ)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    # Libraries stay at warnings: below that, some log the values that they handle.
    for package in ("bot", "handlers"):
        logging.getLogger(package).setLevel(settings.log_level)
    # Slow to import, and a mistake in the settings should be reported at once.
    from handlers.server import serve

    asyncio.run(serve(settings))
    return 0
