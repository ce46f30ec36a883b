"""Defines what the outbox needs of an alert channel."""

from typing import Protocol

from tooldexd.model.alert import Alert
from tooldexd.model.errors import TooldexError


class DeliveryError(TooldexError):
    """Reports that an alert did not arrive, as far as is known."""


class Rejected(DeliveryError):
    """Reports that the receiver read the message, and says that it will never take it."""


class PartlyRejected(Rejected):
    """Reports that it took the rest, which another try would only repeat."""


class Channel(Protocol):
    @property
    def identity(self) -> str:
        """Return a name that lasts over restarts.

        It can hold a secret, so store only its digest.
        """

    @property
    def label(self) -> str:
        """Return a name that is safe to show."""

    async def send(self, alert: Alert) -> None:
        """Deliver it within a time limit, or raise DeliveryError."""
