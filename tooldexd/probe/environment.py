"""Selects the part of the daemon's environment that a child gets."""

import os
from collections.abc import Mapping

from tooldexd.masking.places import is_secret_name
from tooldexd.probe.version_managers import is_version_manager_variable

CA_FILE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
CA_FOLDER_VARIABLE = "SSL_CERT_DIR"
_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
NETWORK_VARIABLES = (
    *_PROXY_VARIABLES,
    *map(str.lower, _PROXY_VARIABLES),
    *CA_FILE_VARIABLES,
    CA_FOLDER_VARIABLE,
)
_PASSED_NAMES = frozenset(
    {
        *("HOME", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER", "LANG", "LANGUAGE"),
        *NETWORK_VARIABLES,
    }
)


def base_environment(environ: Mapping[str, str]) -> dict[str, str]:
    return {
        "PATH": os.defpath,
        **{name: value for name, value in environ.items() if _is_passed(name)},
        # Python servers that build a schema from a set would shuffle it at each start.
        "PYTHONHASHSEED": "0",
        # Most programs that open a login page obey this.
        "BROWSER": "true",
    }


def _is_passed(name: str) -> bool:
    if name.startswith("DOCKER_"):
        return not is_secret_name(name)
    is_basic = name in _PASSED_NAMES or name.startswith(("LC_", "XDG_"))
    return is_basic or is_version_manager_variable(name)
