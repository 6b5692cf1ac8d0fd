"""Validates a request against its spec, and words each mistake once."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from betahat.core.problems import RefusalError, pointer_to, quoted, suggestion

M = TypeVar("M", bound=BaseModel)
Path = tuple[str | int, ...]


def validated(model: type[M], request: Mapping[str, Any], at: str = "") -> M:
    """The request as `model`. `at` points to it, if it is part of a larger request."""
    try:
        return model.model_validate(request)
    except ValidationError as error:
        errors = error.errors(include_url=False, include_context=False)[:200]
    by_place: dict[Path, list[ErrorDetails]] = {}
    for item in _of_likeliest_branches(errors, request):
        by_place.setdefault(_place(item, request)[0], []).append(item)
    mistakes = [
        RefusalError("invalid_request", _words(place, items, model), at + pointer_to(*place))
        for place, items in by_place.items()
    ]
    # A misspelt required field is one mistake, not an unknown field and a missing one.
    said = " ".join(mistake.detail for mistake in mistakes)
    first, *others = [
        mistake
        for mistake, (place, items) in zip(mistakes, by_place.items(), strict=True)
        if items[0]["type"] != "missing" or f"Did you mean {quoted(place[-1])}" not in said
    ]
    first.others = others[:19]
    raise first


def _place(error: ErrorDetails, request: Any) -> tuple[Path, list[tuple[Path, str | int]]]:
    """The error's path in the request, and the union branches that pydantic lists along it."""
    place: Path = ()
    branches = []
    for index, step in enumerate(error["loc"], 1):
        in_list = isinstance(request, list) and isinstance(step, int) and step < len(request)
        if in_list or (isinstance(request, Mapping) and step in request):
            request, place = request[step], (*place, step)
        elif error["type"] == "missing" and index == len(error["loc"]):
            place = (*place, step)
        else:
            branches.append((place, step))
    return place, branches


def _of_likeliest_branches(errors: list[ErrorDetails], request: Any) -> Iterator[ErrorDetails]:
    """Where a value fits no branch of a union, the errors of the branch that it went deepest in."""
    placed = [(error, *_place(error, request)) for error in errors]
    fits: dict[Path, dict[str | int, tuple[int, int]]] = {}
    for _, place, branches in placed:
        for union, branch in branches:
            depth, score = fits.setdefault(union, {}).get(branch, (0, 0))
            fits[union][branch] = (max(depth, len(place)), score - 1)
    for error, _, branches in placed:
        if all(fits[union][branch] == max(fits[union].values()) for union, branch in branches):
            yield error


def _words(place: Path, errors: list[ErrorDetails], model: type[BaseModel]) -> str:
    name = quoted(".".join(map(str, place)))
    if errors[0]["type"] == "extra_forbidden":
        return f"{name} is not a known field. {suggestion(str(place[-1]), _fields(model, place))}"
    if errors[0]["type"] == "missing":
        return f"{name} is required."
    texts = [e["msg"].removeprefix("Value error, ").split(" or instance of")[0] for e in errors]
    first, *rest = dict.fromkeys(text.replace("valid dictionary", "JSON object") for text in texts)
    text = ", or ".join([first, *(other.removeprefix("Input should be ") for other in rest)])
    text = text[:500].removesuffix(".") + "."
    return f"{name}: {text}" if place else text


def _fields(model: type[BaseModel], place: Path) -> list[str]:
    """The fields allowed beside the last step of `place`."""
    models = [model]
    for step in place[:-1]:
        fields = [m.model_fields[str(step)] for m in models if step in m.model_fields]
        models = [inner for f in fields for inner in _models_in(f.annotation)] or models
    return [name for inner in models for name in inner.model_fields]


def _models_in(annotation: Any) -> tuple[type[BaseModel], ...]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return (annotation,)
    return tuple(model for inner in get_args(annotation) for model in _models_in(inner))
