"""Picks the service manager."""

import sys
from collections.abc import Mapping
from enum import StrEnum

from tooldexd.folders import Folders
from tooldexd.service.launchd import Launchd
from tooldexd.service.manager import Manager, ServiceError
from tooldexd.service.systemd import Systemd


class ManagerName(StrEnum):
    SYSTEMD = "systemd"
    LAUNCHD = "launchd"


def choose_manager(
    folders: Folders,
    environ: Mapping[str, str],
    name: ManagerName | None = None,
    platform: str = sys.platform,
) -> Manager:
    """Return the manager named, else the one that has the service, else the platform's own."""
    managers = [Systemd(folders, environ), Launchd(folders, environ)]
    if name:
        return next(manager for manager in managers if manager.name == name)
    if platform == "darwin":
        managers.reverse()
    return next((manager for manager in managers if manager.installed), managers[0])


def require_usable(manager: Manager) -> None:
    if obstacle := manager.obstacle():
        raise ServiceError(
            f"There is no service manager to use: {obstacle}. "
            "Run the daemon with `tooldexd run` instead, in a terminal or under a supervisor."
        )
