"""Times every operation through every interface and with every block, at three sizes."""

import sys
from dataclasses import replace
from functools import cache, partial
from math import isclose
from typing import get_args

from benchmarks import interfaces
from benchmarks.measure import timed_in
from benchmarks.populations import LAYOUTS
from benchmarks.sweep.layouts import against_peers
from benchmarks.sweep.requests import population, request_for
from benchmarks.table import heading, row
from betahat_schemas.analyses import ANALYSES
from betahat_schemas.operations import OPERATIONS

SIZES = (300, 20_000, 200_000)
#: n log n makes ten times the rows take 12 times as long, and leaving the cache adds to that.
STEEP = 20
BLOCKS = ("cases", "covariance", "fitted_model", "text", "plots", "r_code")
INTERFACES = {
    **{layout: interfaces.sent_as(layout) for layout in LAYOUTS},
    "batch": interfaces.in_a_batch,
    "client": interfaces.through_client,
    "command line": interfaces.through_command_line,
}
_timed = partial(timed_in, at_least=0.1, at_most=0.7)


def sweep(server, peers, paths, sizes):
    """Print the tables, and count the replies that differ from that to JSON columns."""
    data_of, post = cache(population), partial(interfaces.post, server)
    requests = {}
    for path in paths:
        by_size = [request_for(path, data_of(rows), post) for rows in sizes]
        requests[path] = by_size[: 1 if by_size[0].data is None else None]
    rows = f"at {' / '.join(f'{size:,}' for size in sizes)} rows"
    against_peers(server, peers, paths, sizes, f"ratio {rows}")
    heading("Every interface", f"ms {rows}", *INTERFACES)
    differences = sum(_by_interface(server, path, requests[path]) for path in paths)
    heading("Every block", f"ms {rows}", *BLOCKS)
    for path in paths:
        if field := OPERATIONS[path].model_fields.get("include"):
            known = get_args(get_args(field.annotation)[0])
            row(
                path,
                *(_with_block(server, requests[path], b) if b in known else "" for b in BLOCKS),
            )
    return differences


def _by_interface(server, path, requests):
    cells, expected, differences = [], None, 0
    for name, interface in INTERFACES.items():
        needs_data = name in LAYOUTS[1:]
        if (needs_data and requests[0].data is None) or (name == "batch" and path not in ANALYSES):
            cells.append("")
            continue
        seconds, replies = zip(*(_timed(interface(server, r)) for r in requests), strict=True)
        replies = list(map(interfaces.decoded, replies))
        if name == "batch":
            replies = [reply["results"][0]["result"] for reply in replies]
        if agrees := _same(replies, expected := expected or replies):
            cells.append(_cell(seconds))
        else:
            cells.append("**differs**")
            print(f"{path}: the reply through {name} differs", file=sys.stderr)
        differences += not agrees
    row(path, *cells)
    return differences


def _with_block(server, requests, block):
    asking = (replace(request, spec=request.spec | {"include": [block]}) for request in requests)
    return _cell([_timed(interfaces.over_http(server, request))[0] for request in asking])


def _cell(seconds):
    text = " / ".join(f"{s * 1000:,.{1 if s < 0.00995 else 0}f}" for s in seconds)
    return f"**{text}**" if len(seconds) > 2 and seconds[2] > STEEP * seconds[1] else text


def _same(one, other):
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list) and one != other:
        return len(one) == len(other) and all(map(_same, one, other))
    return one == other or (type(one) is type(other) is float and isclose(one, other))
