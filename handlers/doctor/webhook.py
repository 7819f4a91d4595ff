"""Whether webhooks reach the server. GitHub's record says so; we never call the address ourselves."""

from urllib.parse import urlsplit

from bot.github.client import PAGE_SIZE, GitHub, Payload
from bot.github.errors import NotFoundError
from handlers.addresses import WEBHOOK_PATH, can_reach, is_loopback, is_web_address
from handlers.doctor.diagnosis import Diagnosis, Severity
from handlers.events import EVENTS


async def check_address(github: GitHub, page: str) -> list[Diagnosis]:
    try:
        config = await github.get("/app/hook/config")
    except NotFoundError:
        config = {}
    url = config.get("url") or ""
    set_address = f"At {page}, make the webhook active, with the URL https://YOUR-HOST{WEBHOOK_PATH}."
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    # A password, a query and a relay's path can each be a secret.
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    if not is_web_address(origin):
        message = "The App's webhook address is malformed." if url else "The App has no webhook address."
        return [Diagnosis("webhook", "error", message, set_address)]

    faults: list[tuple[Severity, str, str]] = []
    if not can_reach(github.connection.api_url, origin):
        faults.append(("error", f"GitHub cannot reach {origin}.", set_address))
    if not config.get("secret"):
        remedy = f"At {page}, set the secret to the server's WEBHOOK_SECRET."
        faults.append(("error", "The webhook has no secret, so the server refuses every delivery.", remedy))
    if not parts.path.endswith(WEBHOOK_PATH):
        message = f"The address on {origin} does not end in {WEBHOOK_PATH}."
        faults.append(("warning", message, f"Unless a relay forwards it there, correct it at {page}."))
    if (parts.scheme == "http" and not is_loopback(url)) or str(config.get("insecure_ssl")) == "1":
        remedy = f"Serve it over HTTPS, and enable SSL verification at {page}."
        faults.append(("warning", f"Deliveries to {origin} can be read on their way.", remedy))
    found = [Diagnosis("webhook", *fault) for fault in faults]
    return found or [Diagnosis("webhook", "ok", f"Sent to {origin}, and signed.")]


async def check_deliveries(github: GitHub, page: str) -> list[Diagnosis]:
    try:
        attempts = await github.get("/app/hook/deliveries", per_page=PAGE_SIZE)
    except NotFoundError:
        attempts = []
    # GitHub pings a new App before its server can know the secret.
    attempts = [each for each in attempts if each["event"] != "ping" or _arrived(each)]
    if not attempts:
        remedy = "Install the App or open a pull request, then run this again."
        return [Diagnosis("deliveries", "unknown", "GitHub has sent no event in the last days.", remedy)]
    attempts.sort(key=lambda each: (each["delivered_at"], each["id"]), reverse=True)
    sent = {each["guid"] for each in attempts}
    lost = sent - {each["guid"] for each in attempts if _arrived(each)}
    is_failing = not _arrived(attempts[0])
    # Nobody asks again for the rest, such as the echoes of our own writes while the server drains.
    needed = lost & {each["guid"] for each in attempts if (each["event"], each["action"]) in EVENTS}
    if not needed and not is_failing:
        rest = " The server has no use for the rest." if lost else ""
        return [Diagnosis("deliveries", "ok", f"{len(sent - lost)} of the last {len(sent)} arrived.{rest}")]
    last = attempts[0] if is_failing else next(each for each in attempts if each["guid"] in needed)
    message = (
        f"{len(lost)} of the last {len(sent)} never arrived."
        f" The newest failure, at {last['delivered_at']}: {last['status']}."
    )
    redeliver = f"The server asks for missed ones again, or you can redeliver them at {page}/advanced."
    if is_failing:
        return [
            Diagnosis("deliveries", "error", message, f"{_remedy(last['status_code'], page)} {redeliver}")
        ]
    return [Diagnosis("deliveries", "warning", message, f"They arrive again now. {redeliver}")]


def _arrived(attempt: Payload) -> bool:
    return 200 <= (attempt["status_code"] or 0) < 300


def _remedy(status: int | None, page: str) -> str:
    if status == 401:
        return f"The server's WEBHOOK_SECRET differs from the secret at {page}: set both to one value."
    if status in (301, 302, 307, 308, 404, 405):
        return f"At {page}, give the server's final address, ending in {WEBHOOK_PATH}."
    if status == 403:
        return "A proxy or firewall refuses GitHub, or the server is still showing its set-up page."
    if status == 413:
        return "Let the proxy accept bodies of 25 MB."
    if status in (400, 500):
        return "The server's log has the cause."
    return "Start the server, and check that the public address leads to its HOST and PORT."
