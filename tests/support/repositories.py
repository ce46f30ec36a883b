"""Makes git repositories whose config files name mock servers."""

import json
import subprocess

from tests.support.daemons import write_config
from tests.support.needs import program


class Repo:
    def __init__(self, path, *, init=True):
        self.path, self.lock = path, path / "tooldex.lock"
        path.mkdir(parents=True, exist_ok=True)
        if init:
            self.git("init", "--quiet", "--initial-branch=main")

    def __str__(self):
        return str(self.path)

    def git(self, *args, check=True):
        author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        argv = [program("git"), *author, *map(str, args)]
        return subprocess.run(argv, cwd=self.path, check=check, capture_output=True, text=True)

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def configure(self, name=".mcp.json", key="mcpServers", **servers):
        """Write a config file in which the first entry is on line 3."""
        file = write_config(self.path / name, servers, key)
        file.write_text(json.dumps(json.loads(file.read_text()), indent=2))

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message=Change")

    def clone(self, path, *options):
        self.git("clone", "--quiet", *options, ".", path)
        return Repo(path, init=False)
