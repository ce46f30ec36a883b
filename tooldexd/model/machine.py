"""Describes the computer whose config files are read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Machine:
    """Gives code its home folder and environment, so that it need not ask the process."""

    home: Path
    # The private `env` file laid over the daemon's own environment.
    environ: Mapping[str, str] = field(repr=False)
    system_root: Path = Path("/")
    # As `sys.platform`: "linux" or "darwin".
    platform: str = "linux"
    # Says which config files and folders count as there. By default all do.
    includes: Callable[[Path], bool] | None = None

    def leaves_out(self, path: Path) -> bool:
        return self.includes is not None and not self.includes(path)

    def system_path(self, absolute: str) -> Path:
        """Return where a machine-wide file such as /etc/codex/config.toml is to be read."""
        return self.system_root / absolute.lstrip("/")
