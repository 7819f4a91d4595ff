"""`skipwarden serve`: run the GitHub App, after its set-up page if there are no credentials yet."""

import argparse
import asyncio
import os
from typing import TYPE_CHECKING

from bot.queue.logs import configure_logging
from handlers import settings
from handlers.addresses import api_url
from handlers.credentials import credentials_path, has_credentials, with_saved

if TYPE_CHECKING:
    from handlers.setup.page import SetupPage


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Settings come from the environment. The credentials are APP_ID, PRIVATE_KEY or PRIVATE_KEY_PATH, "
        "and WEBHOOK_SECRET. With none of them, a page on 127.0.0.1 registers an App and saves them in "
        "SKIPWARDEN_CREDENTIALS (~/.config/skipwarden/credentials.json). Optional: HOST (127.0.0.1), "
        "PORT (3000), GITHUB_API_URL, and DATABASE_URL (sqlite:///skipwarden.sqlite)."
    )


def run(options: argparse.Namespace) -> int:
    given = with_saved(settings.given_in(os.environ))
    configure_logging(settings.log_level(given), secrets=())
    pages = []
    if not has_credentials(given):
        page = _set_up(given)
        if not page.is_saved:
            return 0
        given, pages = with_saved(given | {"PORT": str(page.port)}), page.last_page()
    chosen = settings.read_settings(given)
    # Slow to import, and a mistake in the settings should be reported at once.
    from handlers.server import serve

    asyncio.run(serve(chosen, pages))
    return 0


def _set_up(given: settings.Environment) -> "SetupPage":
    from handlers.setup.page import serve_setup

    # A mistake in these would otherwise show only once the App is registered.
    settings.check_options(given)
    settings.database_url(given)
    host = given.get("HOST", "127.0.0.1")
    return asyncio.run(serve_setup(api_url(given), credentials_path(given), host, settings.port(given)))
