"""Says what the guard holds, and in which agents that is enforced."""

import shlex
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tooldexd.access.matrix import Matrix, MatrixHold
from tooldexd.access.policies import policies_of
from tooldexd.access.snapshot import Agent
from tooldexd.clients.registry import BY_AGENT_KIND
from tooldexd.guard.status import ClientGuard
from tooldexd.judging.holds import HoldFinder
from tooldexd.judging.same_server import widest_name
from tooldexd.model.guard import EntryHolds, Hold
from tooldexd.model.machine import Machine
from tooldexd.model.text import joined_with_and, plural
from tooldexd.reports import gaps
from tooldexd.reports.moment import Moment
from tooldexd.reports.off_switches import clients_of, loading_agents, off_switches
from tooldexd.reports.views.guard import BlockControl, Blocked, GuardStatus, GuardSummary, HeldTool
from tooldexd.store.queries import servers
from tooldexd.store.queries.lookup import find_servers
from tooldexd.store.tables import ServerRow


@dataclass
class GuardReport:
    """Answers about the guard as it is now. It reads the clients' files only if it must."""

    moment: Moment
    finder: HoldFinder
    machine: Machine
    read_clients: Callable[[], list[ClientGuard]]

    @cached_property
    def clients(self) -> dict[str, ClientGuard]:
        return {each.client: each for each in self.read_clients()}

    def status(self) -> GuardStatus:
        return GuardStatus(
            guard_holds=self.finder.setting,
            clients=list(self.clients.values()),
            holds=self.held_tools(),
            gaps=gaps.of_selection(self.moment, None),
        )

    def summary(self) -> GuardSummary:
        clients, held = self.clients.values(), self.held_tools()
        titles = joined_with_and([each.title for each in clients if each.in_force])
        counts = Counter(
            (state, "server" if tool is None else "tool")
            for _, tool, state in {(e.name, e.tool, e.state) for e in held if e.enforced_in}
        )
        stopped = ", ".join(
            f"{plural(n, noun)} {state}" for (state, noun), n in sorted(counts.items())
        )
        return GuardSummary(
            summary=f"in force in {titles}; {stopped or 'nothing held'}"
            if titles
            else "not in force",
            problems=[
                f"The guard is not in force in {c.title}. {c.problem}" for c in clients if c.problem
            ],
        )

    def holds(self, ids: Collection[str] | None = None) -> dict[str, EntryHolds]:
        return {entry.id: holds for entry, holds in self._entry_holds(ids)}

    def held_tools(self, ids: Collection[str] | None = None) -> list[HeldTool]:
        found = (each for pair in self._entry_holds(ids) for each in self._held(*pair))
        return sorted(found, key=lambda each: each.reason.rank)

    def in_matrix(self, view: Matrix) -> Matrix:
        """Mark the tools that are held, and the cells of the agents in which that is enforced."""
        loaded = {f"{p.server.id}/": p.server.id for p in policies_of(self.moment.rules).all}
        shown = [loaded[start] for start in loaded if any(k.startswith(start) for k in view.tools)]
        holds = {} if self.moment.past else self.holds(shown)
        marked = {
            key: hold
            for entry_id, own in holds.items()
            for key in view.tools
            if key.startswith(f"{entry_id}/") and (hold := own.of(key[len(entry_id) + 1 :]))
        }
        enforced = set()
        for agent in self.moment.rules.agents if marked else ():
            if agent.id in view.matrix and self._guards(agent):
                cells = view.matrix[agent.id].tools
                for key in (key for key in marked if cells[key].decided_by):
                    cells[key] = cells[key].model_copy(update={"guard": marked[key].state})
                    enforced.add(key)
        summary = {
            key: MatrixHold(state=hold.state, reason=hold, enforced=key in enforced)
            for key, hold in marked.items()
        }
        return view.model_copy(update={"holds": summary})

    def blocked(self, ids: Sequence[str], tool: str | None) -> Blocked:
        db, rules = self.moment.db, self.moment.rules
        agents, entries = loading_agents(rules, ids), servers.by_ids(db, ids)
        return Blocked(
            blocked=list(ids),
            tool=tool,
            enforced_in=[client.title for client in clients_of(filter(self._guards, agents))],
            warnings=self.not_enforced(agents),
            off_switches=off_switches(db, self.machine, rules, entries, [tool] if tool else []),
        )

    def control(self, entry: ServerRow, tool: str | None) -> BlockControl | None:
        if self.moment.at or not entry.present:
            return None
        name = widest_name(self.moment.db, entry)
        would_be = self.blocked([each.id for each in find_servers(self.moment.db, name)], tool)
        held = self.held_tools([entry.id])
        return BlockControl(
            name=name,
            entries=len(would_be.blocked),
            holds=[each for each in held if tool is None or each.tool in (None, tool)],
            warnings=would_be.warnings,
            off_switches=would_be.off_switches,
        )

    def not_enforced(self, agents: Sequence[Agent]) -> list[str]:
        """Say where a block would enforce nothing, and what to do about that."""
        if not agents:
            return ["A block enforces nothing now, since no client is known to load the entry."]
        found, bare = [], []
        for client in clients_of(agents):
            guard, nothing = (
                self.clients.get(client.id),
                f"A block enforces nothing in {client.title}",
            )
            if not guard:
                found.append(f"{nothing}, for which there is no guard.")
            elif guard.problem:
                found.append(f"{nothing}. {guard.problem}")
            elif not guard.installed:
                bare.append(client)
            elif not guard.verified:
                found.append(f"{client.title}'s hook was never run, and may miss an unlisted tool.")
            else:
                found += (f"{nothing} in {place}. {why}" for place, why in guard.off_in.items())
        if bare:
            titles, ids = joined_with_and([c.title for c in bare]), " ".join(c.id for c in bare)
            found.append(
                f"A block enforces nothing in {titles}, where the guard is not installed. "
                f"Run `tooldexctl guard install {ids}`."
            )
        return found

    def _entry_holds(self, ids: Collection[str] | None) -> Iterator[tuple[ServerRow, EntryHolds]]:
        """Yield the entries of which something is held, by id."""
        for entry in servers.in_doubt(self.moment.db, ids):
            if holds := self.finder.of(self.moment.db, entry):
                yield entry, holds

    def _guards(self, agent: Agent) -> bool:
        return agent.id in self._guarded

    @cached_property
    def _guarded(self) -> set[str]:
        """Return the ids of the agents in which the guard is in force."""
        return {
            agent.id
            for agent in self.moment.rules.agents
            if (client := BY_AGENT_KIND.get(agent.client))
            and (guard := self.clients.get(client.id))
            and guard.guards(agent.project_path)
        }

    def _held(self, entry: ServerRow, holds: EntryHolds) -> Iterator[HeldTool]:
        agents = loading_agents(self.moment.rules, [entry.id])
        ids = [agent.id for agent in agents]
        enforced = [each for each in ids if each in self._guarded]
        not_enforced = [each for each in ids if each not in self._guarded]
        for tool in (None, *sorted(holds.tools)):
            hold = holds.of(tool)
            if hold and (tool is None or hold is not holds.server):
                yield HeldTool(
                    server_id=entry.id,
                    name=entry.name,
                    tool=tool,
                    state=hold.state,
                    reason=hold,
                    enforced_in=enforced,
                    not_enforced_in=not_enforced,
                    next_step=self._next_step(entry, hold, tool),
                )

    def _next_step(self, entry: ServerRow, hold: Hold, tool: str | None) -> str:
        if verb := {Hold.MALWARE: "findings", Hold.NOT_LISTED: "rescan"}.get(hold):
            return f"tooldexctl {verb} {self.moment.argument(entry.id)}"
        if hold is Hold.BLOCKED:
            return block_command("unblock", widest_name(self.moment.db, entry), tool)
        return f"tooldexctl diff {self.moment.argument(entry.id)}"


def block_command(verb: str, server: str, tool: str | None) -> str:
    names = [server] if tool is None else [server, tool]
    ends_options = ["--"] * any(name.startswith("-") for name in names)
    return shlex.join(["tooldexctl", verb, *ends_options, *names])
