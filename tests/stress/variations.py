"""Varies an operation's example: other options from its schema, and awkward data.

A request made from the schema alone seldom names a column that it has, and so stops at the door.
"""

import copy
import math

from betahat_schemas.operations import OPERATIONS
from tests.contract import DOCUMENT, resolved

NUMBERS = [0, 1, -1, 2, 3, 10, 0.5, 0.05, 0.9, 1 - 1e-16, 1e-9, 1e-300, 5e-324, 1e9, 1e154, 1e308]
INTEGERS = [0, 1, 2, 3, 4, 5, 10, 100, 1000, -1, 10**6, 2**53 - 1, 10**30, 10**400]
CELLS = [None, "", "NA", "a", "</script>", "2024-02-30", "\x00", True, 0, -1, 1e308, 5e-324]


def variation(path, random):
    request = copy.deepcopy(dict(OPERATIONS[path].example))
    body = DOCUMENT["paths"][f"/v1/{path}"]["post"]["requestBody"]["content"]["application/json"]
    fields = resolved(body["schema"])["properties"]
    if isinstance(records := request.get("data"), list):
        request["data"] = {name: [record.get(name) for record in records] for name in records[0]}
    data = request.get("data", {})
    words = [
        *data,
        *_words({k: v for k, v in request.items() if k != "fitted_model"}),
        "(Intercept)",
    ]
    for _ in range(random.choice([1, 1, 2, 2, 3, 5])):
        name, kind = random.choice(list(fields)), random.random()
        if data and (name == "data" or kind < 0.4):
            _disturb(data, random)
        elif name in request and name != "data" and kind < 0.7:
            request[name] = _nudged(request[name], words, random)
        elif name != "data":
            request[name] = _value(fields[name], words, random)
    if "include" in fields and random.random() < 0.3:
        choices = resolved(fields["include"]["items"])
        request["include"] = choices.get("enum") or [choices["const"]]
    return request


def _words(value):
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return list(dict.fromkeys(word for item in inner for word in _words(item)))
    return [value] if isinstance(value, str) else []


def _value(schema, words, random):
    """A value of the schema's type, whose text is a name or phrase from the example."""
    schema = resolved(schema)
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        return _value(random.choice(branches), words, random)
    if "enum" in schema or "const" in schema:
        return random.choice(schema.get("enum") or [schema["const"]])
    match schema.get("type"):
        case "object" if "properties" in schema:
            return {
                name: _value(field, words, random)
                for name, field in schema["properties"].items()
                if name in schema.get("required", ()) or random.random() < 0.25
            }
        case "object":
            keys = random.choices(words, k=random.randint(1, 2))
            return {key: _value(schema["additionalProperties"], words, random) for key in keys}
        case "array":
            length = max(schema.get("minItems", 0), random.choice([0, 1, 1, 1, 2, 2, 3]))
            return [_value(schema.get("items", {}), words, random) for _ in range(length)]
        case "number" | "integer" as kind:
            low = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf))
            high = schema.get("maximum", schema.get("exclusiveMaximum", math.inf))
            pool = INTEGERS if kind == "integer" else [*NUMBERS, -1e308, random.gauss(0, 3)]
            edges = [edge for edge in (low, high) if math.isfinite(edge)]
            return random.choice([x for x in pool if low <= x <= high] + edges)
        case "string":
            return random.choice(words)
        case "boolean":
            return random.random() < 0.5
    return None


def _nudged(value, words, random):
    """The value with one thing inside it changed, repeated or removed."""
    if isinstance(value, dict | list) and value:
        key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if (kind := random.random()) < 0.1:
            del value[key]
        elif kind < 0.2 and isinstance(value, list):
            value.append(copy.deepcopy(value[key]))
        else:
            value[key] = _nudged(value[key], words, random)
        return value
    if isinstance(value, str):
        word = random.choice(words)
        return random.choice([word, f"{value} + {word}", f"{value} * {word}", f"{value} - 1"])
    return random.choice(INTEGERS if type(value) is int else NUMBERS)


def _disturb(data, random):
    """Change the columns in one of the ways that break statistics."""
    name, other = random.choices(list(data), k=2)
    column, rows = data[name], range(len(data[name]))
    if not rows:
        return
    if random.random() < 0.25:
        kept = random.choice(
            [
                random.sample(rows, min(len(rows), random.randint(0, 8))),
                random.choices(rows[:3], k=len(rows)),
                random.choices(rows, k=200),
            ]
        )
        data.update({key: [values[row] for row in kept] for key, values in data.items()})
        return
    lone, cell, share = random.choice(rows), random.choice(CELLS), random.random()
    factor, offset = random.choice([(1e-160, 0), (1e-300, 0), (1e150, 0), (1e300, 0), (1, 1e15)])
    data[name] = random.choice(
        [
            [column[0]] * len(rows),
            list(data[other]),
            [None] * len(rows),
            [None if random.random() < share else value for value in column],
            [cell if row == lone else column[row] for row in rows],
            [int(row == lone) for row in rows],
            [random.choice("abc") for _ in rows],
            [random.random() < 0.5 for _ in rows],
            [f"id{row}" for row in rows],
            [f"2024-01-{row % 28 + 1:02}" for row in rows],
            [_moved(value, factor, offset) for value in column],
        ]
    )


def _moved(value, factor, offset):
    if type(value) not in (int, float):
        return value
    return max(-1.7e308, min(value * factor + offset, 1.7e308))
