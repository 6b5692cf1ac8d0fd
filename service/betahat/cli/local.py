"""Commands that analyse a file with no server."""

import typer

commands = typer.Typer()
