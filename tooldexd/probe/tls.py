"""Decides which certificates are trusted, and says why one was not."""

import functools
import ssl
from collections.abc import Mapping
from typing import TypeAlias

import httpx2

from tooldexd.model.status import ProbeStatus
from tooldexd.probe.environment import CA_FILE_VARIABLES, CA_FOLDER_VARIABLE
from tooldexd.probe.failure import Failure, causes

# The files of a client's own certificate and, unless that holds it too, its key.
ClientIdentity: TypeAlias = tuple[str, str | None]

# By the `verify_code` of OpenSSL, or the negative one of macOS.
_HINTS = {
    **dict.fromkeys(
        (10, -67818),
        "Its certificate or its authority's must be renewed, unless this machine's clock is wrong.",
    ),
    9: "Check this machine's clock.",
    **dict.fromkeys(
        (62, 64, -67602),
        "{check} The certificate is for another host, as on a network that wants a sign-in.",
    ),
    **dict.fromkeys(
        (2, 7, 18, 19, 20, 21, -67843),
        "If its certificate is from a private authority, such as a company's, name that "
        "authority's file in SSL_CERT_FILE or NODE_EXTRA_CA_CERTS. If not, its chain may lack "
        "an intermediate certificate.",
    ),
}
FAULTY_CERTIFICATE_HINT = "Ask whoever issued the certificate for one without this fault."


def tls_context(
    environ: Mapping[str, str], identity: ClientIdentity | None = None
) -> ssl.SSLContext:
    """Return a context that trusts the system's authorities and those that the environment adds."""
    files = tuple((name, environ[name]) for name in CA_FILE_VARIABLES if environ.get(name))
    return _build_context(files, environ.get(CA_FOLDER_VARIABLE), identity)


def tls_failed(error: BaseException, peer: str, *, check: str) -> Failure | None:
    """Return the failure if TLS caused the error. `check` says where the address is written."""
    cause = next((cause for cause in causes(error) if isinstance(cause, ssl.SSLError)), None)
    if cause is None:
        return None
    reason = getattr(cause, "verify_message", None) or getattr(cause, "reason", None)
    hint = f"{check} That port may not speak TLS, or a firewall may have ended the connection."
    if isinstance(cause, ssl.SSLCertVerificationError):
        code = getattr(cause, "verify_code", 0)
        hint = _HINTS.get(code, FAULTY_CERTIFICATE_HINT).format(check=check)
    error_text = f"TLS with {peer} failed: {(reason or 'the connection broke').rstrip('.')}."
    return Failure(ProbeStatus.CONNECTION_FAILED, error_text, hint)


# One for probes, and one for a collector with certificates of its own.
@functools.lru_cache(maxsize=2)
def _build_context(
    files: tuple[tuple[str, str], ...], folder: str | None, identity: ClientIdentity | None
) -> ssl.SSLContext:
    context = httpx2.create_ssl_context(trust_env=False)
    # From Python 3.13 on, this flag refuses an authority whose extensions are not exactly as
    # RFC 5280 asks. Many companies have such a one, and Node, and so most clients, accept it.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if folder:
        context.load_verify_locations(capath=folder)
    for variable, file in files:
        try:
            context.load_verify_locations(cafile=file)
        except OSError:
            raise Failure(
                ProbeStatus.CONNECTION_FAILED,
                f"The certificate file {file} cannot be read.",
                f"Set {variable} to a file of certificates in PEM format.",
            ) from None
    try:
        if identity:
            # With no password at all, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(*identity, password="")
    except OSError:
        error = "The client certificate or its key cannot be read. Both must be unencrypted PEM."
        raise Failure(ProbeStatus.CONNECTION_FAILED, error) from None
    return context
