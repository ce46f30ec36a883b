"""Handles `run` while a daemon is running, by sending it the start folder and a rescan."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from tooldexd.cli.client import DaemonClient
from tooldexd.cli.prompts.trust import preview_trust
from tooldexd.cli.quick.rescan import run_scan
from tooldexd.cli.run import banner
from tooldexd.cli.run.next_steps import print_next_steps
from tooldexd.cli.run.request import RunRequest
from tooldexd.folders import default_folders
from tooldexd.model.errors import BadInput
from tooldexd.model.text import path_text

if TYPE_CHECKING:
    from tooldexd.cli.replies import LivenessJson


def attach(client: DaemonClient, request: RunRequest) -> None:
    _reject_settings_flags(client, request)
    folder = str(request.folder) if request.folder else None
    files = list(map(str, request.config_files))
    client.post("/api/projects/start", {"folder": folder})
    items = preview_trust(client, {"start_folder": folder}) if folder else []
    digests, mode = request.decide_trust(items)
    client.post("/api/projects/start", {"config_files": files})
    # Trusting probes too, so it comes second: each server is then started once.
    run_scan(client, quiet=True)
    if digests:
        client.post("/api/trust", {"digests": digests, "mode": mode})

    replies = client.get("/api/servers", tools=False), client.get("/api/files")
    note = f"is already running, as process {client.daemon.pid}."
    health: LivenessJson = client.get("/api/health")
    banner.print_address(health["version"], client.daemon.url, note)
    if request.serve:
        banner.print_counts(*replies)
        print_next_steps(client)
    else:
        banner.print_summary(*replies)


def _reject_settings_flags(client: DaemonClient, request: RunRequest) -> None:
    address = urlsplit(client.daemon.url)
    current = {"port": address.port, "host": address.hostname}
    refused = [
        f"--{name.replace('_', '-')}"
        for name, value in request.flags.items()
        if value != current.get(name)
    ]
    if refused:
        settings_file = path_text(default_folders(os.environ).settings_file)
        raise BadInput(
            f"A daemon is already running at {client.daemon.url}, so {', '.join(refused)} cannot "
            f"take effect. Stop it first, or change {settings_file} and restart it."
        )
