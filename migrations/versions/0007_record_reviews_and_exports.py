"""Record when and by whom a change was acknowledged, and how far events have been exported.

For an earlier acknowledgement neither is known, and nothing is filled in.
"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for table in ("versions", "events"):
        op.add_column(table, sa.Column("reviewed_at", sa.Integer(), nullable=True))
        op.add_column(table, sa.Column("reviewed_by", sa.Text(), nullable=True))
    op.create_table(
        "exports",
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("last_event_id", sa.Integer(), nullable=False),
        sa.Column("inventory_at", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("channel", name="pk_exports"),
    )
