"""Record the packages that entries run, and what OSV says of them.

Nothing is filled in. Each entry's record begins, with no event, at its next listing.
"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "advisories",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_advisories"),
    )
    op.create_table(
        "answers",
        sa.Column("ecosystem", sa.Text(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("checked_at", sa.Integer(), nullable=False),
        sa.Column("advisory_ids", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("ecosystem", "name", "version", name="pk_answers"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "codes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("runtime", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_codes"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_codes_digest", "codes", ["digest"], unique=True)

    op.create_table(
        "packages",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("ecosystem", sa.Text(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("integrity", sa.String(), nullable=True),
        sa.Column("published", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_packages"),
    )
    op.create_index("ix_packages_name", "packages", ["name"])

    op.create_table(
        "components",
        sa.Column("code_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("package_id", sa.Integer(), nullable=False),
        sa.Column("parent", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["code_id"], ["codes.id"], name="fk_components_code_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["package_id"], ["packages.id"], name="fk_components_package_id"),
        sa.PrimaryKeyConstraint("code_id", "position", name="pk_components"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_components_package_id", "components", ["package_id"])

    op.create_table(
        "installed",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("server_key", sa.Integer(), nullable=False),
        sa.Column("code_id", sa.Integer(), nullable=True),
        sa.Column("first_seen", sa.Integer(), nullable=False),
        sa.Column("last_seen", sa.Integer(), nullable=False),
        sa.Column("after_downtime", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["code_id"], ["codes.id"], name="fk_installed_code_id"),
        sa.ForeignKeyConstraint(
            ["server_key"], ["servers.key"], name="fk_installed_server_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_installed"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_installed_code_id", "installed", ["code_id"])
    op.create_index("ix_installed_server_key", "installed", ["server_key"])

    op.create_table(
        "malware_reports",
        sa.Column("server_key", sa.Integer(), nullable=False),
        sa.Column("package_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["package_id"],
            ["packages.id"],
            name="fk_malware_reports_package_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["server_key"],
            ["servers.key"],
            name="fk_malware_reports_server_key",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("server_key", "package_id", name="pk_malware_reports"),
    )
    op.create_table(
        "sources",
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("code_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["code_id"], ["codes.id"], name="fk_sources_code_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("source", name="pk_sources"),
    )
    op.add_column("versions", sa.Column("code_id", sa.Integer(), nullable=True))
    op.add_column("versions", sa.Column("last_code_id", sa.Integer(), nullable=True))
