"""What the outbox needs of a way to reach the user."""

from typing import Protocol

from tooldexd.model.alert import Alert
from tooldexd.model.errors import TooldexError


class DeliveryError(TooldexError):
    """The alert did not arrive, as far as can be told."""


class Channel(Protocol):
    @property
    def identity(self) -> str:
        """The same after a restart. It can hold a secret, so store only a keyed digest."""

    @property
    def label(self) -> str:
        """Safe to show."""

    async def send(self, alert: Alert) -> None:
        """Deliver it within a time limit, or raise DeliveryError."""
