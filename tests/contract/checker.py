"""Holds all that passes through a fake GitHub against GitHub's published schemas.

Any test, demo or benchmark gets it from the environment:

    FAKE_GITHUB_CONTRACT=1         check requests, replies and webhooks
    FAKE_GITHUB_CONTRACT=replies   leave out requests, for tests that send bad ones on purpose
    FAKE_GITHUB_CONTRACT_LOG=FILE  append a JSON line for each thing checked
"""

import functools
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from graphql import GraphQLError, parse, validate

from tests.contract import schemas
from tests.contract.schemas import Json
from tests.fake_github.log import Exchange
from tests.fake_github.routing import ROUTES, path_pattern

_MAX_PAGE = 100


class ContractChecker:
    def __init__(self, problems: list[str]) -> None:
        self.problems = problems
        self.checks_requests = os.environ.get("FAKE_GITHUB_CONTRACT") != "replies"
        self.log = os.environ.get("FAKE_GITHUB_CONTRACT_LOG")
        # Now, and not in the middle of a request that a client is timing.
        schemas.rest(), schemas.webhooks()
        if self.checks_requests:
            schemas.graphql()

    def exchanged(self, exchange: Exchange, reply: Any) -> None:
        if any(route.template == exchange.route and route.site in ("web", "storage") for route in ROUTES):
            return
        problems = list(request_problems(exchange)) if self.checks_requests else []
        if exchange.route not in ("", "/graphql") and not exchange.injected:
            problems += reply_problems(exchange, reply)
        self._report(f"{exchange.method} {exchange.route or exchange.path}", problems, exchange.status)

    def announced(self, event: str, payload: Json) -> None:
        name = f"webhook {event}.{payload['action']}" if "action" in payload else f"webhook {event}"
        self._report(name, webhook_problems(event, payload))

    def _report(self, subject: str, found: Iterable[str], status: int = 0) -> None:
        problems = [f"{subject}: {problem}" for problem in dict.fromkeys(found)]
        self.problems += problems
        if self.log:
            with Path(self.log).open("a", encoding="utf-8") as log:
                log.write(json.dumps({"subject": subject, "status": status, "problems": problems}) + "\n")


def find_operation(method: str, template: str) -> Json | None:
    operation: Json | None = schemas.rest().document["paths"].get(template, {}).get(method.lower())
    return operation


def request_problems(exchange: Exchange) -> Iterator[str]:
    if exchange.route == "/graphql":
        body = exchange.body if isinstance(exchange.body, dict) else {}
        yield from graphql_problems(str(body.get("query")))
    elif operation := find_operation(exchange.method, exchange.route):
        yield from _query_problems(operation, exchange.query)
        yield from _body_problems(operation, exchange.body)
    elif _github_serves(exchange):
        yield "GitHub has this endpoint, but the fake does not yet"
    else:
        yield "GitHub has no such endpoint"


def _github_serves(exchange: Exchange) -> bool:
    paths = schemas.rest().document["paths"]
    templates = [each.replace("-team}", "}") for each in paths if exchange.method.lower() in paths[each]]
    path = exchange.path.removeprefix("/api/v3")
    return any(path_pattern(template).fullmatch(path) for template in templates)


def _query_problems(operation: Json, query: dict[str, str]) -> Iterator[str]:
    description = schemas.rest()
    parameters = map(description.resolve, operation.get("parameters", ()))
    known = {each["name"]: each["schema"] for each in parameters if each["in"] == "query"}
    for name, text in query.items():
        if name not in known:
            yield f"request: no query parameter {name!r}"
            continue
        value = _typed(text, description.resolve(known[name]).get("type"))
        yield from (f"request: {name} {problem}" for problem in description.mismatches(known[name], value))
        if name == "per_page" and isinstance(value, int) and value > _MAX_PAGE:
            yield f"request: per_page is at most {_MAX_PAGE}"


def _typed(text: str, kind: str | None) -> object:
    if kind == "integer" and text.isdecimal():
        return int(text)
    return {"true": True, "false": False}.get(text, text) if kind == "boolean" else text


def _body_problems(operation: Json, body: Any) -> Iterator[str]:
    expected = operation.get("requestBody")
    if body is None and expected and expected.get("required"):
        yield "request: a body is required"
    elif body and not expected:
        yield "request: it takes no body"
    elif body is not None and expected:
        schema = expected["content"]["application/json"]["schema"]
        yield from (f"request {problem}" for problem in schemas.rest().mismatches(schema, body))


@functools.lru_cache(maxsize=1024)
def graphql_problems(query: str) -> list[str]:
    """The fake refuses variables that do not fit, and its types are GitHub's."""
    try:
        errors = validate(schemas.graphql(), parse(query))
    except GraphQLError as error:
        errors = [error]
    return [f"request: {error.message}" for error in errors]


def reply_problems(exchange: Exchange, reply: Any) -> Iterator[str]:
    description, operation = schemas.rest(), find_operation(exchange.method, exchange.route)
    if not operation:
        yield "the fake serves an endpoint that GitHub lacks"
        return
    response = operation["responses"].get(str(exchange.status))
    if not response:
        # The description lists only some of each endpoint's errors, and few of its 304s.
        if exchange.status < 400 and exchange.status != 304:
            yield f"reply: status {exchange.status} is not documented"
        return
    schema = description.resolve(response).get("content", {}).get("application/json", {}).get("schema")
    if not schema or isinstance(reply, bytes):
        return
    for problem in description.mismatches(schema, reply):
        # Every error of GitHub's carries `status`, which only some of the error schemas list.
        if not (exchange.status >= 400 and problem == "$.status is not in the schema"):
            yield f"reply {exchange.status} {problem}"


def webhook_problems(event: str, payload: Json) -> Iterator[str]:
    description = schemas.webhooks()
    name = "-".join(filter(None, (event, payload.get("action")))).replace("_", "-")
    if name not in description.document["webhooks"]:
        yield "GitHub sends no such webhook"
        return
    content = description.document["webhooks"][name]["post"]["requestBody"]["content"]
    yield from description.mismatches(content["application/json"]["schema"], payload)
