"""Opens the listening socket."""

import errno
import ipaddress
import os
import socket

from tooldexd.folders import setting_place
from tooldexd.model.errors import BadInput

MAX_PORTS_TRIED = 100
MAX_PORT = 65_535


def listen(host: str, first_port: int) -> socket.socket:
    """Listen on the first free port from `first_port`."""
    last_port = min(first_port + MAX_PORTS_TRIED - 1, MAX_PORT)
    for port in range(first_port, last_port + 1):
        try:
            # IPv4 first: it is what most programs take `localhost` for.
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
            listener = socket.create_server(address, family=family)
            # Connections inherit it. Without it, a reply's body waits 40 ms for its head's ACK.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
        except (OSError, UnicodeError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                cause = getattr(error, "strerror", None) or "it is not a host name"
                raise BadInput(
                    f"Cannot listen on {host}, port {port}: {cause}. Check --host and --port, or "
                    f"{setting_place('host', os.environ)} and {setting_place('port', os.environ)}."
                ) from None
    raise BadInput(
        f"Ports {first_port} to {last_port} of {host} are all busy. Choose another by --port, or "
        f"by {setting_place('port', os.environ)}."
    )


def listener_url(listener: socket.socket) -> str:
    """Return the URL at which this machine reaches the socket."""
    host, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(host)
    if address.is_unspecified:
        host = "::1" if address.version == 6 else "127.0.0.1"
    return f"http://[{host}]:{port}" if address.version == 6 else f"http://{host}:{port}"
