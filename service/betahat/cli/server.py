"""Commands that run or describe the service."""

import json
from typing import Annotated, Any

import typer

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[int | None, typer.Option(help="The port.", show_default="8000")] = None,
    workers: Annotated[
        int | None, typer.Option(help="Workers for small requests.", show_default="one a CPU")
    ] = None,
) -> None:
    """Run the service. Every setting is also a BETAHAT_* environment variable."""
    from pydantic import ValidationError

    from betahat.api import server
    from betahat.api.settings import Settings

    options: dict[str, Any] = {"host": host, "port": port, "workers": workers}
    given = {name: value for name, value in options.items() if value is not None}
    try:
        settings = Settings(**given)
    except ValidationError as error:
        for mistake in error.errors():
            name = str(mistake["loc"][0])
            source = f"--{name}" if name in given else f"BETAHAT_{name.upper()}"
            typer.echo(f"{source}: {mistake['msg'].removeprefix('Value error, ')}.", err=True)
        raise typer.Exit(2) from None
    server.serve(settings)


@commands.command()
def openapi() -> None:
    """Print the OpenAPI document."""
    from betahat.api.openapi import document

    print(json.dumps(document(), indent=2))
