"""Delivers an alert to one of `notify_urls`, through Apprise."""

import json
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass

from tooldexd.folders import setting_place
from tooldexd.model.alert import Alert
from tooldexd.model.change import Severity
from tooldexd.notify import apprise_process
from tooldexd.notify.channel import DeliveryError
from tooldexd.notify.sender import SenderResult, run_sender
from tooldexd.notify.wording import alert_body, alert_title, without_chat_syntax
from tooldexd.probe.proxies import in_standard_spelling

# Fits one message of the common chat services, so that Apprise need not cut the link off.
MAX_BODY_CHARACTERS = 1500
# These carry the text as data, or as mail that Apprise escapes.
_NOT_CHAT = re.compile(r"(json|xml|form|mailto)s?")
_KINDS = {Severity.SECURITY: "failure", Severity.BREAKING: "warning"}


@dataclass(frozen=True, slots=True, repr=False)
class UrlChannel:
    url: str
    # Its place in the setting, from 1.
    number: int
    environ: Mapping[str, str]

    @property
    def identity(self) -> str:
        return f"url:{self.url}"

    @property
    def label(self) -> str:
        """Return a name without the host, where many services keep a token."""
        return f"notify_urls #{self.number}" + (f" ({self._scheme})" if self._scheme else "")

    @property
    def _scheme(self) -> str:
        found = re.match(r"([a-z0-9]{1,16})://", self.url.lower())
        return found[1] if found else ""

    async def send(self, alert: Alert) -> None:
        title, body = alert_title(alert), alert_body(alert, MAX_BODY_CHARACTERS)
        if not _NOT_CHAT.fullmatch(self._scheme):
            title, body = without_chat_syntax(title), without_chat_syntax(body)
        kind = _KINDS.get(alert.severity, "info") if alert.severity else "warning"
        # On stdin, since other users can read a command line.
        request = json.dumps({"url": self.url, "title": title, "body": body or title, "kind": kind})
        argv = [sys.executable, "-P", apprise_process.__file__]
        place = setting_place("notify_urls", self.environ)
        advice = f"Check {place} and the receiver, then run `tooldexctl notify-test`."
        result = await run_sender(
            self.label, argv, in_standard_spelling(self.environ), stdin_text=request, advice=advice
        )
        if result.exit_code:
            raise DeliveryError(f"{self.label} {_cause(result, place, advice)}")


def _cause(result: SenderResult, place: str, advice: str) -> str:
    if status := re.search(r"^status ([0-9]{3})$", result.output, re.MULTILINE):
        return f"answered with HTTP {status[1]}. {advice}"
    causes = {
        apprise_process.NOT_INSTALLED: (
            "needs Apprise, which is not installed. Install tooldexd with its extra: "
            "`tooldexd[notify]`."
        ),
        apprise_process.BAD_URL: (
            f"is not a URL that Apprise can use. Compare {place} with Apprise's page for that "
            "service."
        ),
        apprise_process.UNREACHABLE: f"could not be reached. {advice}",
    }
    return causes.get(result.exit_code, f"did not take the alert. {advice}")
