"""Writes the servers and their packages as CycloneDX 1.6. It needs the `cyclonedx` extra."""

import base64
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple

from cyclonedx.model import HashAlgorithm, HashType, Property
from cyclonedx.model.bom import Bom, BomMetaData
from cyclonedx.model.component import Component, ComponentType
from cyclonedx.model.dependency import Dependency
from cyclonedx.model.service import Service
from cyclonedx.model.tool import ToolRepository
from cyclonedx.output.json import JsonV1Dot6
from packageurl import PackageURL

from tooldexd import __version__
from tooldexd.model import package as model
from tooldexd.model.gap import Gap
from tooldexd.model.status import Transport
from tooldexd.model.text import one_line
from tooldexd.reports.moment import Moment
from tooldexd.reports.views.servers import ServerList, ServerView
from tooldexd.store.queries import packages

MAX_TEXT_CHARACTERS = 1_000
_ALGORITHMS = {"sha512": HashAlgorithm.SHA_512, "sha1": HashAlgorithm.SHA_1}
_DIGEST_BYTES = {"sha512": 64, "sha1": 20}


def bill_of_materials(moment: Moment, inventory: ServerList, gaps: Sequence[Gap], host: str) -> str:
    machine = Component(type=ComponentType.DEVICE, name=host, bom_ref="machine")
    tool = Component(type=ComponentType.APPLICATION, name="tooldexd", version=__version__)
    missed = (("gap", f"{g.server_id or g.path or g.kind}: {g.summary}") for g in gaps)
    bom = Bom(
        metadata=BomMetaData(
            timestamp=moment.now,
            component=machine,
            tools=ToolRepository(components=[tool]),
            properties=_properties([("as_of", moment.time.isoformat()), *missed]),
        )
    )
    parts: dict[str, Component | Service] = {"machine": machine}
    needs: dict[str, set[str]] = defaultdict(set)
    code_ids = packages.code_ids_as_of(moment.db, moment.past)
    for server in inventory.servers:
        own = f"server:{server.id}"
        parts[own] = _server(server, own)
        needs["machine"].add(own)
        if code_id := code_ids.get(moment.statuses[server.id].key):
            components = packages.load_code(moment.db, code_id).components
            refs = list(map(_reference, components))
            for ref, each in zip(refs, components, strict=True):
                parts[ref] = parts.get(ref) or _package(each, ref)
                needs[own if each.parent is None else refs[each.parent]].add(ref)
    bom.components.update(
        p for p in parts.values() if isinstance(p, Component) and p is not machine
    )
    bom.services.update(p for p in parts.values() if isinstance(p, Service))
    bom.dependencies.update(
        Dependency(part.bom_ref, [Dependency(parts[each].bom_ref) for each in needs[ref] - {ref}])
        for ref, part in parts.items()
    )
    document = json.loads(JsonV1Dot6(bom).output_as_string())
    # The library has no model of these. Without one, a server's missing package reads as none.
    unknown = [f"server:{each.id}" for each in inventory.servers if not each.package]
    document["compositions"] = [
        {"aggregate": "incomplete" if gaps else "complete", "assemblies": ["machine"]},
        *([{"aggregate": "unknown", "dependencies": unknown}] if unknown else []),
    ]
    return json.dumps(document, indent=2) + "\n"


def _server(server: ServerView, ref: str) -> Component | Service:
    facts = [
        *(("client", server.client), ("file", server.source_path), ("launch", server.launch)),
        ("status", server.probe_status),
        ("last_listed", server.last_seen.isoformat() if server.last_seen else None),
        *(("tool", each.name) for each in server.discovered_tools),
    ]
    name, properties = one_line(server.name) or "(no name)", _properties(facts)
    if server.transport is not Transport.STDIO:
        return Service(name=name, bom_ref=ref, properties=properties)
    return Component(type=ComponentType.APPLICATION, name=name, bom_ref=ref, properties=properties)


def _reference(component: model.Component) -> str:
    """Tell packages apart. Two servers can have other contents under one version."""
    origin = "package" if component.published else "local"
    return ":".join(filter(None, [origin, *astuple(component.package)]))


def _package(component: model.Component, ref: str) -> Component:
    own = component.package
    return Component(
        type=ComponentType.CONTAINER
        if own.ecosystem is model.Ecosystem.OCI
        else ComponentType.LIBRARY,
        name=own.name,
        version=own.version or None,
        bom_ref=ref,
        # A scanner would look the name of a local package up in the registry.
        purl=_package_url(own) if component.published else None,
        hashes=_hashes(own.integrity or ""),
        properties=_properties([("ecosystem", own.ecosystem), ("integrity", own.integrity)]),
    )


def _package_url(package: model.Package) -> PackageURL:
    namespace, _, name = package.name.rpartition("/")
    if package.ecosystem is model.Ecosystem.OCI:
        where = {"repository_url": package.name, "tag": package.version}
        return PackageURL("oci", None, name.lower(), package.integrity, where)
    return PackageURL(package.ecosystem.lower(), namespace or None, name, package.version)


def _hashes(integrity: str) -> list[HashType]:
    """Convert npm's hash of an archive. Python's is of installed files, and fits no field."""
    algorithm, _, digest = integrity.partition("-")
    with suppress(ValueError):
        if len(raw := base64.b64decode(digest)) == _DIGEST_BYTES.get(algorithm):
            return [HashType(alg=_ALGORITHMS[algorithm], content=raw.hex())]
    return []


def _properties(facts: Iterable[tuple[str, str | None]]) -> list[Property]:
    return [
        Property(name=f"tooldexd:{name}", value=one_line(value, MAX_TEXT_CHARACTERS))
        for name, value in facts
        if value
    ]
