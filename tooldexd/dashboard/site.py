"""Adds the dashboard to the web application."""

from fastapi import FastAPI

from tooldexd.dashboard import assets
from tooldexd.dashboard.page import error_page
from tooldexd.dashboard.pages import (
    agents,
    diff,
    files,
    findings,
    guard,
    matrix,
    overview,
    packages,
    server,
    servers,
    timeline,
    tool,
    tools,
)
from tooldexd.dashboard.renderer import Renderer

_PAGES = (
    overview,
    timeline,
    servers,
    server,
    diff,
    tools,
    tool,
    packages,
    findings,
    files,
    agents,
    matrix,
    guard,
)


def add_dashboard(app: FastAPI) -> None:
    app.state.assets = assets.Assets()
    app.state.renderer = Renderer(app.state.assets)
    app.state.error_page = error_page
    for subject in (*_PAGES, assets):
        app.include_router(subject.router, include_in_schema=False)
