"""Turns a command line into a request, guided by the types of its spec."""

import inspect
import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from betahat.core.problems import quoted
from betahat_schemas.data import DataSpec

#: Words such as a,b,c. Commas beside spaces or brackets belong to a formula or a name.
_COMMA_LIST = re.compile(r"[^\s,()\[\]]+(,[^\s,()\[\]]+)+")


class UsageError(Exception):
    """A command line that does not spell a request."""


def split_words(words: Sequence[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The words before the first option, and the values of each option."""
    leading: list[str] = []
    options: dict[str, list[str]] = {}
    values = leading
    for word in words:
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            values = options.setdefault(name, [])
            values += [value] if equals else []
        else:
            values.append(word)
    return leading, options


def fields_of(spec: type[BaseModel], options: dict[str, list[str]]) -> dict[str, Any]:
    """The request. `--spec` gives any of it as JSON, and other options then set single fields."""
    options = dict(options)
    fields = _value("spec", options.pop("spec", []), [spec])
    if not isinstance(fields, dict):
        raise UsageError("--spec takes a JSON object, or @FILE that holds one.")
    for name, words in options.items():
        (*parents, last), kinds = _resolve(name.split("."), [spec])
        place = fields
        for step in parents:
            if not isinstance(place := place.setdefault(step, {}), dict):
                raise UsageError(f"--{name} clashes with another option that sets {step}.")
        value = _value(last, words, kinds)
        both_objects = isinstance(value, dict) and isinstance(place.get(last), dict)
        place[last] = place[last] | value if both_objects else value
    return fields


def manual(spec: type[BaseModel]) -> str:
    """What an analysis does, and each of its options."""
    lines = [inspect.cleandoc(spec.__doc__ or ""), "", "Options:"]
    fields = spec.model_fields.items()
    # What is required comes first, and what all analyses share last.
    for name, field in sorted(
        fields, key=lambda f: (not f[1].is_required(), f[0] in DataSpec.model_fields)
    ):
        kinds = list(_kinds(field.annotation))
        shapes = " | ".join(dict.fromkeys(filter(None, map(_shape, kinds))))
        text = field.description or ""
        if field.is_required():
            text += " Required."
        elif isinstance(field.default, str | int | float) and field.default is not False:
            text += f" Default: {field.default}."
        inner = [key for kind in kinds if _is_model(kind) for key in kind.model_fields]
        if 0 < len(inner) < 8:
            text += f" Its fields: {', '.join(inner)}."
        lines.append(f"  --{name.replace('_', '-')} {shapes}".rstrip())
        lines += textwrap.wrap(text, 96, initial_indent=" " * 6, subsequent_indent=" " * 6)
    return "\n".join(lines)


def _kinds(annotation: Any) -> Iterator[Any]:
    """The types that an annotation allows, without its unions and its metadata."""
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Union, UnionType):
        for member in inner[:1] if origin is Annotated else inner:
            yield from _kinds(member)
    elif annotation is not NoneType:
        yield annotation


def _inside(kinds: Sequence[Any], container: type) -> list[Any]:
    """The types of the values in those of `kinds` that are a list, or a dict."""
    return [
        k for kind in kinds if get_origin(kind) is container for k in _kinds(get_args(kind)[-1])
    ]


def _is_model(kind: Any) -> bool:
    return get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, BaseModel)


def _field_kinds(kinds: Sequence[Any], step: str) -> list[Any]:
    fields = (kind.model_fields.get(step.replace("-", "_")) for kind in kinds if _is_model(kind))
    return [kind for field in fields if field for kind in _kinds(field.annotation)]


def _resolve(steps: list[str], kinds: list[Any]) -> tuple[list[str], list[Any]]:
    """The path that a dotted option names, and the types allowed there."""
    if not steps:
        return [], kinds
    if values := _inside(kinds, dict):  # the key is a name, which may itself have dots
        length = next((i for i in range(1, len(steps)) if _field_kinds(values, steps[i])), None)
        key, rest, kinds = ".".join(steps[:length]), steps[length or len(steps) :], values
    else:
        key, rest, kinds = steps[0].replace("-", "_"), steps[1:], _field_kinds(kinds, steps[0])
    path, kinds = _resolve(rest, kinds)
    return [key, *path], kinds


def _value(name: str, words: list[str], kinds: list[Any]) -> Any:
    items = _inside(kinds, list)
    is_object = any(_is_model(kind) or get_origin(kind) is dict for kind in kinds)
    if not words:
        if kinds and bool not in kinds and not is_object:
            raise UsageError(f"--{name.replace('_', '-')} needs a value.")
        return {} if is_object else True
    word = words[0]
    if len(words) == 1 and (items or is_object) and word.startswith(("@", "{", "[")):
        value = _json(name, word)
        return [value] if isinstance(value, dict) and not is_object else value
    is_keyword = any(get_origin(kind) is Literal and word in get_args(kind) for kind in kinds)
    if items and (len(words) > 1 or not (is_keyword or str in kinds)):
        parts = (word.split(",") if _COMMA_LIST.fullmatch(word) else [word] for word in words)
        return [_value(name, [part], items) for part in chain.from_iterable(parts)]
    if len(words) > 1 and kinds:
        raise UsageError(
            f"--{name.replace('_', '-')} takes one value, but {quoted(words[1])} follows it. Put "
            "quotes round a value with spaces, and the file before the options."
        )
    choices = {
        type(choice) for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)
    }
    if {int, float, bool} & {*kinds, *choices} or not (str in kinds or choices):
        with suppress(ValueError):
            return json.loads(word, parse_constant=str)
    return word


def _json(name: str, word: str) -> Any:
    """JSON, or @FILE that holds it. A saved reply may stand for its field, as for fitted_model."""
    try:
        value = json.loads(Path(word[1:]).read_bytes() if word.startswith("@") else word)
    except OSError as error:
        raise UsageError(f"Cannot read {quoted(word[1:])}: {error.strerror}.") from None
    except ValueError as error:
        raise UsageError(f"The value of --{name} is not valid JSON: {error}.") from None
    is_reply = isinstance(value, dict) and "warnings" in value and name in value
    return value[name] if is_reply else value


def _shape(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return " | ".join(map(str, get_args(kind)))
    if get_origin(kind) is list:
        return " | ".join(dict.fromkeys(map(_shape, _inside([kind], list)))) + " ..."
    return {str: "TEXT", int: "INTEGER", float: "NUMBER", bool: ""}.get(kind, "JSON")
