"""Hold what the App and its installations were granted against `app.yml`."""

from collections.abc import Iterator, Mapping

from bot.github.client import GitHub, Payload
from bot.text import join_words, plural
from handlers.doctor.diagnosis import Diagnosis

_LEVELS = {"read": 1, "write": 2, "admin": 3}
# GitHub sends these to every App that may write checks, subscribed or not.
_WITH_CHECKS = {"check_run", "check_suite"}
_INSTALLATIONS_SHOWN = 20


def check_permissions(app: Payload, manifest: Payload, page: str) -> Iterator[Diagnosis]:
    needed = manifest["default_permissions"]
    lacking, surplus = _beyond(needed, app["permissions"]), _beyond(app["permissions"], needed)
    if lacking:
        remedy = f"Grant that at {page}/permissions. Each installation's owner must then accept it."
        yield Diagnosis("permissions", "error", f"The App lacks {lacking}.", remedy)
    if surplus:
        remedy = f"Take that back at {page}/permissions, so that a stolen key can do less."
        yield Diagnosis("permissions", "warning", f"The App has {surplus}, which it never uses.", remedy)
    if not lacking and not surplus:
        yield Diagnosis("permissions", "ok", f"The {len(needed)} of app.yml, and no more.")


def check_events(app: Payload, manifest: Payload, page: str) -> Diagnosis:
    if lacking := [event for event in manifest["default_events"] if event not in _events(app)]:
        message = f"The App is not subscribed to {join_words(lacking)}."
        return Diagnosis(
            "events", "error", message, f'Tick each under "Subscribe to events" at {page}/permissions.'
        )
    return Diagnosis("events", "ok", f"All {len(manifest['default_events'])} of app.yml.")


async def check_installations(github: GitHub, app: Payload, manifest: Payload) -> list[Diagnosis]:
    installations = await github.get_all("/app/installations")
    if not installations:
        remedy = f"Install it at {app['html_url']}/installations/new."
        return [Diagnosis("installations", "warning", "The App is not installed anywhere.", remedy)]
    faults = [fault for each in installations if (fault := _fault(each, app, manifest))]
    if not faults:
        message = f"{plural(len(installations), 'installation')}, with all that the App asks for."
        return [Diagnosis("installations", "ok", message)]
    faults.sort(key=lambda fault: fault.status != "error")
    if rest := faults[_INSTALLATIONS_SHOWN:]:
        more = Diagnosis("installations", rest[0].status, f"{len(rest):,} more have such faults.")
        return [*faults[:_INSTALLATIONS_SHOWN], more]
    return faults


def _fault(installation: Payload, app: Payload, manifest: Payload) -> Diagnosis | None:
    account, page = installation.get("account") or {}, installation["html_url"]
    name = account.get("login") or account.get("slug") or f"Installation {installation['id']}"
    if installation.get("suspended_at"):
        message = f"{name} is suspended, and gets no reviews."
        return Diagnosis("installations", "warning", message, f"Unsuspend it at {page}.")
    needed = manifest["default_permissions"]
    events = [e for e in manifest["default_events"] if e in _events(app) - _events(installation)]
    lacking = _beyond(needed, installation["permissions"]) or join_words([f"the event {e}" for e in events])
    if not lacking:
        return None
    first = "Mend the App's permissions first. Then " if _beyond(needed, app["permissions"]) else ""
    remedy = f"{first}{'an' if first else 'An'} owner of {name} must accept the App's request at {page}."
    return Diagnosis("installations", "error", f"{name} has not granted {lacking}.", remedy)


def _beyond(these: Mapping[str, str], those: Mapping[str, str]) -> str:
    """Name the permissions of `these` that `those` do not cover."""
    return join_words(
        [
            f"{name} ({level})"
            for name, level in these.items()
            if _LEVELS.get(level, 0) > _LEVELS.get(those.get(name, ""), 0)
        ]
    )


def _events(holder: Payload) -> set[str]:
    implied = _WITH_CHECKS if holder["permissions"].get("checks") == "write" else ()
    return {*holder["events"], *implied}
