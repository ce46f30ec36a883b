"""Record which of an entry's tools the user has blocked."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("servers", sa.Column("block", sa.Text(), nullable=True))
