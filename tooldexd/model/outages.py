"""Names the events that begin and end an outage."""

from tooldexd.model.status import EventKind

OUTAGE_KINDS = (EventKind.SERVER_FAILING, EventKind.SERVER_RECOVERED)
