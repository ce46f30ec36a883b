"""Implements `mcp`."""

from tooldexd.cli.parameters import new_app

app = new_app()


@app.command()
def mcp() -> None:
    """Serve read-only tools on stdio, by which an agent can ask what changed or fails."""
    from tooldexd.cli.mcp_server.server import create_server

    create_server().run("stdio")
