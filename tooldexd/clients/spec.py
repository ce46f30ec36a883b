"""All that is known of one client."""

from dataclasses import dataclass

from tooldexd.access.snapshot import ToolLimit
from tooldexd.access.spec import PermissionSpec
from tooldexd.client_status.spec import StatusCommand
from tooldexd.discovery.spec import ConfigSpec
from tooldexd.guard.spec import GuardSpec
from tooldexd.usage.spec import CallLog


@dataclass(frozen=True, slots=True)
class ClientSpec:
    config: ConfigSpec
    # One for each agent that it has. The default loads its servers, and knows nothing of rules.
    permissions: tuple[PermissionSpec, ...] = (PermissionSpec(),)
    # Its own command that lists its servers.
    status: StatusCommand | None = None
    tool_limit: ToolLimit | None = None
    guard: GuardSpec | None = None
    call_log: CallLog | None = None
    # By default it sends a model a tool's definition only once the model looks for it.
    loads_on_demand: bool = False

    @property
    def id(self) -> str:
        return self.config.family

    @property
    def title(self) -> str:
        return self.config.title
