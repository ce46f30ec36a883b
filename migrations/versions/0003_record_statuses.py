"""Record the changes of each entry's status.

Nothing is filled in. Each entry's record begins when the daemon next reads its file.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "statuses",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("server_key", sa.Integer(), nullable=False),
        sa.Column("at", sa.Integer(), nullable=False),
        sa.Column("listed_at", sa.Integer(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["server_key"], ["servers.key"], name="fk_statuses_server_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_statuses"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_statuses_server_key", "statuses", ["server_key"])
