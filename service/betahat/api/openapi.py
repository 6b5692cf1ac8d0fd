"""The OpenAPI document, made from the table of operations."""

import inspect
import json
import re
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue
from pydantic_core import core_schema

from betahat import __version__
from betahat.analyses.problems import PROBLEM_JSON, STATUSES
from betahat.api.status import Health, StatedLimits
from betahat_schemas.base import Spec
from betahat_schemas.data import Data, DataSpec
from betahat_schemas.operations import OPERATIONS, SECTIONS
from betahat_schemas.problems import Problem

Json = dict[str, Any]
#: For each type, the schema that refers to its component.
References = dict[Any, Json]

_SCHEMAS = "#/components/schemas/"
_DESCRIPTION = """\
Regression and the statistics around it, with R's answers. Nothing is kept between requests.

- Send `data` as columns or records in a JSON body, or as a file in a multipart form.
- An unknown request field is refused, so a typo never changes a result.
- Numbers are at full precision. An undefined one is `null`, and `warnings` says why.
- Errors are RFC 9457 problem details. Fields and codes may be added.
"""
_ERRORS = {
    400: "The body is not JSON.",
    401: "The service has keys, and the request has none of them.",
    413: "The body is over the limit `max_body_bytes`.",
    415: "The content type or encoding is not supported.",
    422: "The request cannot be answered as it stands. `code` says why, and `errors` where.",
    500: "The service failed on this request.",
    503: "The service cannot take the request now.",
    504: "The request was stopped at a time limit.",
}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """Keep a default under another name: openapi-typescript makes a field with one required."""
        result = super().default_schema(schema)
        if (default := result.pop("default", None)) not in (None, [], {}):
            result["x-default"] = default
        return result


def document() -> Json:
    """The whole document."""
    replies = [spec.reply_type() for spec in OPERATIONS.values()]
    models: list[tuple[Any, JsonSchemaMode]] = [
        *((spec, "validation") for spec in OPERATIONS.values()),
        *((reply, "serialization") for reply in (*replies, Problem, Health, StatedLimits)),
    ]
    generator = _Generator(ref_template=_SCHEMAS + "{model}")
    found, definitions = generator.generate_definitions(
        [(model, mode, TypeAdapter(model).core_schema) for model, mode in models]
    )
    references = {model: schema for (model, _), schema in found.items()}
    schemas: Json = {str(name): schema for name, schema in definitions.items()}
    for schema in schemas.values():
        _describe_fields(schema, schemas)
    schemas["Data"] = TypeAdapter(Data).json_schema()
    paths = {
        f"/v1/{spec.path}": {"post": _operation(spec, section, references, schemas)}
        for section, specs in SECTIONS.items()
        for spec in specs
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "betahat", "version": __version__, "description": _DESCRIPTION},
        "tags": [{"name": name} for name in (*SECTIONS, "Service")],
        "security": [{}, {"key": []}],
        "paths": paths | _service_paths(references),
        "components": {
            "schemas": dict(sorted(schemas.items())),
            "responses": {_error_name(status): _error(status, references) for status in _ERRORS},
            "securitySchemes": {
                "key": {
                    "type": "http",
                    "scheme": "bearer",
                    "description": "Needed only if the operator has set keys.",
                }
            },
        },
    }


def _describe_fields(schema: Json, schemas: Json) -> None:
    for field in schema.get("properties", {}).values():
        # pydantic drops a description that is the same as that of the field's type.
        kind = schemas.get(field.get("$ref", "").removeprefix(_SCHEMAS), {})
        if "description" in kind:
            field.setdefault("description", kind["description"])
        if "x-default" in field and "description" in field:
            field["description"] += f" Default: `{json.dumps(field['x-default'])}`."


def _operation(spec: type[Spec[Any]], section: str, references: References, schemas: Json) -> Json:
    summary, _, description = inspect.cleandoc(spec.__doc__ or "").partition("\n\n")
    first, *rest = re.split(r"[/-]", spec.path)
    reply = spec.reply_type()
    is_json = issubclass(reply, BaseModel)
    return {
        "operationId": first + "".join(word.capitalize() for word in rest),
        "tags": [section],
        "summary": " ".join(summary.split()).removesuffix("."),
        "description": description or summary,
        "requestBody": {"required": True, "content": _bodies(spec, references[spec], schemas)},
        "responses": {
            "200": {
                "description": inspect.cleandoc(reply.__doc__ or "") if is_json else "The page.",
                "content": {
                    "application/json" if is_json else "text/html": {"schema": references[reply]}
                },
            },
            **_errors(*_ERRORS),
        },
    }


def _bodies(spec: type[Spec[Any]], reference: Json, schemas: Json) -> Json:
    """The forms that a request takes. For one with data, this adds its JSON form to `schemas`."""
    if not issubclass(spec, DataSpec):
        return {"application/json": {"schema": reference, "example": dict(spec.example)}}
    name = reference["$ref"].removeprefix(_SCHEMAS)
    alone, whole = schemas[name], name.removesuffix("Spec") + "Request"
    data = {"$ref": _SCHEMAS + "Data", "description": schemas["Data"]["description"]}
    schemas[whole] = {
        **alone,
        "title": whole,
        "properties": {"data": data, **alone["properties"]},
        "required": ["data"] * spec.needs_data + alone.get("required", []),
    }
    file = {
        "type": "string",
        "format": "binary",
        "description": "A CSV, TSV, xlsx, SPSS, Stata, Parquet, Arrow or JSON file.",
    }
    rest = {
        **reference,
        "description": "The rest of the request, as JSON.",
        "examples": [{key: value for key, value in spec.example.items() if key != "data"}],
    }
    form = {
        "type": "object",
        "properties": {"data": file, "spec": rest},
        "required": ["data", "spec"] if alone.get("required") else ["data"],
        "additionalProperties": False,
    }
    return {
        "application/json": {"schema": {"$ref": _SCHEMAS + whole}, "example": dict(spec.example)},
        "multipart/form-data": {
            "schema": form,
            "encoding": {"spec": {"contentType": "application/json"}},
        },
    }


def _service_paths(references: References) -> Json:
    def get(name: str, summary: str, reply: type[BaseModel] | None, *errors: int) -> Json:
        text = {"text/plain": {"schema": {"type": "string"}}}
        content = {"application/json": {"schema": references[reply]}} if reply else text
        responses = {"200": {"description": f"{summary}.", "content": content}, **_errors(*errors)}
        operation = {"operationId": name, "tags": ["Service"], "summary": summary}
        return {"get": {**operation, "responses": responses}}

    return {
        "/v1/limits": get("limits", "What a request may cost", StatedLimits, 401),
        "/healthz": get("health", "Whether the service is alive", Health),
        "/readyz": get("readiness", "Whether the service takes requests", Health, 503),
        "/metrics": get("metrics", "Metrics, for Prometheus", None, 401),
    }


def _errors(*statuses: int) -> Json:
    return {str(s): {"$ref": f"#/components/responses/{_error_name(s)}"} for s in statuses}


def _error_name(status: int) -> str:
    code = next((code for code, number in STATUSES.items() if number == status), "refused")
    return code.title().replace("_", "")


def _error(status: int, references: References) -> Json:
    response = {
        "description": _ERRORS[status],
        "content": {PROBLEM_JSON: {"schema": references[Problem]}},
    }
    if status == STATUSES["busy"]:
        wait = {"description": "The seconds to wait.", "schema": {"type": "integer"}}
        response["headers"] = {"Retry-After": wait}
    return response
