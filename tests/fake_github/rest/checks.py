"""Check runs, their annotations, and commit statuses."""

from tests.fake_github.base import ApiError, Json, found, invalid_request, iso, validation_failed
from tests.fake_github.checks import CONCLUSIONS, CheckRun
from tests.fake_github.rest.code import commit_named
from tests.fake_github.routing import REPO, Call, Reply, route, take
from tests.fake_github.shapes.accounts import user_json
from tests.fake_github.shapes.ci import annotation_json, check_run_json, status_json
from tests.fake_github.shapes.code import minimal_repo_json

RUN = REPO + "/check-runs/{check_run_id}"
_MAX_ANNOTATIONS = 50
_MAX_ACTIONS = 3
_ACTION_LENGTHS = {"label": 20, "identifier": 20, "description": 40}


def _run_json(run: CheckRun) -> Json:
    return check_run_json(run) | {"check_suite": {"id": run.suite.id}}


def _text(body: Json, name: str, limit: int, *, required: bool = False, in_bytes: bool = False) -> None:
    value = take(body, name, str, required=required) or ""
    if (size := len(value.encode() if in_bytes else value)) > limit:
        unit = "bytes" if in_bytes else "characters"
        raise invalid_request(f"Only {limit} {unit} are allowed in {name}; {size} were supplied.")


def _items(body: Json, name: str, limit: int) -> list[Json]:
    items: list[Json] = take(body, name, list) or []
    if len(items) > limit:
        raise invalid_request(f"No more than {limit} items are allowed; {len(items)} were supplied.")
    return items


def _check_annotation(annotation: Json) -> None:
    take(annotation, "path", str, required=True)
    take(annotation, "annotation_level", str, required=True, among=("notice", "warning", "failure"))
    start, end = (take(annotation, name, int, required=True) for name in ("start_line", "end_line"))
    columns = [take(annotation, name, int) for name in ("start_column", "end_column")]
    _text(annotation, "message", 64 * 1024, required=True, in_bytes=True)
    _text(annotation, "raw_details", 64 * 1024, in_bytes=True)
    _text(annotation, "title", 255)
    if not 1 <= start <= end:
        raise validation_failed(
            "CheckRun", "annotations", "end_line must not be less than start_line, from 1"
        )
    if start != end and columns != [None, None]:
        raise validation_failed("CheckRun", "annotations", "columns are allowed only within one line")


def _check_request(body: Json, *, is_new: bool) -> None:
    for name in ("name", "external_id", "details_url", "started_at", "completed_at"):
        take(body, name, str, required=is_new and name == "name")
    status = take(body, "status", str, among=("queued", "in_progress", "completed"))
    take(body, "conclusion", str, required=status == "completed" or "completed_at" in body, among=CONCLUSIONS)
    for action in _items(body, "actions", _MAX_ACTIONS):
        for name, limit in _ACTION_LENGTHS.items():
            _text(action, name, limit, required=True)
    if (output := take(body, "output", dict)) is not None:
        take(output, "title", str, required=is_new)
        _text(output, "summary", 65_535, required=True, in_bytes=True)
        _text(output, "text", 65_535)
        for annotation in _items(output, "annotations", _MAX_ANNOTATIONS):
            _check_annotation(annotation)


def _apply(run: CheckRun, body: Json) -> None:
    for name in ("name", "external_id", "details_url", "started_at", "status", "actions"):
        if name in body:
            setattr(run, name, body[name])
    if "conclusion" in body:
        run.status, run.conclusion = "completed", body["conclusion"]
        run.completed_at = body.get("completed_at") or iso(run.hub.now())
    elif run.status != "completed":
        run.conclusion = run.completed_at = None
    output = dict(body.get("output", {}))
    run.annotations = run.annotations + output.pop("annotations", [])
    run.output = run.output | output
    run.suite.is_reset = False


def _announce_completion(call: Call, run: CheckRun) -> None:
    if "conclusion" in call.body:
        run.announce("completed", call.user)
        if run.suite.status == "completed":
            run.suite.announce("completed", call.user)


@route("POST", REPO + "/check-runs", "checks:write")
def create_check_run(call: Call) -> Reply:
    _check_request(call.body, is_new=True)
    sha = commit_named(call, take(call.body, "head_sha", str, required=True))
    run = CheckRun(call.repo.check_suite(call.hub.app, sha), call.body["name"])
    _apply(run, call.body)
    run.announce("created", call.user)
    _announce_completion(call, run)
    return Reply(_run_json(run), 201)


def _run(call: Call) -> CheckRun:
    wanted = call.number("check_run_id")
    return found(next((run for run in call.repo.check_runs if run.id == wanted), None))


def _own_run(call: Call) -> CheckRun:
    run = _run(call)
    if run.app is not call.hub.app:
        raise ApiError(403, f"Invalid app_id `{call.hub.app.id}` - check run belongs to app `{run.app.id}`")
    return run


@route("GET", RUN, "checks:read")
def get_check_run(call: Call) -> Json:
    return _run_json(_run(call))


@route("PATCH", RUN, "checks:write")
def update_check_run(call: Call) -> Json:
    run = _own_run(call)
    _check_request(call.body, is_new=False)
    _apply(run, call.body)
    _announce_completion(call, run)
    return _run_json(run)


@route("POST", RUN + "/rerequest", "checks:write")
def rerequest_check_run(call: Call) -> Reply:
    _own_run(call).rerequest(call.user.login)
    return Reply({}, 201)


@route("GET", RUN + "/annotations", "checks:read")
def list_annotations(call: Call) -> Reply:
    run = _run(call)
    return call.page(run.annotations, lambda annotation: annotation_json(run, annotation))


@route("GET", REPO + "/commits/{ref}/check-runs", "checks:read")
def list_check_runs(call: Call) -> Reply:
    sha, query = commit_named(call, call.params["ref"]), call.query
    runs = [
        run
        for run in reversed(call.repo.check_runs)
        if run.head_sha == sha
        and (query.get("filter") == "all" or run in run.suite.latest)
        and query.get("check_name") in (None, run.name)
        and query.get("status") in (None, run.status)
        and query.get("app_id") in (None, str(run.app.id))
    ]
    return call.page(runs, _run_json, "check_runs")


@route("GET", REPO + "/commits/{ref}/statuses", "statuses:read")
def list_statuses(call: Call) -> Reply:
    sha, creator = found(call.repo.find_commit(call.params["ref"])), user_json(call.repo.owner)
    statuses = [status for status in reversed(call.repo.statuses) if status.sha == sha]
    return call.page(statuses, lambda status: status_json(status) | {"creator": creator})


@route("GET", REPO + "/commits/{ref}/status", "statuses:read")
def get_combined_status(call: Call) -> Reply:
    repo, sha = call.repo, found(call.repo.find_commit(call.params["ref"]))
    latest = list({status.context: status for status in repo.statuses if status.sha == sha}.values())
    states = {status.state for status in latest}
    reply = call.page(latest, status_json, "statuses")
    reply.body |= {
        "state": "failure"
        if states & {"failure", "error"}
        else "success"
        if states == {"success"}
        else "pending",
        "sha": sha,
        "repository": minimal_repo_json(repo),
        "commit_url": f"{repo.url}/commits/{sha}",
        "url": f"{repo.url}/commits/{sha}/status",
    }
    return reply
