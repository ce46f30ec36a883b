"""Turns every failure into `{"detail": {"error": "..."}}`, or into a page for a browser."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from tooldexd.api.guards.refusal import Refusal
from tooldexd.api.validation import describe_invalid
from tooldexd.model.errors import (
    Ambiguous,
    BadInput,
    Conflict,
    NotAllowed,
    NotFound,
    StoreError,
    TooldexError,
)

_STATUSES = {BadInput: 400, NotAllowed: 403, NotFound: 404, Conflict: 409, StoreError: 503}


class Problem(BaseModel):
    error: str
    candidates: list[str] | None = Field(None, description="What an ambiguous name can mean.")


class ErrorReply(BaseModel):
    detail: Problem


# Set as `app.state.error_page`, it shows the failures of all paths outside /api.
ErrorPage: TypeAlias = Callable[[Request, int, Problem], Response]
ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorReply, "description": "The request cannot be met as it is."},
    503: {"model": ErrorReply, "description": "The database cannot be used just now."},
}


def error_reply(
    request: Request,
    status: int,
    message: str,
    candidates: Sequence[str] | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    text = message.encode(errors="replace").decode()
    problem = Problem(error=text, candidates=list(candidates) if candidates else None)
    page: ErrorPage | None = getattr(request.app.state, "error_page", None)
    if page and _wants_page(request):
        reply = page(request, status, problem)
    else:
        body = ErrorReply(detail=problem).model_dump_json(exclude_none=True)
        reply = Response(body, status, media_type="application/json")
    reply.headers.update(headers or {})
    if status == 401:
        reply.headers["www-authenticate"] = "Bearer"
    return reply


def http_status(error: TooldexError) -> int:
    return next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(TooldexError)
    async def handle_tooldex_error(request: Request, error: TooldexError) -> Response:
        candidates = error.candidates if isinstance(error, Ambiguous) else None
        return error_reply(request, http_status(error), str(error), candidates)

    @app.exception_handler(Refusal)
    async def handle_refusal(request: Request, error: Refusal) -> Response:
        return error_reply(request, error.status, str(error))

    @app.exception_handler(HTTPException)
    async def handle_http_error(request: Request, error: HTTPException) -> Response:
        message = _describe_http_error(request, error)
        return error_reply(request, error.status_code, message, headers=error.headers)

    @app.exception_handler(RequestValidationError)
    async def handle_validation_error(request: Request, error: RequestValidationError) -> Response:
        return error_reply(request, 422, describe_invalid(error.errors()))


def _describe_http_error(request: Request, error: HTTPException) -> str:
    if error.status_code == 404 and _wants_page(request):
        return "There is no page at this address."
    causes = {
        404: "There is no such route",
        405: f"{error.detail}: this route does not take {request.method}",
    }
    return f"{causes.get(error.status_code, error.detail)}. /openapi.json lists the routes."


def _wants_page(request: Request) -> bool:
    is_browser = "text/html" in request.headers.get("accept", "")
    return is_browser and not request.scope["path"].startswith("/api/")
