"""Commands that run or describe the service."""

import typer

commands = typer.Typer()
