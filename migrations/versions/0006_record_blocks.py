"""Record what the user has blocked, and how severely a version changed each tool.

For an earlier version that is not filled in, and its own severity stands for each of its tools.
"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("servers", sa.Column("block", sa.Text(), nullable=True))
    op.add_column("changed_tools", sa.Column("severity", sa.Text(), nullable=True))
