"""GitHub's published schemas, and how a value is held against them."""

import functools
import json
from collections.abc import Iterator
from typing import Any

from graphql import GraphQLSchema, build_schema
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tests.contract.download import npm_file

Json = dict[str, Any]
_DESCRIPTION = "generated/api.github.com.json"
# The description of `merge_group` asks for this permission, which its lists of permissions lack.
_LEFT_OUT = ".permissions.merge_queues"


class Description:
    """An OpenAPI document, whose schemas are read as JSON Schema."""

    def __init__(self, package: str, version: str) -> None:
        text = npm_file(package, version, _DESCRIPTION).read_text(encoding="utf-8")
        self.document: Json = json.loads(text, object_hook=_mended)
        self._validator = Draft202012Validator({"components": self.document["components"]})

    def resolve(self, node: Json) -> Json:
        while "$ref" in node:
            node = functools.reduce(dict.__getitem__, node["$ref"].split("/")[1:], self.document)
        return node

    def allow_null(self, schema: str, *path: str) -> None:
        """Correct the description where GitHub is known to send null."""
        node = self.document["components"]["schemas"][schema]
        for name in path[:-1]:
            node = node["properties"][name]
            node = node.get("items", node)
        node["properties"][path[-1]] = {"anyOf": [node["properties"][path[-1]], {"type": "null"}]}

    def mismatches(self, schema: Json, value: Any) -> Iterator[str]:
        for error in self._validator.evolve(schema=schema).iter_errors(value):
            cause = best_match([error])
            yield f"{cause.json_path}: {cause.message[-200:]}"
        # The descriptions allow extra fields. We do not: one would be a typo of ours, or an invention
        # of the fake that the App could come to rely on.
        yield from (f"{path} is not in the schema" for path in self._undeclared([schema], value, "$"))

    def _alternatives(self, schema: Json) -> Iterator[Json]:
        schema = self.resolve(schema)
        yield schema
        for keyword in ("allOf", "anyOf", "oneOf"):
            for inner in schema.get(keyword, ()):
                yield from self._alternatives(inner)

    def _undeclared(self, schemas: list[Json], value: Any, path: str) -> Iterator[str]:
        if not isinstance(value, dict | list):
            return
        options = [option for schema in schemas for option in self._alternatives(schema)]
        if isinstance(value, list):
            items = [option["items"] for option in options if "items" in option]
            for item in value:
                yield from self._undeclared(items, item, f"{path}[]")
            return
        declared = [option["properties"] for option in options if option.get("properties")]
        required = {name for option in options for name in option.get("required", ())}
        is_open = not declared or any(option.get("additionalProperties") for option in options)
        for name, inner in value.items():
            if known := [properties[name] for properties in declared if name in properties]:
                yield from self._undeclared(known, inner, f"{path}.{name}")
            elif not is_open and name not in required and not f"{path}.{name}".endswith(_LEFT_OUT):
                yield f"{path}.{name}"


def _mended(node: Json) -> Json:
    # Some lists of an App's events are older than this one, which the same description defines.
    if isinstance(events := node.get("enum"), list) and "pull_request_review_comment" in events:
        events.append("merge_group")
    if node.get("nullable") is True:
        return {"anyOf": [{key: value for key, value in node.items() if key != "nullable"}, {"type": "null"}]}
    return node


@functools.cache
def rest() -> Description:
    description = Description("@octokit/openapi", "24.0.0")
    for schema in ("pull-request", "pull-request-simple"):
        description.allow_null(schema, "head", "repo")  # a deleted fork
    description.allow_null("workflow-run", "head_repository")
    description.allow_null("pull-request-simple", "labels", "description")
    for field in ("line", "position"):
        description.allow_null("pull-request-review-comment", field)  # an outdated comment
    # As published, an installation's account has to be a user and an enterprise at once.
    account = description.document["components"]["schemas"]["installation"]["properties"]["account"]["anyOf"][
        0
    ]
    account["anyOf"] = account.pop("allOf")
    return description


@functools.cache
def webhooks() -> Description:
    description = Description("@octokit/openapi-webhooks", "12.1.0")
    description.allow_null("pull-request", "head", "repo")
    description.allow_null("webhook-workflow-run-completed", "workflow_run", "head_repository")
    return description


@functools.cache
def graphql() -> GraphQLSchema:
    text = npm_file("@octokit/graphql-schema", "16.0.0", "schema.graphql").read_text(encoding="utf-8")
    return build_schema(text, assume_valid=True, no_location=True)
