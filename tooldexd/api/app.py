"""Builds the web application."""

from fastapi import FastAPI

from tooldexd import __version__
from tooldexd.api.errors import ERROR_RESPONSES, handle_errors
from tooldexd.api.middleware import GuardMiddleware
from tooldexd.api.routes import (
    agents,
    exports,
    guard,
    history,
    inventory,
    logins,
    logs,
    packages,
    projects,
    quieting,
    records,
    rescans,
    sessions,
    status,
    trust,
)
from tooldexd.api.services import Services

# `inventory` comes after all that extend /servers/{id}, since an id can hold a slash.
_ROUTE_MODULES = (
    status,
    history,
    logs,
    rescans,
    trust,
    records,
    quieting,
    guard,
    logins,
    packages,
    exports,
    inventory,
    projects,
    agents,
)


def create_app(services: Services) -> FastAPI:
    # FastAPI's own docs pages would fetch scripts from elsewhere.
    app = FastAPI(
        title="tooldexd",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Variables meant for another program must not send this one's requests anywhere.
        telemetry={"auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.services = services
    for module in (*_ROUTE_MODULES, sessions):
        app.include_router(module.router, prefix="/api", responses=ERROR_RESPONSES)
    app.include_router(status.outside_api, responses=ERROR_RESPONSES)
    app.include_router(sessions.pages)
    handle_errors(app)
    app.add_middleware(GuardMiddleware, services=services)
    return app
