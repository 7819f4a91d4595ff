"""Hold what the App and its installations were granted against `app.yml`."""

from collections.abc import Iterable, Iterator, Mapping

from bot.github.auth import MAY_PUSH, may_push
from bot.github.client import GitHub, Payload
from bot.text import join_words, plural
from handlers.doctor.diagnosis import Diagnosis

_LEVELS = {"read": 1, "write": 2, "admin": 3}
# GitHub sends these to every App that may write checks, subscribed or not.
_WITH_CHECKS = {"check_run", "check_suite"}
_INSTALLATIONS_SHOWN = 20
# Apps that were registered before app.yml had these do all else without them.
_MERGE_PERMISSION, _MERGE_EVENT = "merge_queues", "merge_group"
_WITHOUT_THEM = (
    "Reviews work, but a merge queue gets no check: one that requires Skipwarden waits until it times out."
)
_WITHOUT_PUSHING = "Reviews work, but it gets no trials, and no thread is resolved."


def check_permissions(app: Payload, manifest: Payload, page: str) -> Iterator[Diagnosis]:
    needed = manifest["default_permissions"]
    lacking, surplus = _beyond(needed, app["permissions"]), _beyond(app["permissions"], needed | MAY_PUSH)
    if lacking:
        remedy = f"Grant that at {page}/permissions. Each installation's owner must then accept it."
        yield _lack("permissions", f"The App lacks {_spelled(lacking)}.", lacking, remedy)
    if surplus:
        remedy = f"Take that back at {page}/permissions, so that a stolen key can do less."
        yield Diagnosis(
            "permissions", "warning", f"The App has {_spelled(surplus)}, which it never uses.", remedy
        )
    if not lacking and not surplus:
        optional = (
            f"with the optional {_spelled(MAY_PUSH)}."
            if may_push(app["permissions"])
            else f"and no more. Trials and resolving threads would take {_spelled(MAY_PUSH)}."
        )
        yield Diagnosis("permissions", "ok", f"The {len(needed)} of app.yml, {optional}")


def check_events(app: Payload, manifest: Payload, page: str) -> Diagnosis:
    if lacking := [event for event in manifest["default_events"] if event not in _events(app)]:
        message = f"The App is not subscribed to {join_words(lacking)}."
        remedy = f'Tick each under "Subscribe to events" at {page}/permissions.'
        if _MERGE_EVENT in lacking:
            remedy += ' "Merge group", not "Merge queue entry", goes with the permission "Merge queues".'
        return _lack("events", message, lacking, remedy)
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
    unasked = _beyond(manifest["default_permissions"], app["permissions"])
    permissions = _beyond(manifest["default_permissions"], installation["permissions"])
    if _MERGE_PERMISSION in unasked:  # Nobody can accept it yet, and the App's own line has said so.
        permissions.pop(_MERGE_PERMISSION, None)
    events = [e for e in manifest["default_events"] if e in _events(app) - _events(installation)]
    if not permissions and not events:
        if may_push(installation["permissions"]) or not may_push(app["permissions"]):
            return None
        message = f"{name} has not granted {_spelled(MAY_PUSH)}. {_WITHOUT_PUSHING}"
        return Diagnosis(
            "installations", "warning", message, f"An owner of {name} can accept the App's request at {page}."
        )
    lacking = _spelled(permissions, *(f"the event {event}" for event in events))
    first = "Mend the App's permissions first. Then an" if unasked.keys() & permissions else "An"
    remedy = f"{first} owner of {name} must accept the App's request at {page}."
    return _lack("installations", f"{name} has not granted {lacking}.", [*permissions, *events], remedy)


def _lack(check: str, message: str, names: Iterable[str], remedy: str) -> Diagnosis:
    if {_MERGE_PERMISSION, _MERGE_EVENT}.issuperset(names):
        return Diagnosis(check, "warning", f"{message} {_WITHOUT_THEM}", remedy)
    return Diagnosis(check, "error", message, remedy)


def _beyond(these: Mapping[str, str], those: Mapping[str, str]) -> dict[str, str]:
    """Return the permissions of `these` that `those` do not cover."""
    return {
        name: level
        for name, level in these.items()
        if _LEVELS.get(level, 0) > _LEVELS.get(those.get(name, ""), 0)
    }


def _spelled(permissions: Mapping[str, str], *more: str) -> str:
    return join_words([*(f"{name} ({level})" for name, level in permissions.items()), *more])


def _events(holder: Payload) -> set[str]:
    implied = _WITH_CHECKS if holder["permissions"].get("checks") == "write" else ()
    return {*holder["events"], *implied}
