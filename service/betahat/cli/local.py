"""Commands that analyse a file with no server."""

import atexit
import gc
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

if TYPE_CHECKING:
    from betahat.core.budget import Limits
    from betahat_schemas.base import Spec

commands = typer.Typer()

#: Exit codes, besides 0.
REFUSED, MISUSED = 1, 2

#: For a command whose options are the fields of a spec.
FREE_FORM: dict[str, Any] = {
    "context_settings": {"ignore_unknown_options": True},
    "add_help_option": False,
}
Words = Annotated[list[str] | None, typer.Argument()]

_USAGE = """\
Usage: betahat run {path}{file} [--FIELD VALUE ...] [--spec JSON] [--json]

Each field of the request is an option: --model "y ~ x", --columns a b, --bootstrap.seed 1.
A value may be JSON, or @FILE that holds JSON. --json prints the whole reply at full precision.
"""


@commands.command(**FREE_FORM)
def run(words: Words = None) -> None:
    """Run any analysis on a file: betahat run regression/linear data.csv --model "y ~ x"."""
    from betahat.core.problems import quoted, suggestion
    from betahat_schemas.operations import OPERATIONS

    as_json = "--json" in (words or ())
    path, *rest = [word for word in words or () if word != "--json"] or ["--help"]
    if path in ("--help", "-h"):
        typer.echo(_overview())
        return
    if (kind := OPERATIONS.get(path.removeprefix("/v1/"))) is None:
        fail(MISUSED, f"There is no analysis {quoted(path)}. {suggestion(path, OPERATIONS)}")
    reply = reply_to(kind, rest, as_json)
    if isinstance(reply, str) or as_json:
        from betahat.analyses.requests import encoded

        typer.echo(encoded(reply).body)
    else:
        _show(json.loads(reply.model_dump_json()))
    if any(result.error for result in getattr(reply, "results", ())):
        raise typer.Exit(REFUSED)


def reply_to(kind: "type[Spec[Any]]", words: Sequence[str], as_json: bool = False) -> Any:
    """The typed reply to `[FILE] --FIELD VALUE ...`. Help and mistakes end the program."""
    from betahat.cli.options import UsageError, fields_of, manual, split_words
    from betahat_schemas.data import DataSpec

    takes_data = issubclass(kind, DataSpec)
    if "--help" in words or "-h" in words:
        typer.echo(_USAGE.format(path=kind.path, file=" FILE" * takes_data) + "\n" + manual(kind))
        raise typer.Exit
    files, options = split_words(words)
    try:
        if len(files) > takes_data:
            raise UsageError(f"{kind.path} takes {'one' if takes_data else 'no'} file.")
        fields, data = fields_of(kind, options), _content(files[0]) if files else None
        if data is None and getattr(kind, "needs_data", False):
            raise UsageError(f"Give the file before the options: betahat run {kind.path} FILE ...")
    except UsageError as error:
        fail(MISUSED, str(error))
    except OSError as error:
        fail(MISUSED, f"Cannot read {files[0]}: {error.strerror}.")

    # As in the service: one thread, so that no result depends on the machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # or a last collection over the libraries takes 0.1 s
    from betahat.analyses import requests
    from betahat.analyses.problems import problem_of
    from betahat.core import budget
    from betahat.core.problems import RefusalError

    try:
        with budget.account(_limits()):
            return requests.run(kind, fields, data)
    except RefusalError as refusal:
        if as_json:
            typer.echo(problem_of(refusal).model_dump_json().encode())
        fail(REFUSED, *(f"{one.detail} [{one.code}]" for one in (refusal, *refusal.others)))


def _content(name: str) -> bytes:
    return sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()


def _limits() -> "Limits":
    from betahat.core.budget import Limits

    if not any(name.upper().startswith("BETAHAT_MAX_") for name in os.environ):
        return Limits()  # without loading the settings library
    from pydantic import ValidationError

    from betahat.api.settings import Settings

    try:
        return Settings().for_core()
    except ValidationError as error:
        fail(MISUSED, *(f"BETAHAT_{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors()))


def _overview() -> str:
    from betahat_schemas.operations import SECTIONS

    lines = [_USAGE.format(path="ANALYSIS", file=" [FILE]")]
    for section, specs in SECTIONS.items():
        lines += [f"{section}:"]
        lines += [f"  {s.path:36}{(s.__doc__ or '').strip().splitlines()[0]}" for s in specs]
    return "\n".join([*lines, "", "betahat run ANALYSIS --help lists its options."])


def _show(reply: Mapping[str, Any]) -> None:
    from betahat.cli.display import lines_of, printable
    from betahat.core.problems import listed

    text = "\n".join(lines_of(reply, shutil.get_terminal_size((100, 24)).columns)).lstrip("\n")
    typer.echo(text.encode(sys.stdout.encoding, "backslashreplace"))
    places: dict[str, list[str]] = {}
    for place, warning in _warnings(reply):
        places.setdefault(f"{warning['message']} [{warning['code']}]", []).append(place)
    for message, found in places.items():
        where = f" on {listed(found, 3)}" if all(found) else ""
        typer.secho(printable(f"Warning{where}: {message}"), err=True, fg="yellow")


def _warnings(block: Mapping[str, Any], place: str = "") -> Iterator[tuple[str, Any]]:
    """The warnings of a reply and of the replies within it, each with its place."""
    for key, value in block.items():
        name = f"{place}.{key}" if place else key
        if key == "warnings" and "version" in block:
            yield from ((place, warning) for warning in value)
        elif isinstance(value, dict) and key not in ("data", "plots"):
            yield from _warnings(value, name)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            for index, item in enumerate(value):
                yield from _warnings(item, f"{name}[{index}]")


def fail(code: int, *messages: str) -> NoReturn:
    from betahat.cli.display import printable

    for message in messages:
        typer.secho(f"Error: {printable(message)}", err=True, fg="red")
    raise typer.Exit(code)
