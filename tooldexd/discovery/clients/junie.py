from tooldexd.discovery.client import Client, File
from tooldexd.discovery.dialect import Dialect
from tooldexd.discovery.locations import HOME, PROJECT

JUNIE = Client(
    family="junie",
    dialect=Dialect("Junie"),
    files=(File(HOME / ".junie/mcp/mcp.json"), File(PROJECT / ".junie/mcp/mcp.json")),
)
