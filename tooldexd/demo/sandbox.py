"""Creates the demo's own home folder, and writes its files and servers."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

from tooldexd.atomic_write import write_atomically
from tooldexd.demo import packages, server
from tooldexd.demo.definitions import Release
from tooldexd.settings import Setup, load_setup


class DemoSandbox:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.home = folder / "home"
        self._servers = self.home / "servers"
        self._servers.mkdir(parents=True)
        (folder / "bin").mkdir()
        # A link, since a temporary folder may not allow programs of its own to run.
        (folder / "bin/python").symlink_to(Path(sys.executable).resolve())

    def setup(self, port: int, osv_url: str) -> Setup:
        """Build settings that take nothing from the user's environment, files or alert channels."""
        environ = {
            "HOME": str(self.home),
            "PATH": str(self._folder / "bin"),
            "TOOLDEX_STATE_DIR": str(self._folder / "state"),
            "TOOLDEX_SYSTEM_ROOT": str(self._folder / "system"),
        }
        return load_setup(environ, {"port": port, "notify_desktop": False, "osv_url": osv_url})

    def publish(self, release: Release, *, pinned: bool = False, crash: str = "") -> dict[str, Any]:
        """Install a release, and return the entry that starts it.

        A pinned release gets a folder of its own; any other replaces the server's last release.
        """
        stem = f"{release.name}-{release.version}" if pinned else release.name
        script = self._servers / stem / f"bin/{release.name}.py"
        if not script.exists():
            script.parent.mkdir(parents=True)
            shutil.copyfile(server.__file__, script)
        packages.install(release, script)
        initialize_fields: dict[str, Any] = {
            "serverInfo": {"name": release.name, "version": release.version}
        }
        if release.instructions:
            initialize_fields["instructions"] = release.instructions
        server_data = {"initialize": initialize_fields, "tools": release.tools, "crash": crash}
        self.write(script.with_suffix(".json"), server_data)
        return {"command": "python", "args": ["-IS", str(script)]}

    def write(self, path: Path | str, content: str | dict[str, Any]) -> None:
        """Write a file as text or JSON. A relative path is in the home folder."""
        target = self.home / path
        target.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=2)
        write_atomically(target, text)
