"""Ask GitHub about the App: the clock and the key first, since all else needs them."""

import time
from base64 import b64encode
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from hashlib import sha256
from typing import Any
from urllib.parse import urlsplit

import aiohttp
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_pem_private_key
from yarl import URL

from bot.github.auth import App
from bot.github.client import API_VERSION, Connection, connect
from bot.github.errors import TRANSIENT, GitHubError, NotFoundError
from bot.github.proxy import proxy_for
from handlers.addresses import web_url
from handlers.doctor import grants, webhook
from handlers.doctor.diagnosis import Diagnosis
from handlers.manifest import read_manifest

# Our tokens are dated a minute back, and GitHub refuses one from its future.
_DRIFT_REFUSED = 60
_DRIFT_NOTED = 20
_SET_CLOCK = "Turn on time synchronisation: with systemd, `timedatectl set-ntp true`."
_CHECK_ADDRESS = (
    "Check the network and GITHUB_API_URL, which for an Enterprise Server is https://HOST/api/v3."
)


async def check_github(api: str, app_id: str, key: str) -> list[Diagnosis]:
    async with connect(api) as connection:
        try:
            clock = await _check_clock(connection)
        except (aiohttp.ClientError, TimeoutError) as error:
            return [_unreachable(api, error)]
        github = App(connection, app_id, key).github
        try:
            app = await github.get("/app")
        except GitHubError as error:
            return [clock, _refusal(error, clock, app_id, key)]
        if not isinstance(app, dict) or "permissions" not in app:
            return [clock, Diagnosis("key", "error", f"{api} is not GitHub's API.", _CHECK_ADDRESS)]

        manifest, page = read_manifest(), _settings_page(api, app)
        found = [clock, Diagnosis("key", "ok", f"Signed in as {app['name']} (App {app['id']}).")]
        found += grants.check_permissions(app, manifest, page)
        found.append(grants.check_events(app, manifest, page))
        later = {
            "installations": grants.check_installations(github, app, manifest),
            "webhook": webhook.check_address(github, page),
            "deliveries": webhook.check_deliveries(github, page),
        }
        for check, diagnoses in later.items():
            try:
                found += await diagnoses
            except GitHubError as error:
                found.append(Diagnosis(check, "unknown", f"GitHub did not say: {error}.", "Try again later."))
        return found


async def _check_clock(connection: Connection) -> Diagnosis:
    """Any reply has a date, and this call needs no credentials and costs no quota."""
    url = URL(f"{connection.api_url}/rate_limit")
    async with connection.session.get(
        url,
        proxy=proxy_for(url),
        headers={"user-agent": "skipwarden", "x-github-api-version": API_VERSION},
        allow_redirects=False,
        timeout=aiohttp.ClientTimeout(total=15),
    ) as response:
        try:
            ahead = time.time() - parsedate_to_datetime(response.headers.get("date", "")).timestamp()
        except ValueError:
            return Diagnosis("clock", "unknown", "GitHub's reply has no date.")
    drift = abs(ahead)
    if drift < _DRIFT_NOTED:
        return Diagnosis("clock", "ok", f"Within {int(drift) + 1} s of GitHub's.")
    message = f"This machine is {drift:,.0f} s {'ahead of' if ahead > 0 else 'behind'} GitHub."
    return Diagnosis("clock", "error" if drift >= _DRIFT_REFUSED else "warning", message, _SET_CLOCK)


def _unreachable(api: str, error: Exception) -> Diagnosis:
    host = urlsplit(api).netloc
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        remedy = "If your company's own authority signed it, name that authority's file in SSL_CERT_FILE."
        return Diagnosis("key", "error", f"The certificate of {host} is not trusted.", remedy)
    return Diagnosis("key", "error", f"No answer from {host} ({type(error).__name__}).", _CHECK_ADDRESS)


def _refusal(error: GitHubError, clock: Diagnosis, app_id: str, key: str) -> Diagnosis:
    if isinstance(error, TRANSIENT):
        return Diagnosis("key", "error", f"GitHub is not answering: {error}.", "Try again later.")
    if clock.status == "error" and "claim" in error.message:
        return Diagnosis("key", "unknown", "GitHub refuses to sign us in until the clock is right.")
    if isinstance(error, NotFoundError) and "integration" not in error.message.lower():
        return Diagnosis("key", "error", f"That is not GitHub's API: {error}.", _CHECK_ADDRESS)
    # A value that is no id may be a secret in the wrong variable.
    app = f"App {app_id}" if app_id.isdecimal() and len(app_id) < 12 else "that APP_ID"
    remedy = (
        "APP_ID must be the App ID on the App's settings page, and that page must list the private key"
        f" {_fingerprint(key)}. If it does not, generate a new key there."
    )
    return Diagnosis("key", "error", f"GitHub refuses this key for {app}: {error.message}.", remedy)


def _fingerprint(key: str) -> str:
    """Of the public half, as GitHub shows it."""
    public = load_pem_private_key(key.encode(), password=None).public_key()
    digest = sha256(public.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest()
    return f"SHA256:{b64encode(digest).decode()}"


def _settings_page(api: str, app: Mapping[str, Any]) -> str:
    owner = app.get("owner") or {}
    if owner.get("type") == "Organization":
        prefix = f"/organizations/{owner['login']}"
    else:
        prefix = "" if "login" in owner else f"/enterprises/{owner.get('slug')}"
    return f"{web_url(api)}{prefix}/settings/apps/{app['slug']}"
