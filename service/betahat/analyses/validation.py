"""Validates a request against its spec, and words each mistake once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import takewhile
from typing import Any, TypeVar, get_args

import msgspec
from pydantic import BaseModel, ValidationError

from betahat.core.problems import RefusalError, pointer_to, quoted, suggestion
from betahat_schemas.data import DataSpec

M = TypeVar("M", bound=BaseModel)
Path = tuple[str | int, ...]

_MOST_READ, _MOST_REPORTED = 200, 20
_LONGEST_KEY, _LONGEST_MESSAGE = 200, 500
#: What pydantic puts before the message of one of our validators.
_OUR_OWN = "Value error, "
#: pydantic's phrases, in the words of JSON.
_REWORDINGS = {
    r" or instance of .*|, (unable to|got a) .*| after validation": "",
    r"^(Input|String|List|Dictionary|Value) (?=should)": "",
    "a valid integer": "a whole number",
    "a valid dictionary( or object to extract fields from)?": "an object",
    "a valid boolean": "true or false",
    "a valid ": "a ",
}


@dataclass(frozen=True)
class _Error:
    kind: str
    message: str
    #: Its path in the request.
    place: Path
    #: For each union on the way, where that is and which of its branches was being tried.
    branches: tuple[tuple[Path, str | int], ...]


def validated(model: type[M], request: Mapping[str, Any], at: str = "") -> M:
    """The request as `model`. `at` points to it, if it is part of a larger request."""
    try:
        return model.model_validate(request)
    except ValidationError as error:
        # Through JSON, so that a million bad items do not become a million dictionaries.
        report = error.json(include_url=False, include_context=False, include_input=False)
    items = msgspec.json.decode(report, type=list[msgspec.Raw])[:_MOST_READ]
    errors = [_located(msgspec.json.decode(item), request) for item in items]
    by_place: dict[Path, list[_Error]] = {}
    for item in _of_likeliest_branches(_without_misspelt(errors)):
        by_place.setdefault(item.place, []).append(item)
    first, *others = [
        RefusalError("invalid_request", _words(place, found, model), at + _pointer(place))
        for place, found in list(by_place.items())[:_MOST_REPORTED]
    ]
    first.others = others
    raise first


def _located(error: Mapping[str, Any], request: Any) -> _Error:
    """pydantic's path mixes steps into the request with the names of a union's branches."""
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
    return _Error(error["type"], error["msg"], place, tuple(branches))


def _without_misspelt(errors: list[_Error]) -> list[_Error]:
    """A misspelt required field is one mistake, not an unknown field and a missing one."""
    unknown = [error for error in errors if error.kind == "extra_forbidden"]

    def is_misspelt(missing: _Error) -> bool:
        return any(
            (other.place[:-1], other.branches) == (missing.place[:-1], missing.branches)
            and get_close_matches(str(other.place[-1])[:100].casefold(), [str(missing.place[-1])])
            for other in unknown
        )

    return [error for error in errors if error.kind != "missing" or not is_misspelt(error)]


def _of_likeliest_branches(errors: list[_Error]) -> list[_Error]:
    """Where a value fits no branch of a union: the branch that it went deepest in, most cleanly."""
    fits: dict[Path, dict[str | int, tuple[int, int]]] = {}
    for error in errors:
        for union, branch in error.branches:
            depth, score = fits.setdefault(union, {}).get(branch, (0, 0))
            fits[union][branch] = (max(depth, len(error.place)), score - 1)
    likeliest = [
        error
        for error in errors
        if all(fits[union][branch] == max(fits[union].values()) for union, branch in error.branches)
    ]
    return likeliest or errors[:1]


def _pointer(place: Path) -> str:
    """It stops short of a key so long that naming it would echo the request."""
    return pointer_to(*takewhile(lambda step: len(str(step)) <= _LONGEST_KEY, place))


def _words(place: Path, errors: list[_Error], model: type[BaseModel]) -> str:
    name = quoted(".".join(map(str, place))) if place else "The request"
    if errors[0].kind == "extra_forbidden":
        return f"{name} is not a known field. {suggestion(str(place[-1]), _fields(model, place))}"
    if errors[0].kind == "missing":
        return f"{name} is required."
    first, *rest = dict.fromkeys(_reworded(error.message) for error in errors)
    text = ", or ".join([first, *(other.removeprefix("should be ") for other in rest)])
    text = text[:_LONGEST_MESSAGE].removesuffix(".") + "."
    if text.startswith("should"):
        return f"{name} {text}"
    return f"{name}: {text}" if place else text


def _reworded(message: str) -> str:
    if message.startswith(_OUR_OWN):
        return message.removeprefix(_OUR_OWN)
    for pattern, words in _REWORDINGS.items():
        message = re.sub(pattern, words, message)
    return message


def _fields(model: type[BaseModel], place: Path) -> list[str]:
    """The fields allowed beside the last step of `place`."""
    models = [model]
    for step in place[:-1]:
        fields = [m.model_fields[str(step)] for m in models if step in m.model_fields]
        models = [inner for f in fields for inner in _models_in(f.annotation)] or models
    # A request's own fields come before those that it shares with others.
    names = [name for inner in models for name in inner.model_fields]
    names.sort(key=lambda name: name in DataSpec.model_fields)
    takes_data = len(place) == 1 and issubclass(model, DataSpec) and place != ("data",)
    return ["data"] * takes_data + names


def _models_in(annotation: Any) -> tuple[type[BaseModel], ...]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return (annotation,)
    return tuple(model for inner in get_args(annotation) for model in _models_in(inner))
