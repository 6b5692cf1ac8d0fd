"""Commands that run or describe the service."""

import json

import typer

commands = typer.Typer()


@commands.command()
def serve(host: str = "127.0.0.1", port: int = 8000, workers: int = 1) -> None:
    """Run the service."""
    import uvicorn

    from betahat.api.app import create_app

    uvicorn.run(create_app(workers), host=host, port=port)


@commands.command()
def openapi() -> None:
    """Print the OpenAPI document."""
    from betahat.api.app import create_app

    print(json.dumps(create_app(1).openapi(), indent=2))
