"""Decides what a probe starts: the command as written, or the program that it has installed."""

from tooldexd.model.package import PackageState
from tooldexd.model.state import Health, LaunchPolicy


def installed_start(policy: LaunchPolicy, health: Health | None) -> PackageState | None:
    """Return the state of the install that an unattended probe starts, if it starts one."""
    state = policy.package_state(health)
    is_direct = state and state.install and state.install.program and not policy.follow_latest
    return state if is_direct else None


def waits_for_user(policy: LaunchPolicy, health: Health | None) -> bool:
    """Say whether an unattended probe could only run malware, or a release that nobody has run."""
    state = policy.package_state(health)
    return bool(state and (state.malware or (state.problem and installed_start(policy, health))))
