"""Record prompts and resource templates, a version's circumstances, mutes and dismissals.

No prompt is filled in. Each entry's record of them begins, with no alert, at its next listing.
"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column(
        "surface_tools", sa.Column("subject", sa.Text(), nullable=False, server_default="tool")
    )
    op.create_index("ix_surfaces_fingerprint", "surfaces", ["fingerprint"])
    op.add_column("versions", sa.Column("circumstances", sa.Text(), nullable=True))
    for flag in ("alerted", "left_unaccepted"):
        op.add_column("versions", sa.Column(flag, sa.Boolean(), nullable=False, server_default="0"))
    op.add_column("servers", sa.Column("mute", sa.Text(), nullable=True))
    op.create_table(
        "dismissals",
        sa.Column("finding_id", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("server_names", sa.Text(), nullable=False),
        sa.Column("at", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("finding_id", name="pk_dismissals"),
    )
