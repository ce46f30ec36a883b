"""Adds the dashboard to the web application."""

from fastapi import FastAPI


def add_dashboard(app: FastAPI) -> None:
    pass
