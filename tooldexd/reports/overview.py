"""Sums up the totals, and what needs the user's attention."""

from collections import Counter

from tooldexd.reports.moment import Moment
from tooldexd.reports.review_queue import ReviewQueue
from tooldexd.reports.views.servers import ServerList
from tooldexd.reports.views.status import Overview


def overview(moment: Moment, inventory: ServerList) -> Overview:
    waiting = ReviewQueue(moment, inventory)
    return Overview(
        servers=inventory.total,
        tools=inventory.total_tools,
        tokens=inventory.total_tokens,
        by_status=Counter(view.probe_status for view in inventory.servers),
        unreviewed=waiting.unreviewed,
        scanned_at=inventory.scanned_at,
        attention=waiting.by_entry,
        queue=waiting.items,
        muted=[view.id for view in inventory.servers if view.mute],
        gaps=inventory.gaps,
    )
