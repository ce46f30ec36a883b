"""The computer whose config files are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Machine:
    """Passed wherever code would otherwise ask the process for its home or environment."""

    home: Path
    # The private `env` file laid over the daemon's own environment.
    environ: Mapping[str, str] = field(repr=False)
    system_root: Path = Path("/")
    # As `sys.platform`: "linux" or "darwin".
    platform: str = "linux"

    def system_path(self, absolute: str) -> Path:
        """Where a machine-wide file such as /etc/codex/config.toml is to be read."""
        return self.system_root / absolute.lstrip("/")
