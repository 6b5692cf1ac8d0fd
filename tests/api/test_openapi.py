import json

import pytest
from jsonschema import Draft202012Validator

from betahat_schemas.data import DataSpec
from betahat_schemas.operations import OPERATIONS
from tests.contract import DOCUMENT, assert_documented, resolved, validator
from tests.servers import client_of
from tests.support import ROOT

SCHEMAS = DOCUMENT["components"]["schemas"]


@pytest.fixture(scope="module")
def client(server_url):
    with client_of(server_url) as client:
        yield client


def parts(schema, at):
    """A schema and all that it holds, each with its place."""
    yield at, schema
    inner = list(schema.get("properties", {}).items())
    inner += [(key, schema[key]) for key in ("items", "additionalProperties") if key in schema]
    inner += [(key, s) for key in ("anyOf", "oneOf", "prefixItems") for s in schema.get(key, [])]
    for name, part in inner:
        if isinstance(part, dict):
            yield from parts(part, f"{at}.{name}")


ALL_PARTS = [found for name, schema in SCHEMAS.items() for found in parts(schema, name)]


def test_the_committed_document_is_current():
    committed = json.loads((ROOT / "openapi" / "openapi.json").read_text())
    is_current = committed == json.loads(json.dumps(DOCUMENT))
    assert is_current, "run make openapi"


def test_the_service_serves_it(client):
    for encoding in ("gzip", "identity"):
        reply = client.get("/openapi.json", headers={"accept-encoding": encoding})
        assert reply.headers.get("content-encoding", "identity") == encoding
        assert reply.json()["paths"].keys() == DOCUMENT["paths"].keys()


@pytest.mark.parametrize("path", OPERATIONS)
def test_each_example_and_its_reply_fit_the_document(client, path):
    body = DOCUMENT["paths"][f"/v1/{path}"]["post"]["requestBody"]["content"]["application/json"]
    validator(body["schema"]).validate(body["example"])
    reply = client.post(f"/v1/{path}", json=body["example"])
    assert reply.status_code == 200, reply.text
    assert_documented(reply)
    refused = client.post(f"/v1/{path}", json={**body["example"], "misspelt": 1})
    assert refused.status_code == 422
    assert_documented(refused)


@pytest.mark.parametrize("path", ["/v1/limits", "/healthz", "/readyz", "/metrics"])
def test_the_services_own_replies_fit_it(client, path):
    assert_documented(client.get(path))


def test_every_operation_with_data_takes_an_upload():
    for path, spec in OPERATIONS.items():
        bodies = DOCUMENT["paths"][f"/v1/{path}"]["post"]["requestBody"]["content"]
        assert ("multipart/form-data" in bodies) == issubclass(spec, DataSpec), path


def test_operations_have_their_own_ids_and_short_summaries():
    operations = [o for methods in DOCUMENT["paths"].values() for o in methods.values()]
    assert len({operation["operationId"] for operation in operations}) == len(operations)
    assert [o["operationId"] for o in operations if not 0 < len(o["summary"]) <= 100] == []
    assert [o["operationId"] for o in operations if not o["responses"]["200"]["description"]] == []


def test_every_schema_is_valid_and_every_reference_resolves():
    for schema in SCHEMAS.values():
        Draft202012Validator.check_schema(schema)
    assert all(resolved(part) for _, part in ALL_PARTS if "$ref" in part)


def test_schemas_have_plain_names():
    """pydantic lengthens the name of a generic class, and of two classes that share one."""
    assert [name for name in SCHEMAS if "_" in name] == []


def test_every_field_has_a_description():
    fields = [
        (f"{at}.{name}", field)
        for at, part in ALL_PARTS
        for name, field in part.get("properties", {}).items()
    ]
    assert [at for at, field in fields if not field.get("description")] == []


def test_nothing_is_untyped_but_plots():
    def is_untyped(part):
        if part.get("type") == "object":
            return "properties" not in part and part.get("additionalProperties", True) is True
        return not part.keys() & {"type", "$ref", "anyOf", "oneOf", "enum", "const"}

    untyped = [at for at, part in ALL_PARTS if is_untyped(part)]
    assert [at for at in untyped if not at.startswith(("Plots.", "VegaLite"))] == []


def test_codes_are_open_strings():
    for name in ("Notice", "Problem", "Mistake"):
        assert SCHEMAS[name]["properties"]["code"].keys() == {"type", "description"}
