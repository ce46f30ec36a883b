import re
from collections import Counter
from dataclasses import replace

from tests.access.conftest import World
from tests.access.test_observed import CASES
from tests.discovery.scene import DEMO, servers
from tests.support.generated import DOCS, assert_generated, code, paragraph
from tooldexd.clients.registry import CLIENTS
from tooldexd.discovery.spec import Evidence

CONFIGS = [client.config for client in CLIENTS if any(client.config.locations())]
# The families whose module has another name.
MODULES = {"continue": "continue_dev"}
EVIDENCE = {
    Evidence.CLIENT: "Run",
    Evidence.FILES: "Files",
    Evidence.SOURCE: "Source",
    Evidence.DESCRIPTION: "Docs",
}


def table(*rows):
    head, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([head, "|" + "---|" * len(rows[0]), *body])


def declaration(client):
    """Return the file or folder, from a reference page, that declares the client."""
    name = MODULES.get(client.family, client.family)
    (path,) = (each for each in (DOCS.parent / "tooldexd/clients").iterdir() if each.stem == name)
    return f"../../{path.relative_to(DOCS.parent)}"


def usual_files(client):
    """Yield the client's common files of the user and of a project, or else the first of each."""
    files = [file for file in client.files if not file.warning] or client.files
    rare = {f"{f.where.default}{f'/{f.each}' if f.each else ''}": f.rare for f in files}
    if not files:
        rare = {str(location.default): False for location, _ in client.also_reads}
    for start in "~.":
        paths = [path for path in rare if path.startswith(start)]
        yield from [path for path in paths if not rare[path]] or paths[:1]


def test_the_overview_follows_the_declarations():
    rows = [
        (f"[{each.title}]({declaration(each)})", code(usual_files(each)), EVIDENCE[each.checked])
        for each in CONFIGS
    ]
    assert all(files for _, files, _ in rows)
    head = ("Client", "Usual files", "Checked by")
    assert_generated("reference/clients.md", "overview", table(head, *rows))


def test_the_variables_follow_the_declarations():
    locations = (location for client in CONFIGS for location in client.locations())
    names = sorted(each.variable for location in locations for each in location.overrides)
    assert_generated("reference/clients.md", "variables", paragraph(f"{code(names)}."))


def test_the_clients_with_oauth_fields_follow_the_declarations():
    titles = [each.title for each in CONFIGS if any(s.client_id for s in each.dialect.oauth)]
    assert_generated("guides/sign-in.md", "fields", paragraph(f"{', '.join(titles)}."))


def test_the_checked_versions_follow_the_observed_cases():
    counts = Counter((case["client"], case["version"]) for case in CASES)
    titles = {client.id: client.title for client in CLIENTS}
    rows = [(titles[client], version, str(count)) for (client, version), count in counts.items()]
    assert_generated(
        "reference/access.md", "observed", table(("Client", "Version", "Cases"), *rows)
    )


def test_the_example_of_a_new_client_works(machine):
    page = (DOCS / "reference/adding-a-client.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", page, re.S)
    names = {}
    exec(example, names)
    environ = {"QUILL_HOME": str(machine.home / "moved"), "A": "b"}
    world = World(replace(machine, environ=environ), clients=[names["QUILL"]])
    entries = servers(gh=DEMO | {"args": ["${A}"], "hide": ["drop"]}, notes=DEMO)
    world.read(
        {"moved/mcp.json": entries, "moved/settings.json": {"off": ["notes"], "run": ["gh.g*"]}}
    )
    gh, notes = world.discovery.entries
    assert (gh.id, gh.launch.args, notes.disabled) == ("quill_user:gh", ("b",), True)
    assert (world.loaded("quill"), world.access("quill")) == (
        ["quill_user:gh"],
        "allowed ask denied",
    )
