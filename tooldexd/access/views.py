"""Everything that routes, commands and pages show of a snapshot."""

from tooldexd.access.agent_views import (
    AgentDetail,
    AgentList,
    AgentSummary,
    agent_view,
    agents_view,
    match_agents,
)
from tooldexd.access.conflicts import Conflicts, conflicts_view
from tooldexd.access.delegation import Orchestration, orchestration_view
from tooldexd.access.findings import agent_findings, bearing_on
from tooldexd.access.hints import Destructive
from tooldexd.access.matrix import Cell, DecidedBy, Matrix, MatrixPage, MatrixSelection
from tooldexd.access.skipped_files import SkippedFileView, skipped_files
from tooldexd.access.values import Access

__all__ = [
    "Access",
    "AgentDetail",
    "AgentList",
    "AgentSummary",
    "Cell",
    "Conflicts",
    "DecidedBy",
    "Destructive",
    "Matrix",
    "MatrixPage",
    "MatrixSelection",
    "Orchestration",
    "SkippedFileView",
    "agent_findings",
    "agent_view",
    "agents_view",
    "bearing_on",
    "conflicts_view",
    "match_agents",
    "orchestration_view",
    "skipped_files",
]
