"""Serves the stylesheet, the scripts and the icon, under names that change with their content."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fastapi import APIRouter, Request, Response

from tooldexd.model.errors import NotFound

router = APIRouter()

_FOLDER = Path(__file__).with_name("static")
# Each is its source files one after another, in the order of their names.
_SOURCES = {
    "style.css": ("styles/*.css", "text/css"),
    "script.js": ("scripts/*.js", "text/javascript"),
    "sign-in.js": ("sign-in.js", "text/javascript"),
    "icon.svg": ("icon.svg", "image/svg+xml"),
}


@dataclass(frozen=True, slots=True)
class Asset:
    url: str
    body: bytes
    media_type: str


class Assets:
    @cached_property
    def by_name(self) -> dict[str, Asset]:
        found = {}
        for name, (pattern, media_type) in _SOURCES.items():
            body = b"\n".join(path.read_bytes() for path in sorted(_FOLDER.glob(pattern)))
            digest = hashlib.sha256(body).hexdigest()[:12]
            found[name] = Asset(f"/static/{digest}/{name}", body, media_type)
        return found


@router.get("/static/{digest}/{name}")
def static_file(request: Request, digest: str, name: str) -> Response:
    assets: Assets = request.app.state.assets
    asset = assets.by_name.get(name)
    if asset is None or asset.url != f"/static/{digest}/{name}":
        raise NotFound("This release has no such file. Load the page again.")
    headers = {"cache-control": "max-age=31536000, immutable"}
    return Response(asset.body, media_type=asset.media_type, headers=headers)
