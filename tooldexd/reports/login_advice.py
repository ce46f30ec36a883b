"""Says what it takes to get past a server's refusal, for one entry."""

import shlex
from dataclasses import dataclass

from tooldexd.model.hints import CHECK_CREDENTIALS_HINT, USE_HEADER_HINT
from tooldexd.model.login import (
    LoginCheck,
    LoginNeed,
    LoginObstacle,
    OAuthSummary,
    port_of,
    with_port,
)

_NO_LOGIN = {
    LoginObstacle.NO_METADATA: "It publishes no OAuth metadata.",
    LoginObstacle.UNUSABLE_METADATA: "tooldexd cannot sign in to it.",
}
_NO_CLIENT = {
    LoginObstacle.NO_REGISTRATION: "Its authorization server takes only clients that it knows.",
    LoginObstacle.REGISTRATION_REFUSED: "Its authorization server did not let tooldexd register.",
}


@dataclass(frozen=True, slots=True)
class LoginAdvice:
    needs: LoginNeed
    # None where the probe's own hint is right.
    hint: str | None = None
    command: str | None = None


def advise_login(name: str, check: LoginCheck, entry: OAuthSummary) -> LoginAdvice:
    """Combine what a probe found with the entry's own fields, since entries can share a probe."""
    login = shlex.join(["tooldexctl", "login", name])
    needs, hint, command = _obstacle(login, check, entry) or (LoginNeed.SIGN_IN, None, login)
    if hint and check.sent_key:
        hint = f"{CHECK_CREDENTIALS_HINT} {hint.removesuffix(USE_HEADER_HINT)}".strip()
    return LoginAdvice(needs, hint, command)


def _obstacle(
    login: str, check: LoginCheck, entry: OAuthSummary
) -> tuple[LoginNeed, str, str | None] | None:
    if check.obstacle in _NO_LOGIN:
        return LoginNeed.API_KEY, f"{_NO_LOGIN[check.obstacle]} {USE_HEADER_HINT}", None
    if entry.problem:
        return LoginNeed.ENTRY_FIX, entry.problem, None
    if entry.has_client_id and not entry.has_secret:
        cause = entry.secret_problem and f"{entry.secret_problem} Or give the secret"
        if check.secret_required:
            cause = cause or "Its client was refused without a secret. Give it"
        if cause:
            command = f"{login} --ask-secret"
            return LoginNeed.CLIENT_SECRET, f"{cause} with `{command}`.", command
    if check.obstacle in _NO_CLIENT and not entry.has_client_id:
        redirect, flags = _redirect_advice(entry.redirect_uri)
        command = f"{login} --client-id ID{flags}"
        hint = (
            f"{_NO_CLIENT[check.obstacle]} Register an OAuth client there with {redirect}, "
            f"then run `{command}`, with --ask-secret if it has a secret. {USE_HEADER_HINT}"
        )
        return LoginNeed.CLIENT_ID, hint, command
    return None


def _redirect_advice(uri: str | None) -> tuple[str, str]:
    """Return the redirect URI to register, in words, and the options that make `login` use it."""
    if uri is None:
        return "a redirect URI on localhost", " --redirect-uri URI"
    if port_of(uri):
        return f"the redirect URI {uri}", ""
    return f"the redirect URI {with_port(uri, 'PORT')}", " --callback-port PORT"
