"""The command line. Commands import what they need when they run, to start quickly."""

import typer

from betahat.cli import local, report, server

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.add_typer(server.commands)
app.add_typer(local.commands)
app.add_typer(report.commands)
