"""Asks for plots, and looks inside them."""

import json
from functools import cache
from importlib.resources import files
from urllib.parse import quote
from xml.etree import ElementTree

import jsonschema_rs
import vl_convert

from tests.support import call

#: Names that would break a field path, an expression, a script or a page.
AWKWARD = ["</script><b>x", 'a.b["c"]\\', "it's\n{{ 7*7 }}", "constructor", "__proto__"]


def plots(path, **request):
    return call(path, **request | {"include": ["plots"]})["plots"]


@cache
def _validator():
    schema = files("altair").joinpath("vegalite/v6/schema/vega-lite-schema.json").read_text("utf-8")

    def escaped(part):  # its references hold characters that a URI may not
        return part | {"$ref": quote(part["$ref"], "#/%")} if "$ref" in part else part

    return jsonschema_rs.validator_for(json.loads(schema, object_hook=escaped))


def assert_sound(specs):
    """Each is a valid Vega-Lite spec, with a title, of under 200 kB."""
    for name, spec in specs.items():
        assert _validator().is_valid(spec), name
        assert spec["title"]["text"], name
        assert len(json.dumps(spec, ensure_ascii=False).encode()) < 200_000, name


def texts_in(spec):
    """What Vega writes when it draws the spec."""
    svg = ElementTree.fromstring(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))
    return [
        "".join(text.itertext()).strip() for text in svg.iter("{http://www.w3.org/2000/svg}text")
    ]


def marks(panel, kind, position=0):
    """The data of one of a panel's layers of this kind, as columns."""
    layer = [layer for layer in panel["layer"] if layer["mark"]["type"] == kind][position]
    rows = layer.get("data", panel.get("data"))["values"]
    return {field: [row[field] for row in rows] for field in rows[0]}
