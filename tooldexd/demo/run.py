"""Builds the demo in a temporary folder, serves it, and removes it."""

import asyncio
import json
import shlex
import tempfile
import urllib.request
from collections.abc import Callable
from pathlib import Path

from tooldexd.daemon.lifecycle import running_daemon
from tooldexd.demo.history import replay_history
from tooldexd.demo.osv import serving_advisories
from tooldexd.demo.sandbox import DemoSandbox
from tooldexd.model.errors import StoreError


async def run_demo(port: int, show_progress: Callable[[str], None]) -> None:
    """Build the demo and serve it until cancelled."""
    try:
        scratch = tempfile.TemporaryDirectory(prefix="tooldexd-demo-")
    except OSError as error:
        raise StoreError(
            f"The demo cannot make a temporary folder: {error.strerror}. Set TMPDIR to another."
        ) from None
    with scratch as folder, serving_advisories() as osv_url:
        sandbox = DemoSandbox(await asyncio.to_thread(Path(folder).resolve))
        setup = sandbox.setup(port, osv_url)
        print("Building a month of history with invented servers...", flush=True)
        await replay_history(sandbox, setup, show_progress)
        async with running_daemon(setup, demo=True) as daemon:
            token = setup.folders.token_file.read_text().strip()
            link = await asyncio.to_thread(_sign_in_link, daemon.url or "", token)
            state = shlex.quote(str(setup.folders.state))
            print(
                "The demo is running. It reads none of your files, and Ctrl-C removes it.",
                f"  Dashboard  {daemon.url}",
                f"  Signed in  {link}",
                f"  Terminal   TOOLDEX_STATE_DIR={state} tooldexctl status",
                "Open the signed-in link, and press Review beside `weather`.",
                sep="\n",
                flush=True,
            )
            await asyncio.Event().wait()


def _sign_in_link(url: str, token: str) -> str:
    request = urllib.request.Request(
        f"{url}/api/sign-in", method="POST", headers={"Authorization": f"Bearer {token}"}
    )
    # The token is not for a proxy that the user's environment names.
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return str(json.load(reply)["url"])
