"""The command that writes up a file with no server."""

import json
from pathlib import Path
from typing import Annotated

import typer

from betahat.cli.local import FREE_FORM, MISUSED, REFUSED, Words, fail, reply_to

commands = typer.Typer()

_USAGE = """\
Usage: betahat report ANALYSIS [FILE] [--FIELD VALUE ...] [--title TEXT] [-o PAGE.html]
       betahat report [FILE] --analyses @ANALYSES.json [--by COLUMN ...] [--title TEXT] [-o ...]

Writes one self-contained HTML page, with APA tables, text and plots. The first form takes one
analysis, with the options of betahat run. The second takes a list of them, as /v1/batch does.
Without -o (--output), the page goes to standard output.
"""


@commands.command(**FREE_FORM)
def report(
    words: Words = None, output: Annotated[Path | None, typer.Option("--output", "-o")] = None
) -> None:
    """Write an HTML report: betahat report regression/linear data.csv --model "y ~ x" -o a.html."""
    from betahat_schemas.report import WriteReport

    if not words or {"--help", "-h"} & set(words):
        typer.echo(_USAGE)
        return
    page = reply_to(WriteReport, _as_batch(words))
    try:
        output.write_bytes(page.encode()) if output else typer.echo(page.encode())
    except OSError as error:
        fail(MISUSED, f"Cannot write {output or 'the page'}: {error.strerror}.")
    if page.problems:
        fail(REFUSED, *dict.fromkeys(f"{one.detail} [{one.code}]" for one in page.problems))


def _as_batch(words: list[str]) -> list[str]:
    """`ANALYSIS FILE --FIELD VALUE` as the words of a batch of one."""
    from betahat.cli.options import UsageError, fields_of, split_words
    from betahat.core.problems import quoted, suggestion
    from betahat_schemas.analyses import ANALYSES

    leading, options = split_words(words)
    if not leading or ({"analyses", "spec"} & options.keys() and leading[0] not in ANALYSES):
        return words
    path, *files = leading
    if (kind := ANALYSES.get(path)) is None:
        hint = suggestion(path, ANALYSES)
        fail(MISUSED, f"There is no analysis {quoted(path)}. {hint} Or give --analyses.")
    shared = {"title", "file"} | ({"by"} - kind.model_fields.keys())
    own = {name: v for name, v in options.items() if name.partition(".")[0] not in shared}
    try:
        item = {**fields_of(kind, own), "analysis": path}
    except UsageError as error:
        fail(MISUSED, str(error))
    rest = [f"--{name}={v}" for name, values in options.items() if name not in own for v in values]
    return [*files, *rest, "--analyses", json.dumps([item])]
