"""What can be compared without traffic: the fake's GraphQL schema, and app.yml."""

from collections.abc import Iterator
from typing import Any

import pytest
from graphql import GraphQLSchema, build_schema

from tests.contract import schemas
from tests.fake_github import graphql_api
from tests.fake_github.accounts import manifest

pytestmark = pytest.mark.contract


def facts(schema: GraphQLSchema, name: str) -> Iterator[str]:
    """All that a schema says about one type, a line for each thing."""
    kind: Any = schema.type_map.get(name)
    yield f"{name} is a {type(kind).__name__}"
    yield from (f"{name} implements {each.name}" for each in getattr(kind, "interfaces", ()))
    yield from (f"{name} includes {each.name}" for each in getattr(kind, "types", ()))
    yield from (f"{name} may be {value}" for value in getattr(kind, "values", ()))
    for field_name, field in getattr(kind, "fields", {}).items():
        arguments = getattr(field, "args", {})
        required = sorted(each for each in arguments if str(arguments[each].type).endswith("!"))
        yield f"{name}.{field_name} is {field.type} and requires {required}"
        yield from (f"{name}.{field_name} takes {each}: {arguments[each].type}" for each in arguments)


def inventions(schema: GraphQLSchema) -> set[str]:
    names = [name for name in schema.type_map if not name.startswith("__")]
    return {fact for name in names for fact in set(facts(schema, name)) - set(facts(schemas.graphql(), name))}


def test_the_fakes_graphql_schema_is_a_subset_of_githubs() -> None:
    assert inventions(graphql_api.schema()) == set()


def test_a_schema_that_strays_is_noticed() -> None:
    stray = build_schema("type Query { rateLimit(soon: Int): RateLimit } type RateLimit { cost: Int }")

    assert inventions(stray) == {"Query.rateLimit takes soon: Int", "RateLimit.cost is Int and requires []"}


def test_app_yml_names_real_permissions_and_events() -> None:
    permissions = {"$ref": "#/components/schemas/app-permissions"}
    assert list(schemas.rest().mismatches(permissions, manifest()["default_permissions"])) == []
    hooks = schemas.webhooks().document["webhooks"].values()
    assert set(manifest()["default_events"]) <= {hook["post"]["x-github"]["subcategory"] for hook in hooks}
